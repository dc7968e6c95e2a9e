"""Prints Markdown tables that compare kabi with stock Triton, for gfx942.

Run it as `PYTHONPATH=build/python build/venv/bin/python tools/bench/triton_kernels.py`.
"""

# mypy: disable-error-code="import-untyped"

import argparse
import operator
import statistics
import tempfile
import time
import timeit
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import kabi
import kabi.triton
import triton
from triton_corpus import liger, own
from triton_corpus.hip import Hip
from triton_corpus.host import Launch

MODES: tuple[kabi.triton.Abi, ...] = get_args(kabi.triton.Abi)
STOCK = "stock Triton"

# The figures of one kernel, as kabi-inspect gives them.
Figures = dict[str, Any]


def print_table(title: str, head: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    head = list(head)
    print(f"\n{title}\n")
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(map(str, row)) + " |")


def switch_to(mode: str) -> None:
    kabi.triton.disable()
    for abi in MODES:
        if abi == mode:
            kabi.triton.enable(abi)


def measure_code(launch: Launch) -> dict[str, Figures]:
    objects = {}
    for mode in (STOCK, *MODES):
        switch_to(mode)
        objects[mode] = launch.compile().kernel
    return {name: kabi.inspect(data).kernels[0] for name, data in objects.items()}


def time_compile(launch: Launch, mode: str) -> float:
    """Returns the milliseconds of CPU time that one whole compilation takes."""
    switch_to(mode)
    launch.kernel.device_caches.clear()
    with triton.knobs.compilation.scope():
        triton.knobs.compilation.always_compile = True
        return timeit.timeit(launch.compile, number=1, timer=time.process_time) * 1000


def time_launcher(launch: Launch, mode: str) -> float:
    """Returns the microseconds from a kernel's `run` to HIP and back."""
    switch_to(mode)
    kernel = launch.compile()
    values = dict(zip(launch.kernel.arg_names, launch.arguments, strict=False))
    values |= launch.options
    arguments = [values.get(each.name, each.default) for each in launch.kernel.params]
    run = kernel.run
    fixed = (1, 1, 1, 0, kernel.function, kernel.packed_metadata, None, None, None)
    return timeit.timeit(partial(run, *fixed, *arguments), number=1000) * 1000


def print_code(launches: dict[str, Launch]) -> None:
    kernels = {name: measure_code(launch) for name, launch in launches.items()}
    compilers = (STOCK, *MODES)

    def totals(compiler: str) -> list[Any]:
        def total(*keys: str) -> int:
            return sum(each[compiler][key] for each in kernels.values() for key in keys)

        return [
            compiler,
            total("kernarg_size"),
            total("kernarg_loads"),
            sum(each[compiler]["kernarg_loads"] == 0 for each in kernels.values()),
            total("instructions"),
            total("sgprs"),
            total("vgprs"),
            total("sgpr_spills", "vgpr_spills"),
            sum(
                each[compiler]["occupancy"] < each[STOCK]["occupancy"]
                for each in kernels.values()
            ),
        ]

    head = "Compiler, Kernarg bytes, Kernarg loads, Kernels with no load, Instructions"
    head += ", SGPRs, VGPRs, Spills, Kernels with lower occupancy"
    print_table(
        f"Totals of {len(kernels)} kernels:", head.split(", "), map(totals, compilers)
    )
    cell = "{kernarg_size} / {kernarg_loads} / {instructions} / {vgprs}"
    print_table(
        "Kernarg bytes / kernarg loads / instructions / VGPRs:",
        ["Kernel", *compilers],
        (
            [name, *(cell.format_map(figures[each]) for each in compilers)]
            for name, figures in kernels.items()
        ),
    )


def print_times(launches: dict[str, Launch], repeats: int) -> None:
    modes = (STOCK, *MODES)
    rows = []
    for title, measure, combine in (
        ("Compilation, total (ms)", time_compile, sum),
        ("Launcher, mean (µs)", time_launcher, statistics.fmean),
    ):
        best = []
        for launch in launches.values():
            # The modes take turns, so that a busy moment costs them alike.
            rounds = [[measure(launch, mode) for mode in modes] for _ in range(repeats)]
            best.append([min(times) for times in zip(*rounds, strict=True)])
        columns = list(zip(*best, strict=True))
        rows.append([title, *(f"{combine(times):.2f}" for times in columns)])
        worst = (max(map(operator.truediv, times, columns[0])) for times in columns)
        rows.append(["worst ratio of a kernel", *(f"{each:.2f}" for each in worst)])
    print_table(f"Times, each the best of {repeats}:", ["Time", *modes], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="0 leaves out times")
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        hip = Hip(Path(folder))
        hip.ignore_launches()
        for title, corpus in (("Common kernels", own), ("liger-kernel", liger)):
            print(f"\n### {title}, Triton {triton.__version__}")
            launches = corpus.get_launches()
            print_code(launches)
            if repeats:
                print_times(launches, repeats)


if __name__ == "__main__":
    main()
