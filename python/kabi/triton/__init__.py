"""Makes Triton's AMD backend compile with kabi."""

# mypy: disable-error-code="import-untyped"

from typing import Literal, get_args

import triton

__all__ = ["disable", "enable"]

Abi = Literal["preserve", "reorder", "pack"]

_RELEASES = ("3.6", "3.7")


def enable(abi: Abi = "reorder") -> None:
    """Compiles Triton's kernels for AMD GPUs in the mode `abi` from now on.

    Each mode has its own caches, and a compiled kernel keeps its mode. No other
    thread may be compiling meanwhile.
    """
    if abi not in get_args(Abi):
        raise ValueError(f"abi must be preserve, reorder or pack, not {abi!r}")
    if not _is_supported():
        raise RuntimeError(
            f"kabi works with Triton {' and '.join(_RELEASES)}, but this is Triton "
            f"{triton.__version__}. Later releases write IR that LLVM 22 cannot read, "
            "and earlier ones are untested. "
            f"Try: pip install 'triton=={_RELEASES[-1]}.*'"
        )
    # These modules import parts of Triton that other releases lack.
    from . import _hooks

    _hooks.install(abi)


def disable() -> None:
    """Returns to stock Triton. Kernels that kabi has compiled stay usable."""
    if _is_supported():
        from . import _hooks

        _hooks.remove()


def _is_supported() -> bool:
    return ".".join(triton.__version__.split(".")[:2]) in _RELEASES
