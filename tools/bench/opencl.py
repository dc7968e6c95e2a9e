"""The OpenCL kernels of silx and pyFAI, from their wheels on PyPI."""

import subprocess
import sys
import zipfile
from pathlib import Path

import inputs

PACKAGES = ["silx==3.1.3", "pyfai==2026.9.0"]


def fetch(folder: Path) -> list[Path]:
    if not folder.exists():
        inputs.run(
            *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"),
            *("--only-binary=:all:", f"--dest={folder}", *PACKAGES),
        )
        for path in folder.glob("*.whl"):
            with zipfile.ZipFile(path) as wheel:
                wheel.extractall(
                    folder, [name for name in wheel.namelist() if name.endswith(".cl")]
                )
    return sorted(folder.rglob("*.cl"))


def compile_all(chip: str, device_libs: Path, folder: Path) -> list[Path]:
    """Returns optimised bitcode of the files that need no macro and no other file."""
    outputs = []
    for index, source in enumerate(fetch(folder / "opencl")):
        output = folder / "opencl" / f"{source.stem}-{index}.{chip}.bc"
        command: list[str | Path] = [
            *("clang", "--target=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-O3"),
            *("-cl-std=CL2.0", f"--rocm-device-lib-path={device_libs}"),
            *("-c", "-emit-llvm", source, "-o", output),
        ]
        if subprocess.run(command, stderr=subprocess.DEVNULL).returncode:
            continue
        has_kernel = "amdgpu_kernel" in inputs.run("llvm-dis", output, "-o", "-")
        if has_kernel and not inputs.run("llvm-nm", "--undefined-only", output):
            outputs.append(output)
    return outputs
