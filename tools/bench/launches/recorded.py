"""Eigen and rocPRIM, whose own host code says what to launch."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path

import inputs

from .launch import FLOATS, Corpus, Launch, Signatures, demangle, keep_kernels

HOST = inputs.CORPUS / "host"

Dims = ctypes.POINTER(ctypes.c_uint32 * 3)
Callback = ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, Dims, Dims, ctypes.POINTER(ctypes.c_void_p)
)


def build_host(name: str, folder: Path) -> Path:
    library = folder / f"{name}.so"
    if not library.exists():
        inputs.run(
            *("clang++", *inputs.hip_flags("gfx942"), "-nogpulib"),
            *("--cuda-host-only", "-O0"),
            # Kernels are registered only along with some device code.
            *("-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null"),
            *("-no-hip-rt", "-shared", "-fPIC", "-Wl,-Bsymbolic"),
            *(HOST / f"{name}.hip", "-o", library),
        )
    return library


def record(
    library: Path, get_sizes: Callable[[str], list[int]], pattern: int
) -> dict[str, Launch]:
    """Returns the last launch of each kernel."""
    launches = {}

    @Callback
    def on_launch(name, grid, block, pointers):  # type: ignore[no-untyped-def]
        sizes = enumerate(get_sizes(name.decode()))
        arguments = [ctypes.string_at(pointers[i], size) for i, size in sizes]
        launches[name.decode()] = Launch(
            arguments, list(grid.contents), list(block.contents), {0: pattern}
        )

    ctypes.CDLL(str(library)).record(on_launch)
    return launches


def label(demangled: str) -> str:
    """The template's name, and for Eigen what the expression is made of."""
    head = demangled.split(">(")[0]
    name = re.findall(r"(\w+)[<(]", head + "<")[0]
    parts = re.findall(r"Tensor(?!Assign|Cwise)(\w+)Op\b|scalar_(\w+)_op", head)
    return ".".join([name, *dict.fromkeys(map("".join, parts))])


def load(name: str, chip: str, device_libs: Path, folder: Path) -> Corpus:
    library = build_host(name, folder)
    # With zeros, a group of rocPRIM's takes itself for the first, and so does
    # not wait for another.
    pattern = 0 if name == "rocprim" else FLOATS
    kernels = demangle(record(library, lambda kernel: [], pattern))
    labels = {kernel: label(text) for kernel, text in kernels.items()}
    if name == "rocprim":
        first = {text: kernel for kernel, text in reversed(labels.items())}
        labels = {kernel: text for text, kernel in first.items()}

    source = folder / chip / f"{name}-launched.bc"
    if not source.exists():
        (whole,) = inputs.compile_drivers([name], chip, device_libs, folder)
        keep_kernels(whole, labels, source)

    def get_launches(signatures: Signatures) -> dict[str, Launch]:
        def get_sizes(kernel: str) -> list[int]:
            return [argument["size"] for argument in signatures.get(kernel, [])]

        return record(library, get_sizes, pattern)

    return Corpus(source, labels, get_launches)
