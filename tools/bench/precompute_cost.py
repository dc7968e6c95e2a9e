"""What `precompute` costs beyond `pack`: at each launch, and to compile."""

import json
import statistics
from pathlib import Path

import compile_time
import executed
import inputs
import kabi
from executed import CHIP
from launches.launch import Launch

MODES = ["pack", "precompute"]


def time_steps(
    launches: dict[str, Launch], peer: Path, paths: list[Path]
) -> list[float]:
    """Returns the nanoseconds that `kabiKernelPack` takes longer, for each launch."""
    listing, stock = peer.with_suffix(".launches"), kabi.load(peer).kernels
    with listing.open("wb") as file:
        for name, launch in launches.items():
            segment = stock[name].pack(*launch.arguments)
            file.write(f"{name} {len(segment)} ".encode() + segment)
    report = inputs.run(
        "kabi-pack-benchmark",
        listing,
        *paths,
        "--benchmark_format=json",
        *("--benchmark_min_time=0.002", "--benchmark_repetitions=5"),
        "--benchmark_enable_random_interleaving",
    )
    times = {
        entry["run_name"]: entry["cpu_time"]
        for entry in json.loads(report)["benchmarks"]
        if entry.get("aggregate_name") == "median"
    }
    return [
        times[f"{paths[1]}/{name}"] - times[f"{paths[0]}/{name}"] for name in launches
    ]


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
        peer = executed.compile_with("peer", corpus.source, CHIP, device_libs, folder)
        launches = executed.get_launches(corpus, paths[0])
        kernels = kabi.load(paths[1]).plan["kernels"]
        chosen = {each["name"]: launches[each["name"]] for each in kernels}
        added = time_steps(chosen, peer, paths)
        steps = [len(each.get("steps", ())) for each in kernels]
        rows.append(
            [
                title,
                *(f"{statistics.median(v):.0f} / {max(v):.0f}" for v in (steps, added)),
                f"{sum(each <= 50 for each in added)} of {len(added)}",
                f"{slow.wall / fast.wall:.2f}x",
            ]
        )
    return rows
