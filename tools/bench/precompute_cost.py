"""What `precompute` costs beyond `pack`: at each launch, and to compile."""

import statistics
import timeit
from functools import partial
from pathlib import Path

import compile_time
import executed
import inputs
import kabi
from executed import CHIP
from launches.launch import Launch

MODES = ["pack", "precompute"]


def time_packing(kernel: kabi.Kernel, launch: Launch) -> float:
    """Returns nanoseconds. Python's share is the same in both modes."""
    calls = 2000
    pack = partial(kernel.pack, *launch.arguments)
    return min(timeit.repeat(pack, number=calls, repeat=9)) / calls * 1e9


def table(device_libs: Path, folder: Path) -> list[list[str]]:
    rows = [["Kernels", "Steps", "Added ns", "Within 50 ns", "Compile time"]]
    for name, title in executed.CORPORA.items():
        corpus = executed.load(name, CHIP, device_libs, folder)
        paths = [folder / f"timed.{mode}.hsaco" for mode in MODES]
        fast, slow = compile_time.measure(
            *(
                [inputs.kabi_command(corpus.source, CHIP, mode, path)]
                for mode, path in zip(MODES, paths, strict=True)
            )
        )
        packed, computed = map(kabi.load, paths)
        added = [
            time_packing(computed.kernels[kernel], launch)
            - time_packing(packed.kernels[kernel], launch)
            for kernel, launch in executed.get_launches(corpus, paths[0]).items()
        ]
        steps = [len(each.get("steps", ())) for each in computed.plan["kernels"]]
        rows.append(
            [
                title,
                *(f"{statistics.median(v):.0f} / {max(v):.0f}" for v in (steps, added)),
                f"{sum(each <= 50 for each in added)} of {len(added)}",
                f"{slow.wall / fast.wall:.2f}x",
            ]
        )
    return rows
