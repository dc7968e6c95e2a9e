"""Checks reads of a stack array, by steps that wrap at 32 bits, against Python.

usage: stack_steps.py FOLDER [KERNELS]

LLVM may replace the array by the memory that it copies, or by a vector. Either way,
each read must find the element at which its steps end, modulo 2^32.
"""

import itertools
import random
import sys
from pathlib import Path
from typing import NamedTuple

import kabi
import numpy as np
from machine_code import OUT, interpret, signed

STACK = "ptr addrspace(5)"
MODES = ["preserve", "reorder", "pack", "precompute"]
CHIPS = ["gfx90a", "gfx942", "gfx1100"]
READS = 3
TABLE = np.arange(100, 164, dtype=np.uint32)


class Pointer(NamedTuple):
    name: str
    offset: int


class Kernel:
    def __init__(self, seed):
        self.choose = random.Random(seed)
        self.length = self.choose.choice([4, 8, 32, 64])
        self.names = (f"%v{n}" for n in itertools.count())
        self.lines, self.arguments, self.expected = [], [], []
        self.block = "%entry"
        self.pointers = [Pointer("%array", 0)]
        self.allocate()
        self.fill()
        for index in range(READS):
            self.read(index)
        if self.choose.random() < 0.3:
            self.store_never()

    def emit(self, text):
        name = next(self.names)
        self.lines.append(f"{name} = {text}")
        return name

    def start(self, block):
        self.block = block
        self.lines.append(f"{block[1:]}:")

    def argument(self, value):
        self.arguments.append(signed(value))
        return f"%x{len(self.arguments) - 1}"

    def distance(self):
        near, any_ = self.choose.randint(-4, 4), self.choose.getrandbits(32)
        return self.choose.choice([near, any_, 10**9, -(10**9), 2**30, -(2**29)])

    def copy(self, to, source):
        size = 4 * self.length
        return f"call void @llvm.memcpy({STACK} {to}, {source}, i64 {size}, i1 0)"

    def late_false(self):
        """Only InstCombine finds this false, and only when it has got this far."""
        even = self.emit(f"mul i32 {self.argument(5)}, 6")
        return self.emit(f"trunc i32 {even} to i1")

    def allocate(self):
        if self.choose.random() < 0.1:
            skips = self.emit(f"icmp ne i32 {self.argument(0)}, 0")
            self.lines.append(f"br i1 {skips}, label %skip, label %body")
            self.lines += ["skip:", "ret void"]
            self.start("%body")
        self.lines.append(f"%array = alloca [{self.length} x i32], addrspace(5)")

    def fill(self):
        array = f"[{self.length} x i32]"
        zero = self.emit(f"zext i1 {self.late_false()} to i32")
        start = self.emit(f"getelementptr i32, {STACK} %array, i32 {zero}")
        self.lines += self.choose.choice(
            [
                [self.copy("%array", "ptr addrspace(4) @table")],
                [self.copy("%array", "ptr addrspace(4) %table")],
                [self.copy(start, "ptr addrspace(4) %table")],
                [f"call void @fill({STACK} %array)"],
                [
                    self.copy("%other", "ptr addrspace(4) %table"),
                    self.copy("%array", f"{STACK} %other"),
                ],
                [
                    f"%all = load {array}, ptr addrspace(4) %table",
                    f"store {array} %all, {STACK} %array",
                ],
            ]
        )

    def index(self, value):
        form = self.choose.randrange(5)
        if form == 0:
            return f"i32 {signed(value)}"
        if form == 1:
            return f"i32 {self.argument(value)}"
        if form == 2:
            return "i64 " + self.emit(f"sext i32 {self.argument(value)} to i64")
        if form == 3:
            top = signed(value & 0xF0000000)
            return "i32 " + self.emit(f"or i32 {self.argument(value)}, {top}")
        part = signed(self.distance())
        return "i32 " + self.emit(f"add i32 {self.argument(value - part)}, {part}")

    def step(self, pointer, count=None):
        words = 1
        if count is None:
            count, words = self.distance(), self.choose.randint(1, 3)
        end = pointer.offset + signed(count) * 4 * words
        is_inside = all(0 <= at < 4 * self.length for at in (pointer.offset, end))
        name = self.emit(
            f"getelementptr {'inbounds' * is_inside} [{words} x i32], "
            f"{STACK} {pointer.name}, {self.index(count)}"
        )
        return Pointer(name, end % 2**32)

    def condition(self):
        value = self.choose.randrange(2)
        return value, self.emit(f"icmp ne i32 {self.argument(value)}, 0")

    def select(self, pointer):
        other = self.step(self.choose.choice(self.pointers))
        is_other, condition = self.condition()
        name = self.emit(
            f"select i1 {condition}, {STACK} {other.name}, {STACK} {pointer.name}"
        )
        return Pointer(name, (other if is_other else pointer).offset)

    def branch(self, pointer):
        is_other, condition = self.condition()
        before, side, after = self.block, next(self.names), next(self.names)
        self.lines.append(f"br i1 {condition}, label {side}, label {after}")
        self.start(side)
        other = self.step(pointer)
        self.lines.append("store volatile i32 0, ptr addrspace(1) %last")
        self.lines.append(f"br label {after}")
        self.start(after)
        name = self.emit(
            f"phi {STACK} [{other.name}, {side}], [{pointer.name}, {before}]"
        )
        return Pointer(name, (other if is_other else pointer).offset)

    def walk(self, pointer):
        trips, distance = self.choose.randint(1, 3), signed(self.distance())
        before, loop, after = self.block, next(self.names), next(self.names)
        stride = self.choose.choice([distance, self.argument(distance)])
        end = self.choose.choice([trips, self.argument(trips)])
        self.lines.append(f"br label {loop}")
        self.start(loop)
        self.lines += [
            f"{loop}.at = phi {STACK} [{pointer.name}, {before}], [{loop}.to, {loop}]",
            f"{loop}.i = phi i32 [0, {before}], [{loop}.next, {loop}]",
            f"{loop}.to = getelementptr i32, {STACK} {loop}.at, i32 {stride}",
            f"{loop}.next = add i32 {loop}.i, 1",
            f"{loop}.more = icmp ult i32 {loop}.next, {end}",
            f"br i1 {loop}.more, label {loop}, label {after}",
        ]
        self.start(after)
        return Pointer(f"{loop}.to", (pointer.offset + 4 * trips * distance) % 2**32)

    def park(self, pointer):
        self.lines.append(f"store {STACK} {pointer.name}, {STACK} %slot")
        ways = [f"load {STACK}, {STACK} %slot", f"call {STACK} @fetch({STACK} %slot)"]
        return Pointer(self.emit(self.choose.choice(ways)), pointer.offset)

    def mix(self, pointer):
        name = self.emit(
            f"select i1 {self.late_false()}, {STACK} %other, {STACK} {pointer.name}"
        )
        return Pointer(name, pointer.offset)

    def take_lane(self, pointer):
        indices = "<2 x i32> <i32 0, i32 1>"
        lanes = self.emit(f"getelementptr i32, {STACK} {pointer.name}, {indices}")
        name = self.emit(f"extractelement <2 x {STACK}> {lanes}, i32 1")
        return Pointer(name, (pointer.offset + 4) % 2**32)

    def to_flat(self, pointer):
        return self.emit(f"addrspacecast {STACK} {pointer.name} to ptr")

    def cast_and_back(self, pointer):
        name = self.emit(f"addrspacecast ptr {self.to_flat(pointer)} to {STACK}")
        return Pointer(name, pointer.offset)

    def read(self, index):
        moves = [self.step] * 6 + [self.select, self.branch, self.walk]
        moves += [self.park, self.mix, self.take_lane, self.cast_and_back]
        pointer = self.choose.choice(self.pointers)
        for move in self.choose.choices(moves, k=self.choose.randrange(4)):
            pointer = move(pointer)
            self.pointers.append(pointer)
        element, turns = self.choose.randrange(self.length), self.choose.randrange(3)
        pointer = self.step(pointer, element - pointer.offset // 4 + turns * 2**30)
        self.pointers.append(pointer)
        self.expected.append(TABLE[element])
        if self.choose.random() < 0.2:
            value = self.emit(f"load i32, ptr {self.to_flat(pointer)}")
        else:
            value = self.emit(f"load i32, {STACK} {pointer.name}")
        to = self.emit(f"getelementptr i32, ptr addrspace(1) %out, i32 {index}")
        self.lines.append(f"store i32 {value}, ptr addrspace(1) {to}")

    def store_never(self):
        self.lines.append(f"br i1 {self.late_false()}, label %never, label %end")
        self.start("%never")
        self.lines += [f"store i32 1, {STACK} %array", "br label %end"]
        self.start("%end")

    def __str__(self):
        parameters = "".join(f", i32 %x{n}" for n in range(len(self.arguments)))
        elements = ", ".join(f"i32 {element}" for element in TABLE)
        body = "\n".join(self.lines)
        return f"""target triple = "amdgcn-amd-amdhsa"
            @table = internal addrspace(4) constant [64 x i32] [{elements}], align 16
            define internal void @fill({STACK} %to) {{
              {self.copy("%to", "ptr addrspace(4) @table")}
              ret void
            }}
            define internal {STACK} @fetch({STACK} %slot) {{
              %pointer = load {STACK}, {STACK} %slot
              ret {STACK} %pointer
            }}
            define amdgpu_kernel void @k(ptr addrspace(1) %out,
                ptr addrspace(4) byref([64 x i32]) align 4 %table{parameters}) {{
            entry:
              %other = alloca [{self.length} x i32], addrspace(5)
              %slot = alloca {STACK}, addrspace(5)
              %last = getelementptr i32, ptr addrspace(1) %out, i32 {READS}
              {body}
              ret void
            }}"""


def on_cpu(kernel, options):
    out = np.zeros(READS + 1, np.uint32)
    program = kabi.Program(str(kernel), **options)
    program.run("k", out, TABLE.tobytes(), *kernel.arguments, grid=1, block=1)
    return out[:READS].tolist()


def on_machine_code(kernel, options, path):
    code = kabi.compile(str(kernel), **options)
    path.write_bytes(code.hsaco)
    arguments = [OUT, TABLE.tobytes(), *kernel.arguments]
    segment = code.kernels["k"].pack(*arguments, grid=1, block=1)
    return interpret(path, "k", segment, np.uint32)[:READS]


def check(seed, path):
    kernel = Kernel(seed)
    options = {
        "chip": kernel.choose.choice(CHIPS),
        "abi": kernel.choose.choice(MODES),
        "opt_level": kernel.choose.choice([0, 1, 3, 3, 3]),
    }
    print("seed", seed, options, flush=True)
    assert on_cpu(kernel, options) == kernel.expected
    # The interpreter does not load an object's constants.
    if not any("@table" in line or "@fill" in line for line in kernel.lines):
        assert on_machine_code(kernel, options, path) == kernel.expected


def main(folder, kernels="150"):
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    for seed in range(int(kernels)):
        check(seed, folder / "k.hsaco")


main(*sys.argv[1:])
