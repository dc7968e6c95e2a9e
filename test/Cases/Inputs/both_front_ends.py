"""Checks that each file has the same layouts as LLVM IR and as MLIR.

Prints the bytes that `pack` gives each kernel on gfx942.
"""

import json
import subprocess
import sys

CLANG = {
    ".hip": "-x hip --cuda-device-only -nogpuinc --offload-arch=gfx942 -O3",
    ".cl": "-cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O2",
}
KEYS = ["symbol", "segment_size", "preload_dwords", "slots", "hidden_slots"]


def pipe(text, *command):
    return subprocess.run(
        command, input=text, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def layouts(text, mode):
    flags = ["--chip=gfx942", f"--abi={mode}", "--emit=plan"]
    kernels = json.loads(pipe(text, "kabi-compile", "-", *flags))["kernels"]
    return {kernel["name"]: [kernel[key] for key in KEYS] for kernel in kernels}


def read_both(path):
    suffix = path[path.rindex(".") :]
    if suffix in CLANG:
        flags = [*CLANG[suffix].split(), "-nogpulib", "-S", "-emit-llvm", "-o", "-"]
        llvm = pipe("", "clang", path, *flags)
    elif suffix == ".mlir":
        passes = "gpu.module(convert-gpu-to-rocdl), reconcile-unrealized-casts"
        lower = f"builtin.module({passes})"
        lowered = pipe("", "mlir-opt", path, "-p", lower).strip().splitlines()
        llvm = pipe("\n".join(lowered[2:-2]), "mlir-translate", "--mlir-to-llvmir")
        return llvm, pipe("", "cat", path)
    else:
        llvm = pipe("", "opt", "-S", "-mtriple=amdgcn-amd-amdhsa", path)
    return llvm, pipe(llvm, "mlir-translate", "--import-llvm")


for path in sys.argv[1:]:
    llvm, mlir = read_both(path)
    for mode in ("preserve", "reorder", "pack"):
        expected, found = layouts(llvm, mode), layouts(mlir, mode)
        assert found == expected, f"{path}, {mode}:\n{expected}\n{found}"
    for name, layout in found.items():
        print(name, layout[1])
