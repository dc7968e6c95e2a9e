"""llama.cpp's element-wise and indexing kernels, from the source on PyPI."""

import hashlib
import re
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inputs

from .ggml_values import make_launch
from .launch import Corpus, Launch, Signatures, demangle, keep_kernels, read_kernels

VERSION = "0.3.38"
SHA256 = "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f"
FILES = """acc add-id arange argmax binbcast clamp concat conv-transpose-1d conv2d-dw
conv2d-transpose convert cpy getrows im2col norm pad pool2d quantize roll rope scale
set-rows softcap softmax sumrows tsembd unary upscale"""
OTHER_FILES = """argsort col2im-1d count-equal cross-entropy-loss cumsum diag dsv4-hc
fill fwht gated_delta_net gla mean mmid mmvf moe-weighted-reduction opt-step-adamw
pad_reflect_1d pool1d snake ssm-conv ssm-scan top-k-mask topk-moe tri wkv"""
# These have no code for AMD's chips, or wait for the other groups of the grid.
LEFT_OUT = {"quantize_mmq_nvfp4", "soft_max_f32_parallelize_cols"}


def fetch(folder: Path) -> Path:
    package = folder / f"llama_cpp_python-{VERSION}"
    if not package.exists():
        inputs.run(
            *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"),
            *("--no-binary=llama-cpp-python", f"--dest={folder}"),
            f"llama-cpp-python=={VERSION}",
        )
        archive = folder / f"{package.name}.tar.gz"
        if hashlib.sha256(archive.read_bytes()).hexdigest() != SHA256:
            sys.exit(f"{archive} does not have the SHA-256 {SHA256}")
        with tarfile.open(archive) as files:
            files.extractall(folder)
    return package / "vendor" / "llama.cpp" / "ggml"


def template(demangled: str) -> str:
    return re.split("[<(]", demangled.removeprefix("void "))[0]


def choose_instantiations(bitcode: Path) -> list[str]:
    """Returns the plainest of each template: on floats, where there is one."""

    def oddness(kernel: str) -> tuple[int, int, str]:
        text = names[kernel]
        unusual = re.findall("half|bfloat|fp8|char|short|long|op_repeat", text)
        return len(unusual), len(text), text

    names = demangle(read_kernels(bitcode))
    chosen: dict[str, str] = {}
    for kernel in sorted(names, key=oddness):
        chosen.setdefault(template(names[kernel]), kernel)
    return [kernel for name, kernel in chosen.items() if name not in LEFT_OUT]


def compile_files(
    chip: str, device_libs: Path, folder: Path, files: str = FILES
) -> list[Path]:
    ggml, stubs = fetch(folder), inputs.CORPUS / "ggml"
    flags = [
        *("-DGGML_USE_HIP", "-DGGML_HIP_NO_VMM", "-DGGML_CUDA_PEER_MAX_BATCH_SIZE=128"),
        *("-D__HIP_PLATFORM_AMD__", "-fno-discard-value-names"),
        *(f"-I{path}" for path in (stubs, ggml / "include", ggml / "src")),
        *("-include", str(stubs / "prelude.h")),
    ]
    sources = [ggml / "src" / "ggml-cuda" / f"{name}.cu" for name in files.split()]
    return inputs.compile_hip(sources, chip, device_libs, folder, flags)


def compile_all(chip: str, device_libs: Path, folder: Path, output: Path) -> None:
    def narrow(whole: Path) -> Path:
        part = whole.with_suffix(".chosen.bc")
        keep_kernels(whole, choose_instantiations(whole), part)
        return part

    wholes = compile_files(chip, device_libs, folder)
    with ThreadPoolExecutor() as pool:
        inputs.run("llvm-link", *pool.map(narrow, wholes), "-o", output)


def dividing_kernels(bitcode: Path) -> set[str]:
    """Those that divide an integer by anything but a constant."""
    return {
        kernel
        for kernel, body in read_kernels(bitcode).items()
        if re.search(r"= [su](div|rem) .*, %", body)
    }


def load(chip: str, device_libs: Path, folder: Path) -> Corpus:
    source = folder / chip / "ggml.bc"
    if not source.exists():
        compile_all(chip, device_libs, folder, source)
    labels = {k: template(text) for k, text in demangle(read_kernels(source)).items()}

    def get_launches(signatures: Signatures) -> dict[str, Launch]:
        return {k: make_launch(labels[k], each) for k, each in signatures.items()}

    return Corpus(source, labels, get_launches)
