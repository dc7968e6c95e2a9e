"""Gives Triton's kernels for AMD GPUs, and so Inductor's, kabi's layouts."""

# mypy: disable-error-code="import-untyped"

import os

import triton

from .._autoload import VARIABLE
from .._packer import ABIS, Abi
from . import _mode

__all__ = ["Abi", "disable", "enable"]

_OLDEST = (3, 6)


def enable(abi: Abi = "reorder") -> None:
    """Compiles Triton's kernels for AMD GPUs in the mode `abi` from now on.

    Each mode has its own caches, and a compiled kernel keeps its mode. No other
    thread may be compiling meanwhile.
    """
    if abi not in ABIS:
        raise ValueError(f"the mode must be one of {', '.join(ABIS)}, not {abi!r}")
    if tuple(map(int, triton.__version__.split(".")[:2])) < _OLDEST:
        raise RuntimeError(
            "kabi needs Triton {}.{} or later, ".format(*_OLDEST)
            + f"but this is Triton {triton.__version__}"
        )
    _switch(abi)


def disable() -> None:
    """Returns to stock Triton. Kernels that kabi has compiled stay usable."""
    _switch(None)


def _switch(abi: Abi | None) -> None:
    if abi == _mode.enabled:
        return
    # These modules import parts of Triton that older releases lack.
    from . import _hooks, _inductor

    _hooks.switch(abi)
    _inductor.follow_switch()


if _requested := os.environ.get(VARIABLE):
    try:
        enable(_requested)  # type: ignore[arg-type]
    except ValueError as error:
        raise ValueError(f"{VARIABLE}: {error}") from None
