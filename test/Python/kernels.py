"""Kernels for the tests."""

from functools import cache
from pathlib import Path

import kabi

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"
SCALE = EXAMPLES / "scale.mlir"
ABIS = ["preserve", "reorder", "pack", "precompute"]


@cache
def taking(*types):
    """Returns a kernel whose segment holds `types` as a C struct would."""
    signature = kabi.Signature(**{f"a{i}": type for i, type in enumerate(types)})
    return kabi.compile(signature.module("k"), chip="gfx942").kernels["k"]
