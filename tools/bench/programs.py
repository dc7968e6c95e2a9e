"""Whole HIP programs: what they cost to build, and what a launch costs the host."""

import json
import os
import shlex
import statistics
import subprocess
from pathlib import Path

import inputs
from compile_time import CHIP, Command, measure

STOCK: Command = ["-mllvm", "-amdgpu-kernarg-preload-count=16"]


def builds(configs: Path) -> dict[str, Command]:
    """The flags of stock clang, and then of each mode."""
    modes = sorted(configs.glob("*.cfg"), key=lambda path: path.stem != "preserve")
    return {"stock": STOCK} | {path.stem: [f"--config={path}"] for path in modes}


def compile_command(
    source: Path, flags: Command, device_libs: Path, output: Path
) -> Command:
    return [
        *("clang++", *flags, *inputs.hip_flags(CHIP), "-O3"),
        *(f"--rocm-device-lib-path={device_libs}", "-c", source, "-o", output),
    ]


def build_table(
    names: list[str], configs: Path, device_libs: Path, folder: Path
) -> list[list[str]]:
    rows = [["File", "Build", "Time", "CPU time to stock", "Wall time to stock"]]
    for name in names:
        source = inputs.CORPUS / f"{name}.hip"
        commands = {
            build: [
                compile_command(
                    source, flags, device_libs, folder / f"{name}.{build}.o"
                )
            ]
            for build, flags in builds(configs).items()
        }
        costs = measure(*commands.values())
        for build, cost in zip(commands, costs, strict=True):
            ratios = [cost.cpu / costs[0].cpu, cost.wall / costs[0].wall]
            rows.append([name, build, str(cost), *(f"{r:.2f}x" for r in ratios)])
    return rows


def launch_table(configs: Path, device_libs: Path, folder: Path) -> list[list[str]]:
    """Needs a gfx942, or a command in HIP_LAUNCHER that runs a program on one."""
    launcher = shlex.split(os.environ.get("HIP_LAUNCHER", ""))
    counter, program = folder / "launch-cost.o", folder / "launch-cost"
    source = Path(__file__).with_name("launch-cost.hip")
    inputs.run(*compile_command(source, STOCK, device_libs, counter))
    names, counts = "", {}
    for build, flags in builds(configs).items():
        kernels = folder / f"eigen.{build}.o"
        if not kernels.exists():
            source = inputs.CORPUS / "eigen.hip"
            inputs.run(*compile_command(source, flags, device_libs, kernels))
        if not names:
            report = json.loads(inputs.run("kabi-inspect", "--json", kernels))
            names = "".join(f"{kernel['name']}\n" for kernel in report["kernels"])
        link: Command = [counter, kernels, "-rdynamic", "-lamdhip64", "-o", program]
        inputs.run("clang++", "-Qunused-arguments", *flags, *link)
        output = subprocess.check_output([*launcher, program], input=names, text=True)
        counts[build] = [list(map(int, line.split())) for line in output.splitlines()]

    rows = [["Build", "Null stream", "Above stock", "Own stream", "Above stock"]]
    for build, ours in counts.items():
        rows.append([build])
        for stream in (0, 1):
            pairs = zip(ours, counts["stock"], strict=True)
            above = sum(mine[stream] > stock[stream] for mine, stock in pairs)
            median = statistics.median(mine[stream] for mine in ours)
            rows[-1] += [f"{median:,.0f}", f"{above} of {len(ours)}"]
    return rows
