"""Which mode a kernel gets."""

import functools
import logging
from contextvars import ContextVar

from .._packer import Abi

logger = logging.getLogger("kabi.triton")

enabled: Abi | None = None
"""What the process has asked for."""

FALLBACK: Abi = "reorder"
"""The best mode for a launcher that passes each argument to the source name."""

must_fall_back = ContextVar("must_fall_back", default=False)
"""Whether such a launcher will get the kernel that is being compiled."""


def needs_plan(abi: Abi | None) -> bool:
    return abi not in (None, "preserve", FALLBACK)


@functools.cache
def warn_of_fallback(abi: Abi, launcher: str) -> None:
    logger.warning(
        "kabi: kernels for %s get the mode %r, not %r, since it cannot follow a "
        "launch plan",
        launcher,
        FALLBACK,
        abi,
    )
