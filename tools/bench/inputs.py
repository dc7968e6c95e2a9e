"""Makes what the benchmarks and the corpus test compile."""

import json
import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).parent / "corpus"
NO_PASSES = ["-Xclang", "-disable-llvm-passes"]

# The figures of one kernel, as kabi-inspect gives them.
Kernel = dict[str, Any]


def run(*command: str | Path) -> str:
    """Returns what `command` prints; its errors go to the terminal."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def inspect(code_object: Path) -> dict[str, Kernel]:
    kernels = json.loads(run("kabi-inspect", "--json", code_object))["kernels"]
    return {kernel["source_name"]: kernel for kernel in kernels}


def wave_size(chip: str) -> int:
    return 64 if chip.startswith("gfx9") else 32


def write_controls(chip: str, path: Path) -> None:
    """Defines the device libraries' constants, as they have no file for new chips."""
    isa = int(chip[3:-2]) * 1000 + int(chip[-2]) * 100 + int(chip[-1], 16)
    constants = {
        "ABI_version": "i32 600",
        "ISA_version": f"i32 {isa}",
        "correctly_rounded_sqrt32": "i8 1",
        "daz_opt": "i8 0",
        "finite_only_opt": "i8 0",
        "unsafe_math_opt": "i8 0",
        "wavefrontsize64": f"i8 {int(wave_size(chip) == 64)}",
    }
    source = path.with_suffix(".ll")
    source.write_text(
        "".join(
            f"@__oclc_{name} = linkonce_odr hidden addrspace(4) constant {value}\n"
            for name, value in constants.items()
        )
    )
    run("opt", "-mtriple=amdgcn-amd-amdhsa", source, "-o", path)


def hip_flags(chip: str) -> list[str | Path]:
    """What clang needs to compile the corpus with Debian's headers."""
    flags: list[str | Path] = [
        *("-x", "hip", f"--offload-arch={chip}", "-DNDEBUG", "-std=c++17"),
        *("-w", "--rocm-path=/usr", f"-D__AMDGCN_WAVEFRONT_SIZE={wave_size(chip)}"),
        *("-include", CORPUS / "shim.h", "-isystem", "/usr/include/eigen3"),
    ]
    if wave_size(chip) == 32:
        # rocPRIM's lane shuffles predate these chips.
        flags += ["-DROCPRIM_DISABLE_DPP", "-DROCPRIM_DETAIL_USE_DPP=false"]
    return flags


def compile_hip(
    sources: list[Path], chip: str, device_libs: Path, folder: Path, extra: list[str]
) -> list[Path]:
    """Compiles each source to optimised bitcode, unless that is done."""
    folder = folder / chip
    folder.mkdir(parents=True, exist_ok=True)
    controls = folder / "controls.bc"
    write_controls(chip, controls)
    flags = [*hip_flags(chip), *extra, "-nogpulib"]
    flags += ["--cuda-device-only", "--no-gpu-bundle-output"]
    for library in (device_libs / "ocml.bc", device_libs / "ockl.bc", controls):
        flags += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", library]

    def compile_source(source: Path) -> Path:
        output = folder / f"{source.stem}.bc"
        if not output.exists():
            run("clang++", *flags, "-O3", "-c", "-emit-llvm", source, "-o", output)
        return output

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_source, sources))


def compile_drivers(
    names: list[str], chip: str, device_libs: Path, folder: Path, optimise: bool = True
) -> list[Path]:
    sources = [CORPUS / f"{name}.hip" for name in names]
    if optimise:
        return compile_hip(sources, chip, device_libs, folder, [])
    return compile_hip(sources, chip, device_libs, folder / "front-end", NO_PASSES)


def clang_command(
    source: Path, chip: str, output: Path, optimise: bool = False
) -> list[str | Path]:
    """Stock LLVM at its best. Bitcode gets one `-O3`, here or earlier."""
    return [
        *("clang", "-O3", "-w", "--target=amdgcn-amd-amdhsa", f"-mcpu={chip}"),
        *("-nogpulib", *([] if optimise else NO_PASSES)),
        *("-mllvm", "-amdgpu-kernarg-preload-count=16", source, "-o", output),
    ]


def compile_with_peer(source: Path, chip: str, device_libs: Path, output: Path) -> None:
    if source.suffix == ".mlir":
        source = lower_with_upstream(source, chip, device_libs, output.parent)
    run(*clang_command(source, chip, output))


def kabi_command(source: Path, chip: str, abi: str, output: Path) -> list[str | Path]:
    return ["kabi-compile", source, f"--chip={chip}", f"--abi={abi}", "-o", output]


def upstream_command(
    source: Path, chip: str, device_libs: Path, output: Path, target: str = "bin"
) -> list[str | Path]:
    """Upstream's pipeline, with the ROCm folder that it insists on."""
    toolkit = output.parent / "toolkit"
    for link, destination in {
        toolkit / "amdgcn" / "bitcode": device_libs,
        toolkit / "llvm" / "bin" / "ld.lld": Path(str(shutil.which("ld.lld"))),
    }.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(destination)
    pipeline = (
        "builtin.module(gpu.module(affine-expand-index-ops,convert-scf-to-cf,"
        f"convert-gpu-to-rocdl{{chipset={chip}}},reconcile-unrealized-casts),"
        f"rocdl-attach-target{{chip={chip} O=3}},"
        f"gpu-module-to-binary{{format={target} toolkit={toolkit}}})"
    )
    return ["mlir-opt", source, f"--pass-pipeline={pipeline}", "-o", output]


def lower_with_upstream(
    source: Path, chip: str, device_libs: Path, folder: Path
) -> Path:
    """Returns the bitcode that upstream's pipeline gives to the backend."""
    output = folder / f"{source.stem}.upstream.bc"
    run(*upstream_command(source, chip, device_libs, output, "llvm"))
    escaped = re.findall(r'"(BC\\C0\\DE[^"]*)"', output.read_text())[0].encode()
    output.write_bytes(
        re.sub(
            rb"\\(\\|..)",
            lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]),
            escaped,
        )
    )
    return output


def mlir_kernel(name: str, choose: random.Random) -> str:
    """A guarded element-wise kernel or a row reduction over dynamic memrefs."""
    rank, inputs = choose.randint(1, 3), choose.randint(1, 3)
    element = choose.choice(["f16", "f32", "f64"])
    memref = f"memref<{'?x' * rank}{element}>"
    indices = [f"%i{d}" for d in range(rank)]
    lines = ["%zero = arith.constant 0 : index", "%inside = arith.constant true"]
    guard = "%inside"
    for d in range(rank):
        lines += [
            f"%i{d} = gpu.global_id {'xyz'[rank - 1 - d]}",
            f"%d{d} = arith.constant {d} : index",
            f"%n{d} = memref.dim %out, %d{d} : {memref}",
            f"%p{d} = arith.cmpi ult, %i{d}, %n{d} : index",
            f"%g{d} = arith.andi {guard}, %p{d} : i1",
        ]
        guard = f"%g{d}"
    lines.append(f"scf.if {guard} {{")

    def combine(value: str, where: list[str]) -> str:
        for i in range(inputs):
            operation = choose.choice(["addf", "mulf", "subf", "maxnumf"])
            lines.append(f"%x{i} = memref.load %in{i}[{', '.join(where)}] : {memref}")
            lines.append(f"%v{i} = arith.{operation} {value}, %x{i} : {element}")
            value = f"%v{i}"
        return value

    if choose.random() < 0.25:
        lines += [
            "%one = arith.constant 1 : index",
            "%sum = scf.for %k = %zero to %n0 step %one "
            f"iter_args(%so_far = %scale) -> {element} {{",
        ]
        lines += [
            f"scf.yield {combine('%so_far', ['%k', *indices[1:]])} : {element}",
            "}",
        ]
        result = "%sum"
    else:
        result = combine("%scale", indices)
    lines += [
        f"%bias = arith.constant {choose.randint(1, 999)}.0 : {element}",
        f"%result = arith.addf {result}, %bias : {element}",
        f"memref.store %result, %out[{', '.join(indices)}] : {memref}",
        "}",
        "gpu.return",
    ]
    arguments = [f"%in{i}: {memref}" for i in range(inputs)]
    arguments += [f"%out: {memref}", f"%scale: {element}"]
    return (
        f"gpu.func @{name}({', '.join(arguments)}) kernel {{\n"
        + "\n".join(lines)
        + "\n}\n"
    )


def write_mlir_kernels(count: int, folder: Path, modules: bool = False) -> Path:
    """With `modules`, each kernel has one of its own, as after outlining."""
    choose = random.Random(count)
    path = folder / f"{'modules' if modules else 'kernels'}-{count}.mlir"
    kernels = [mlir_kernel(f"k{i}", choose) for i in range(count)]
    groups = kernels if modules else ["".join(kernels)]
    text = "".join(f"gpu.module @m{i} {{\n{each}}}\n" for i, each in enumerate(groups))
    path.write_text(f"module attributes {{gpu.container_module}} {{\n{text}}}\n")
    return path


def write_wide_struct(fields: int, folder: Path) -> Path:
    """One kernel that adds up every tenth field of a struct."""
    lines = [
        f"%Wide = type {{ {', '.join(['i32'] * fields)} }}",
        "define amdgpu_kernel void @wide(ptr addrspace(4) byref(%Wide) %s, ptr %out) {",
    ]
    total = "0"
    for i in range(0, fields, 10):
        lines += [
            f"%p{i} = getelementptr %Wide, ptr addrspace(4) %s, i32 0, i32 {i}",
            f"%v{i} = load i32, ptr addrspace(4) %p{i}",
            f"%t{i} = add i32 {total}, %v{i}",
        ]
        total = f"%t{i}"
    lines += [f"store i32 {total}, ptr %out", "ret void", "}"]
    path = folder / f"struct-{fields}.ll"
    path.write_text('target triple = "amdgcn-amd-amdhsa"\n' + "\n".join(lines) + "\n")
    return path
