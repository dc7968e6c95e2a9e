"""Counts the instructions that one lane runs, beside stock LLVM at its best."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import inputs
import kabi
from generated_code import geometric_mean
from inputs import Kernel
from launches import collapsed, ggml, recorded
from launches.launch import Corpus, Launch

CORPORA = {
    "ggml": "all ggml templates",
    "collapsed": "collapsed MLIR",
    "eigen": "Eigen",
    "eigen-more": "other Eigen",
    "rocprim": "rocPRIM",
}
COMPILERS = ["peer", "pack", "precompute"]
# The only chip whose real kernels the interpreter follows.
CHIP = "gfx942"


@dataclass
class Run:
    instructions: list[str]
    # The start and the length of each run of bytes that the lane stored.
    stores: list[tuple[str, int]]


# What each compiler made of each kernel. On CHIP, `instructions` are those executed.
Results = dict[str, dict[str, Kernel]]


def load(name: str, chip: str, device_libs: Path, folder: Path) -> Corpus:
    if name == "ggml":
        return ggml.load(chip, device_libs, folder)
    if name == "collapsed":
        return collapsed.load(folder)
    return recorded.load(name, chip, device_libs, folder)


def compile_with(
    compiler: str, source: Path, chip: str, device_libs: Path, folder: Path
) -> Path:
    output = folder / f"{source.stem}.{chip}.{compiler}.hsaco"
    if compiler == "peer":
        inputs.compile_with_peer(source, chip, device_libs, output)
    else:
        inputs.run(*inputs.kabi_command(source, chip, compiler, output))
    return output


def get_launches(corpus: Corpus, packed: Path) -> dict[str, Launch]:
    plan = kabi.load(packed).plan["kernels"]
    return corpus.get_launches({each["name"]: each["arguments"] for each in plan})


def run_lane(path: Path, kernel: kabi.Kernel, launch: Launch) -> Run:
    """Runs the first work-item of the group that is a third into each dimension."""
    grid, block = ([*dims, 1, 1][:3] for dims in (launch.grid, launch.block))
    runtime = dict.fromkeys(kernel.runtime_fields, 0)
    segment = kernel.pack(*launch.arguments, grid=grid, block=block, runtime=runtime)
    lists = {
        "grid-size": [count * size for count, size in zip(grid, block, strict=True)],
        "group-size": block,
        "group-id": [count // 3 for count in grid],
        "patterns": [number for pair in launch.memory.items() for number in pair],
    }
    output = inputs.run(
        *("kabi-interpret", "--trace", path, kernel.symbol, segment.hex()),
        *(f"--{name}={','.join(map(str, each))}" for name, each in lists.items()),
    )
    stores = re.findall(r"^(0x\w+):(.*)", output, re.M)
    return Run(
        re.findall(r"^  (.*)", output, re.M),
        [(start, len(data.split())) for start, data in stores],
    )


def count(path: Path, launches: dict[str, Launch]) -> dict[str, Kernel]:
    figures, kernels = inputs.inspect(path), kabi.load(path).kernels
    for name, kernel in figures.items():
        run = run_lane(path, kernels[name], launches[name])
        kernel.update(instructions=len(run.instructions), stores=run.stores)
    return figures


def measure(corpus: Corpus, chip: str, device_libs: Path, folder: Path) -> Results:
    paths = {
        compiler: compile_with(compiler, corpus.source, chip, device_libs, folder)
        for compiler in COMPILERS
    }
    if chip != CHIP:
        return {compiler: inputs.inspect(path) for compiler, path in paths.items()}
    launches = get_launches(corpus, paths["pack"])
    results = {compiler: count(path, launches) for compiler, path in paths.items()}
    for name, label in corpus.labels.items():
        stores = [results[compiler][name]["stores"] for compiler in COMPILERS]
        if any(each != stores[0] for each in stores):
            raise AssertionError(f"{label} stores to other addresses: {stores}")
    return results


def setbacks(ours: Kernel, packed: Kernel) -> list[str]:
    """Says in what `precompute` is worse than `pack`."""
    costs = ["sgpr_spills", "vgpr_spills", "scratch_size"]
    # Elsewhere, the count takes in the body that does not run.
    if ours["chip"] == CHIP:
        costs.append("instructions")
    worse = [cost for cost in costs if ours[cost] > packed[cost]]
    return worse + ["occupancy"] * (ours["occupancy"] < packed["occupancy"])


def mean_ratio(results: Results, compiler: str, names: Iterable[str]) -> float:
    return geometric_mean(
        results[compiler][name]["instructions"] / results["peer"][name]["instructions"]
        for name in names
    )


def summarize(title: str, results: Results, names: set[str]) -> list[str]:
    def size(compiler: str) -> int:
        return sum(results[compiler][name]["kernarg_size"] for name in names)

    worse = [
        cost
        for name in names
        for cost in setbacks(results["precompute"][name], results["pack"][name])
    ]
    return [
        f"{title} ({len(names)})",
        *(f"{mean_ratio(results, mode, names):.3f}" for mode in COMPILERS[1:]),
        " / ".join(f"{size(compiler):,}" for compiler in COMPILERS),
        ", ".join(f"{worse.count(cost)} in {cost}" for cost in sorted(set(worse)))
        or "0",
    ]


def summarize_corpus(name: str, corpus: Corpus, results: Results) -> list[list[str]]:
    names = set(results["precompute"])
    rows = [summarize(CORPORA[name], results, names)]
    if name == "ggml" and (dividing := names & ggml.dividing_kernels(corpus.source)):
        rows.insert(0, summarize("ggml kernels that divide", results, dividing))
    return rows


def table(chip: str, device_libs: Path, folder: Path) -> list[list[str]]:
    rows = [["Kernels", "`pack`", "`precompute`", "Kernarg bytes", "Worse than `pack`"]]
    for name in CORPORA:
        corpus = load(name, chip, device_libs, folder)
        results = measure(corpus, chip, device_libs, folder)
        rows += summarize_corpus(name, corpus, results)
    return rows
