"""Static figures of the generated code, beside those of stock LLVM at its best."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import inputs
from inputs import Kernel

MODES = ["preserve", "reorder", "pack"]
REGISTER_COSTS = ["scratch_size", "sgpr_spills", "vgpr_spills"]
COSTS = ["kernarg_size", "kernarg_loads", "flat_accesses", "compare_and_swaps"]
COSTS += REGISTER_COSTS

Kernels = dict[str, Kernel]


@dataclass
class Comparison:
    peer: Kernels
    modes: dict[str, Kernels]


def total(kernels: Kernels, figure: str) -> int:
    return sum(kernel[figure] for kernel in kernels.values())


def geometric_mean(ratios: Iterable[float]) -> float:
    logarithms = [math.log(ratio) for ratio in ratios]
    return math.exp(sum(logarithms) / len(logarithms))


def regressions(
    ours: Kernels, peer: Kernels, costs: list[str] = COSTS
) -> dict[str, list[str]]:
    """Returns, for each kernel that is worse than the peer's, in what."""
    found = {}
    for name, theirs in peer.items():
        worse = [cost for cost in costs if ours[name][cost] > theirs[cost]]
        if ours[name]["occupancy"] < theirs["occupancy"]:
            worse.append("occupancy")
        if worse:
            found[name] = [f"{key} {theirs[key]} to {ours[name][key]}" for key in worse]
    return found


def compare(
    sources: list[Path],
    chip: str,
    device_libs: Path,
    folder: Path,
    modes: list[str] = MODES,
) -> Comparison:
    """Compiles bitcode or MLIR files with the peer and in each mode."""
    result = Comparison({}, {mode: {} for mode in modes})

    def inspect(output: Path) -> Kernels:
        # Kernels of different files may have one name.
        kernels = inputs.inspect(output).items()
        return {f"{name} in {output.stem}": kernel for name, kernel in kernels}

    for source in sources:
        output = folder / f"{source.stem}.{chip}.hsaco"
        inputs.compile_with_peer(source, chip, device_libs, output)
        result.peer |= inspect(output)
        for mode in modes:
            inputs.run(*inputs.kabi_command(source, chip, mode, output))
            result.modes[mode] |= inspect(output)
    return result


def table(comparisons: dict[str, Comparison]) -> list[list[str]]:
    rows = [
        [
            *("Kernels", "Compiler", "Kernarg bytes", "Kernarg loads", "With no load"),
            *("First access waits for none", "Instructions", "Worse than the peer"),
        ]
    ]
    for label, comparison in comparisons.items():
        peer = comparison.peer
        for name, kernels in {"peer": peer, **comparison.modes}.items():
            is_peer = kernels is peer
            row = [f"{label} ({len(peer)})" if is_peer else "", name]
            for figure in ("kernarg_size", "kernarg_loads"):
                ours, theirs = total(kernels, figure), total(peer, figure)
                gain = f" ({theirs / ours:.2f}x)" if ours and not is_peer else ""
                row.append(f"{ours:,}{gain}")
            for figure in ("kernarg_loads", "first_access_waits"):
                row.append(str(sum(not kernel[figure] for kernel in kernels.values())))
            ratio = geometric_mean(
                kernels[k]["instructions"] / peer[k]["instructions"] for k in peer
            )
            worse = regressions(kernels, peer)
            kinds = sorted(
                {item.split()[0] for items in worse.values() for item in items}
            )
            summary = f"{len(worse)}: {', '.join(kinds)}" if worse else "0"
            rows.append([*row, f"{ratio:.3f}", "" if is_peer else summary])
    return rows


def setbacks_table(comparison: Comparison) -> list[list[str]]:
    """Counts the kernels that gain or lose in registers, and names all that lose."""
    rows = [["Mode", "Better in registers", "Worse", "Kernel", "Setback"]]
    peer = comparison.peer
    for mode, ours in comparison.modes.items():
        better = regressions(peer, ours, REGISTER_COSTS)
        worse = regressions(ours, peer, REGISTER_COSTS)
        rows.append([mode, str(len(better.keys() - worse)), str(len(worse)), "", ""])
        # That mode buys instructions with bytes, and its counts take in two paths.
        if mode != "precompute":
            worse = regressions(ours, peer)
            for name in peer:
                old, new = peer[name]["instructions"], ours[name]["instructions"]
                if new > 1.05 * old + 3:
                    worse.setdefault(name, []).append(f"instructions {old} to {new}")
        rows += [["", "", "", name[:60], ", ".join(worse[name])] for name in worse]
    return rows
