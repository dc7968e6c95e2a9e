"""What the corpora have in common."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import inputs

# A source argument, as the launch plan describes it.
Argument = dict[str, Any]
Signatures = dict[str, list[Argument]]

# Near 1 as a float of any width.
FLOATS = 0x3FF0_3F80_3F80_3F80
# Small as integers of 32 or 64 bits.
INDICES = 5


@dataclass
class Launch:
    arguments: list[bytes]
    grid: Sequence[int]
    block: Sequence[int]
    # From each address on, the eight bytes that memory repeats.
    memory: dict[int, int] = field(default_factory=lambda: {0: FLOATS})


@dataclass
class Corpus:
    source: Path
    # Short names for the kernels, where theirs are long.
    labels: dict[str, str]
    get_launches: Callable[[Signatures], dict[str, Launch]]


def address(index: int) -> int:
    """Where the buffer of argument `index` is."""
    return index + 1 << 40


def demangle(names: Iterable[str]) -> dict[str, str]:
    names = list(names)
    return dict(
        zip(names, inputs.run("llvm-cxxfilt", *names).splitlines(), strict=True)
    )


def read_kernels(bitcode: Path) -> dict[str, str]:
    """Returns the body of each kernel."""
    text = inputs.run("llvm-dis", bitcode, "-o", "-")
    pattern = r"^define [^\n]*amdgpu_kernel void @(\w+)\((.*?)^}"
    return dict(re.findall(pattern, text, re.M | re.S))


def keep_kernels(bitcode: Path, kernels: Iterable[str], output: Path) -> None:
    inputs.run(
        *("opt", "-passes=internalize,globaldce", bitcode, "-o", output),
        f"-internalize-public-api-list={','.join(kernels)}",
    )
