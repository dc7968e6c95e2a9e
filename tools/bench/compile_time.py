"""Whole-process times, with the commands of one row taking turns."""

import re
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import inputs
from generated_code import geometric_mean

CHIP = "gfx942"

Command = list[str | Path]


@dataclass(order=True)
class Cost:
    wall: float = 0
    cpu: float = 0
    megabytes: int = 0
    log: str = ""

    def __str__(self) -> str:
        return f"{self.wall:.3f} s ({self.cpu:.3f} s CPU, {self.megabytes} MB)"


def measure_once(commands: list[Command]) -> Cost:
    cost = Cost()
    for command in commands:
        # A child of this process would start with its peak memory.
        timed: Command = ["/usr/bin/time", "--format=%M", *command]
        before, start = (
            resource.getrusage(resource.RUSAGE_CHILDREN),
            time.perf_counter(),
        )
        result = subprocess.run(
            timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
        )
        cost.wall += time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cost.cpu += after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        cost.megabytes = max(cost.megabytes, int(result.stderr.split()[-1]) // 1024)
        cost.log = result.stderr.decode()
    return cost


def measure(*contenders: list[Command]) -> list[Cost]:
    """Returns the median of each: of 3 runs, or of up to 15 that take 3 s in all."""
    runs: list[list[Cost]] = []
    start = time.perf_counter()
    while len(runs) < 3 or (len(runs) < 15 and time.perf_counter() - start < 3):
        runs.append([measure_once(commands) for commands in contenders])
    return [sorted(costs)[len(costs) // 2] for costs in zip(*runs, strict=True)]


def kabi(source: Path, output: Path) -> list[Command]:
    return [inputs.kabi_command(source, CHIP, "pack", output)]


def mlir_table(
    device_libs: Path, folder: Path, speedups: dict[str, float]
) -> list[list[str]]:
    rows = [["Kernels", "Upstream `mlir-opt`", "`kabi-compile`", "Speed-up"]]
    output, ratios = folder / "timed.out", []
    for count in (1, 4, 40, 400, 4000):
        source = inputs.write_mlir_kernels(count, folder)
        upstream = [inputs.upstream_command(source, CHIP, device_libs, output)]
        theirs, ours = measure(upstream, kabi(source, output))
        ratios.append(theirs.wall / ours.wall)
        speedups[f"MLIR, {count:,}"] = ratios[-1]
        rows.append([f"{count:,}", str(theirs), str(ours), f"{ratios[-1]:.2f}x"])
    return [*rows, ["Geometric mean", "", "", f"{geometric_mean(ratios):.2f}x"]]


def bitcode_table(
    raw: list[Path], optimised: list[Path], folder: Path, speedups: dict[str, float]
) -> list[list[str]]:
    rows = [["Input", "`clang`", "`kabi-compile`", "Speed-up"]]
    output = folder / "timed.out"
    for kind, sources in {"front end": raw, "optimised": optimised}.items():
        for source in sources:
            clang = inputs.clang_command(source, CHIP, output, optimise=source in raw)
            theirs, ours = measure([clang], kabi(source, output))
            label = f"{source.stem}, {kind}"
            speedups[label] = theirs.wall / ours.wall
            rows.append([label, str(theirs), str(ours), f"{speedups[label]:.2f}x"])
    return rows


def shares(timing: str) -> list[str]:
    """Returns what all passes take of the time, and what upstream's patterns do."""
    percent = {
        name: float(share)
        for share, name in re.findall(r"\( *([\d.]+)%\) +([A-Za-z]+)$", timing, re.M)
    }
    passes = 100 - sum(
        percent[name] for name in ("Reading", "OptimizeBodiesPass", "Emitting")
    )
    upstream = percent["ConvertBodiesPass"]
    return [f"{passes - upstream:.1f}%", f"{upstream:.1f}%"]


def scaling_table(bitcode: list[Path], folder: Path) -> list[list[str]]:
    rows = [["Input", "`kabi-compile`", "kabi's passes", "Converting bodies"]]
    sources = {source.stem: source for source in bitcode}
    for count in (2000, 20000):
        sources[f"{count:,} kernels"] = inputs.write_mlir_kernels(count, folder)
    for count in (1000, 10000):
        sources[f"{count:,} fields"] = inputs.write_wide_struct(count, folder)
    for label, source in sources.items():
        (command,) = kabi(source, folder / "timed.out")
        cost = measure_once([[*command, "--timing"]])
        rows.append([label, str(cost), *shares(cost.log)])
    return rows


def tools_table(folder: Path, plugin: Path) -> list[list[str]]:
    sources = [inputs.write_mlir_kernels(count, folder) for count in (1, 200)]
    sources.append(inputs.write_mlir_kernels(1000, folder, modules=True))
    pipeline = (
        f"--pass-pipeline=builtin.module(kabi-lower-to-hsaco{{chip={CHIP} abi=pack}})"
    )
    load = [f"--load-dialect-plugin={plugin}", f"--load-pass-plugin={plugin}"]
    columns = []
    for source in sources:
        code_object = source.with_suffix(".hsaco")
        columns.append(
            measure(
                kabi(source, code_object),
                [["kabi-opt", source, pipeline]],
                [["mlir-opt", *load, source, pipeline]],
                [["kabi-inspect", code_object]],
                [["kabi-run", source, f"--chip={CHIP}", "--kernel=k0", "--check"]],
            )
        )
    names = [
        "`kabi-compile`",
        "`kabi-opt`",
        "`mlir-opt` with the plugin",
        "`kabi-inspect`",
        "`kabi-run --check`",
    ]
    return [
        ["Tool", "1 kernel", "200 kernels", "1,000 modules"],
        *(
            [name, *(f"{cost.wall:.3f} s" for cost in costs)]
            for name, *costs in zip(names, *columns, strict=True)
        ),
    ]
