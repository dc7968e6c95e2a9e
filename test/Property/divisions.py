"""Checks compiled divisions by an argument against Python's integers.

usage: divisions.py FOLDER [WIDTH]

Up to WIDTH bits, every numerator meets every divisor. Wider ones meet at their
edges. A numerator is either loaded, and so could be anything, or follows from the
work-item's id, which a fast path can bound.
"""

import itertools
import random
import sys
from pathlib import Path

import kabi
import numpy as np
from machine_code import OUT, interpret, signed

OPERATIONS = ["udiv", "urem", "sdiv", "srem"]
WIDE = [16, 24, 32, 33, 64]
CHIPS = ["gfx90a", "gfx942", "gfx1100", "gfx1250"]
BATCH = 32


def divide(operation, width, n, d):
    """Returns None where LLVM does not define the result."""
    if operation[0] == "s":
        n, d = signed(n, width), signed(d, width)
    if d == 0 or (d == -1 and n == -(1 << width - 1)):
        return None
    quotient = abs(n) // abs(d) * (-1 if (n < 0) != (d < 0) else 1)
    return (quotient if "div" in operation else n - quotient * d) % (1 << width)


def resize(name, old, new):
    cast = "trunc" if new < old else "zext" if new > old else "bitcast"
    return f"{cast} i{old} {name} to i{new}"


def write_kernels(operation, width):
    def store(index):
        return f"""
          %n = {resize("%wide", 64, width)}
          %result = {operation} i{width} %n, %d
          %stored = {resize("%result", width, 64)}
          %to = getelementptr inbounds i64, ptr addrspace(1) %out, i64 {index}
          store i64 %stored, ptr addrspace(1) %to"""

    return f"""
        define amdgpu_kernel void @loaded_{operation}{width}(ptr addrspace(1) %out,
            i{width} %d, ptr addrspace(4) byref([{BATCH} x i64]) %table, i64 %count) {{
          br label %loop
        loop:
          %i = phi i64 [0, %0], [%next, %loop]
          %from = getelementptr inbounds i64, ptr addrspace(4) %table, i64 %i
          %wide = load i64, ptr addrspace(4) %from {store("%i")}
          %next = add i64 %i, 1
          %more = icmp ult i64 %next, %count
          br i1 %more, label %loop, label %done, !llvm.loop !0
        done:
          ret void
        }}
        define amdgpu_kernel void @counted_{operation}{width}(ptr addrspace(1) %out,
            i{width} %d, i64 %first) {{
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %i = zext i32 %item to i64
          %wide = add i64 %first, %i {store("%i")}
          ret void
        }}"""


def write_module(widths):
    kernels = itertools.starmap(write_kernels, itertools.product(OPERATIONS, widths))
    return f"""target triple = "amdgcn-amd-amdhsa" {"".join(kernels)}
        !0 = distinct !{{!0, !1}}
        !1 = !{{!"llvm.loop.unroll.disable"}}"""


def edges(width):
    near = {
        sign * 2**power + step
        for sign in (1, -1)
        for power in range(width + 1)
        for step in (-1, 0, 1)
    }
    # 7 needs the longest multiplier, and the others divide 2^32 + 1 or 2^64 + 1.
    return sorted({value % 2**width for value in near | {7, 641, 6700417, 274177}})


def hard_numerators(width, d, choose):
    """A multiplier that is too small or too large fails next to a large multiple."""
    size = min(d, 2**width - d) or 1
    found = [0, 1, size - 1, size, choose.getrandbits(width)]
    for top in (2**15, 2**24, 2**31, 2**32, 2 ** (width - 1), 2**width):
        for step in {size, d or 1}:
            multiple = (top - 1) // step * step
            found += [top - 1, top, multiple - 1, multiple]
    return sorted({sign * n % 2**width for n in found for sign in (1, -1)})


class Division:
    def __init__(self, operation, width, d):
        self.operation, self.width, self.d = operation, width, d
        self.count = 0

    def is_defined(self, n):
        return divide(self.operation, self.width, n, self.d) is not None

    def compare(self, where, numerators, results):
        for n, result in zip(numerators, results, strict=True):
            expected = divide(self.operation, self.width, n, self.d)
            assert result == expected, (where, vars(self), n, expected, result)
        self.count += len(numerators)

    def check_loaded(self, where, run, numerators):
        numerators = list(filter(self.is_defined, numerators))
        name = f"loaded_{self.operation}{self.width}"
        for start in range(0, len(numerators), BATCH):
            batch = numerators[start : start + BATCH]
            table = np.resize(np.array(batch, np.uint64), BATCH).tobytes()
            results = run(name, len(batch), 1, self.d, table, len(batch))
            self.compare(f"{name} on {where}", batch, results)

    def check_counted(self, run, first, count):
        name = f"counted_{self.operation}{self.width}"
        numerators = ((first + i) % 2**self.width for i in range(count))
        for is_defined, group in itertools.groupby(numerators, self.is_defined):
            if is_defined:
                batch = list(group)
                results = run(name, len(batch), len(batch), self.d, batch[0])
                self.compare(name, batch, results)


def on_cpu(source):
    program = kabi.Program(source, chip="gfx942", abi="precompute")

    def run(name, count, block, *arguments):
        out = np.zeros(count, np.uint64)
        program.run(name, out, *arguments, grid=1, block=block)
        return out.tolist()

    return run


def on_machine_code(source, chip, path):
    code = kabi.compile(source, chip=chip, abi="precompute")
    path.write_bytes(code.hsaco)

    def run(name, count, block, *arguments):
        segment = code.kernels[name].pack(OUT, *arguments, grid=1, block=block)
        return interpret(path, name, segment, np.uint64)

    return run


def check_all_pairs(widths):
    run, count = on_cpu(write_module(widths)), 0
    for operation, width in itertools.product(OPERATIONS, widths):
        for d in range(2**width):
            division = Division(operation, width, d)
            division.check_loaded("the CPU", run, range(2**width))
            for first in range(0, 2**width, 256):
                division.check_counted(run, first, min(256, 2**width))
            count += division.count
    print(count, "divisions at small widths")


def check_edges(folder, per_chip):
    source, choose = write_module(WIDE), random.Random(0)
    run, count = on_cpu(source), 0
    chips = {c: on_machine_code(source, c, folder / f"{c}.hsaco") for c in CHIPS}
    for operation, width in itertools.product(OPERATIONS, WIDE):
        divisors = edges(width) + [choose.getrandbits(n) for n in range(2, width + 1)]
        for d in divisors:
            division = Division(operation, width, d)
            numerators = hard_numerators(width, d, choose)
            division.check_loaded("the CPU", run, numerators)
            for n in choose.sample(numerators, 6):
                division.check_counted(run, n - 1, 3)
            for chip, run_on_chip in chips.items():
                if choose.random() < per_chip / len(divisors):
                    division.check_loaded(chip, run_on_chip, numerators)
            count += division.count
    print(count, "divisions at the edges")


def main(folder, width="8"):
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    check_all_pairs(range(2, int(width) + 1))
    check_edges(folder, per_chip=2 ** int(width) / 64)


main(*sys.argv[1:])
