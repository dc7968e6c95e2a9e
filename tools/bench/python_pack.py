"""Times kabi's Python calls, and `pack` beside its peers. Prints Markdown.

PYTHONPATH=build/python build/venv/bin/python tools/bench/python_pack.py
"""

import argparse
import ctypes
import struct
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import kabi
import numpy as np

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
POINTER = "!llvm.ptr<1>"


class Kind(NamedTuple):
    """An argument, as kabi, struct and ctypes each name its type."""

    mlir: str
    code: str
    ctype: Any
    value: object


PTR = Kind(POINTER, "P", ctypes.c_void_p, 0x7F12_3456_7000)
I1 = Kind("i1", "?", ctypes.c_bool, True)
I32 = Kind("i32", "i", ctypes.c_int32, 4096)
I64 = Kind("i64", "q", ctypes.c_int64, 1 << 40)
F32 = Kind("f32", "f", ctypes.c_float, 0.5)
BLOB = Kind(
    "!llvm.struct<(array<50 x i64>)>",
    "400s",
    (ctypes.c_char * 400).from_buffer_copy,
    bytes(range(200)) * 2,
)
GROUP = [PTR, I32, PTR, F32, I64, I32, I32, I1]
SIGNATURES = {
    "4 arguments": [I32, F32, PTR, PTR],
    "16 arguments": GROUP * 2,
    "64 arguments": GROUP * 8,
    "400-byte struct": [BLOB],
}


def write_kernel(name: str, kinds: Sequence[Kind]) -> str:
    """Returns a kernel that stores each argument, so that none is dead."""
    signature = kabi.Signature(**{f"a{i}": kind.mlir for i, kind in enumerate(kinds)})
    stores = [
        f"llvm.store volatile %a{i}, %out : {kind.mlir}, {POINTER}"
        for i, kind in enumerate(kinds)
    ]
    out = [
        "%address = llvm.mlir.constant(64 : i64) : i64",
        f"%out = llvm.inttoptr %address : i64 to {POINTER}",
    ]
    return signature.kernel(name, "\n".join([*out, *stores, "kabi.return"]))


def write_module(kernels: Iterable[str]) -> str:
    return "gpu.module @kernels {\n" + "\n".join(kernels) + "\n}"


def time_each(timers: Sequence[timeit.Timer], rounds: int) -> list[float]:
    """Returns the least seconds that each takes. Turns spread noise evenly."""
    counts = [max(1, int(2e-3 / min(timer.repeat(3, 1)))) for timer in timers]
    turns = [
        [timer.timeit(n) / n for timer, n in zip(timers, counts, strict=True)]
        for _ in range(rounds)
    ]
    return [min(times) for times in zip(*turns, strict=True)]


def time_packers(kinds: Sequence[Kind], abi: str, rounds: int) -> list[float]:
    source = write_module([write_kernel("k", kinds)])
    kernel = kabi.compile(source, chip="gfx942", abi=abi).kernels["k"]
    packer = struct.Struct("".join(kind.code for kind in kinds))
    values = [kind.value for kind in kinds]
    if abi == "preserve" and not kernel.pack(*values).startswith(packer.pack(*values)):
        sys.exit("kabi and struct disagree")

    # ctypes is timed both at its best, written out for one signature, and in a loop.
    scope: dict[str, object] = {
        "values": tuple(values),
        "types": [kind.ctype for kind in kinds],
        "kernel": kernel,
        "packer": packer,
        "Params": ctypes.c_void_p * len(kinds),
        "addressof": ctypes.addressof,
    }
    for i, kind in enumerate(kinds):
        scope |= {f"a{i}": kind.value, f"T{i}": kind.ctype}

    def each(pattern: str) -> str:
        return ", ".join(pattern.format(i) for i in range(len(kinds)))

    arguments = f"({each('a{0}')})"
    if len(kinds) > 30:  # CPython builds a list for so many, which would dominate.
        arguments = "(*values)"
    statements = [
        f"kernel.pack{arguments}",
        f"packer.pack{arguments}",
        f"{each('c{0}')} = {each('T{0}(a{0})')}; Params({each('addressof(c{0})')})",
        "held = [T(a) for T, a in zip(types, values)]; Params(*map(addressof, held))",
        f"kernel.pack_params{arguments}",
    ]
    return time_each([timeit.Timer(s, globals=scope) for s in statements], rounds)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def print_packing(rounds: int) -> None:
    def row(name: str, abi: str) -> list[str]:
        ours, *peers, params = time_packers(SIGNATURES[name], abi, rounds)
        return [
            name,
            f"`{abi}`",
            f"{ours * 1e9:,.0f} ns",
            *(f"{t * 1e9:,.0f} ns ({t / ours:.1f}x)" for t in peers),
            f"{params * 1e9:,.0f} ns",
        ]

    print_table(
        [
            "Signature",
            "Mode",
            "`pack`",
            "`Struct.pack`",
            "ctypes, written out",
            "ctypes, in a loop",
            "`pack_params`",
        ],
        (row(name, abi) for name in SIGNATURES for abi in ("preserve", "pack")),
    )


def get_calls(count: int) -> dict[str, Callable[[], object]]:
    source = write_module(write_kernel(f"k{i}", GROUP) for i in range(count))
    options: kabi.Options = {"chip": "gfx942", "abi": "pack"}
    hsaco = kabi.compile(source, **options).hsaco
    module = kabi.parse(source, **options)
    kernel = kabi.load(hsaco).kernels["k0"]
    program = kabi.Program(EXAMPLES / "rows.mlir", **options)
    array = np.zeros((count, 256), np.float32)
    return {
        "compile": lambda: kabi.compile(source, **options),
        "parse": lambda: kabi.parse(source, **options),
        'Module.run("cse")': lambda: module.run("cse"),
        "Module.kernels": lambda: module.kernels,
        "Module.text": module.text,
        "load": lambda: kabi.load(hsaco).kernels["k0"],
        "Report.kernels": lambda: kabi.inspect(hsaco).kernels,
        "Kernel._repr_html_": kernel._repr_html_,
        "Program": lambda: kabi.Program(source, **options),
        "Program.run": lambda: program.run(
            "add", array, array, 1, grid=count, block=256
        ),
    }


def print_calls(count: int) -> None:
    small, large = get_calls(1), get_calls(count)

    def row(name: str) -> list[str]:
        times = (
            min(timeit.repeat(c[name], number=1, repeat=3)) for c in (small, large)
        )
        return [f"`{name}`", *(f"{t * 1e3:,.2f} ms" for t in times)]

    print_table(["Call", "1 kernel", f"{count:,} kernels"], map(row, small))
    print("`Program.run` runs as many groups, of 256 work-items each.")
    script = "import time; t = time.time(); import kabi; print(time.time() - t)"
    runs = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(5))
    print(f"`import kabi` takes {min(map(float, runs)) * 1e3:.0f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50, help="turns of each packer")
    parser.add_argument(
        "--kernels",
        type=int,
        default=500,
        help="in the large input; 0 times only packing",
    )
    options = parser.parse_args()
    print_packing(options.rounds)
    if options.kernels:
        print_calls(options.kernels)


if __name__ == "__main__":
    main()
