"""Runs kabi beside its peers, and prints the tables of docs/performance.md."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import compile_time
import executed
import generated_code
import inputs
import opencl
import packing
import plot
import precompute_cost
import programs
from launches import ggml

SECTIONS = ["code", "chips", "time", "scaling", "tools", "packing", "python", "triton"]
SECTIONS += ["executed", "static", "precompute", "programs", "launches", "setbacks"]
TUNED, OTHERS = ["rocprim", "eigen"], ["rocprim-more", "eigen-more"]


def print_table(title: str, rows: list[list[str]]) -> None:
    rows = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    print(f"### {title}\n\n{lines}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--device-libs", type=Path, required=True)
    options = parser.parse_args()
    libs: Path = options.device_libs.resolve()
    folder: Path = options.build.resolve() / "bench"
    folder.mkdir(exist_ok=True)

    def drivers(names: list[str], chip: str = "gfx942") -> list[Path]:
        return inputs.compile_drivers(names, chip, libs, folder)

    def compare(
        sources: list[Path],
        chip: str = "gfx942",
        modes: list[str] = generated_code.MODES,
    ) -> generated_code.Comparison:
        return generated_code.compare(sources, chip, libs, folder, modes)

    panels: dict[str, dict[str, float]] = {}
    if "code" in options.only:
        comparisons = {
            "corpus": compare(drivers(TUNED)),
            "others": compare(drivers(OTHERS)),
            "ggml": compare(ggml.compile_files("gfx942", libs, folder)),
            "OpenCL": compare(opencl.compile_all("gfx942", libs, folder)),
            "memref": compare([inputs.CORPUS / "memref-kernels.mlir"]),
            "generated MLIR": compare([inputs.write_mlir_kernels(200, folder)]),
        }
        print_table("Generated code on gfx942", generated_code.table(comparisons))
        for title, figure in (
            ("Kernarg bytes", "kernarg_size"),
            ("Kernarg loads", "kernarg_loads"),
        ):
            panels[title] = {
                f"{label}, {mode}": generated_code.total(
                    comparisons[label].peer, figure
                )
                / generated_code.total(kernels, figure)
                for label in ("corpus", "others", "ggml")
                for mode, kernels in comparisons[label].modes.items()
            }
    if "chips" in options.only:
        chips = ["gfx90a", "gfx950", "gfx1250", "gfx1100"]
        comparisons = {chip: compare(drivers(TUNED, chip), chip) for chip in chips}
        print_table("The corpus on other chips", generated_code.table(comparisons))
    if "setbacks" in options.only:
        for chip in ("gfx90a", "gfx942", "gfx1100", "gfx1250"):
            sources = [
                *drivers(TUNED + OTHERS, chip),
                *ggml.compile_files(chip, libs, folder),
                *ggml.compile_files(chip, libs, folder, ggml.OTHER_FILES),
                *opencl.compile_all(chip, libs, folder),
                inputs.write_mlir_kernels(200, folder),
            ]
            found = compare(sources, chip, [*generated_code.MODES, "precompute"])
            title = f"Setbacks among {len(found.peer):,} kernels on {chip}"
            print_table(title, generated_code.setbacks_table(found))
    if "executed" in options.only:
        rows = executed.table(executed.CHIP, libs, folder)
        print_table("Executed instructions on gfx942", rows)
    if "static" in options.only:
        for chip in ("gfx950", "gfx1100", "gfx1250"):
            print_table(f"Instructions on {chip}", executed.table(chip, libs, folder))
    if "precompute" in options.only:
        print_table("What precomputing costs", precompute_cost.table(libs, folder))
    if "time" in options.only:
        speedups = panels["Compile time"] = {}
        print_table("Compiling MLIR", compile_time.mlir_table(libs, folder, speedups))
        names = TUNED + OTHERS
        raw = inputs.compile_drivers(names, "gfx942", libs, folder, optimise=False)
        rows = compile_time.bitcode_table(raw, drivers(names), folder, speedups)
        print_table("Compiling bitcode", rows)
    if "scaling" in options.only:
        print_table("Scaling", compile_time.scaling_table(drivers(TUNED), folder))
    if "tools" in options.only:
        plugin = options.build / "lib" / "libKABIPlugin.so"
        print_table("The other tools", compile_time.tools_table(folder, plugin))
    if "packing" in options.only:
        print_table("Packing one launch, in ns", packing.table())
    configs = options.build.resolve() / "share" / "kabi"
    if "programs" in options.only:
        rows = programs.build_table(TUNED, configs, libs, folder)
        print_table("Building HIP files", rows)
    if "launches" in options.only:
        if "HIP_LAUNCHER" in os.environ or Path("/dev/kfd").exists():
            rows = programs.launch_table(configs, libs, folder)
            print_table("Host instructions in a launch", rows)
        else:
            print("Counting launches needs a gfx942, or HIP_LAUNCHER.\n")
    for section, script in (
        ("python", "python_pack.py"),
        ("triton", "triton_kernels.py"),
    ):
        if section in options.only:
            subprocess.run(
                [sys.executable, Path(__file__).with_name(script)], check=True
            )
    if panels:
        plot.draw(panels, folder / "performance.png")
        print(f"The plot is {folder / 'performance.png'}.")


if __name__ == "__main__":
    main()
