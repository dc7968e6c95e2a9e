"""The places in Triton that kabi changes."""

# mypy: disable-error-code="import-untyped"

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from triton.backends import backends
from triton.compiler import CompiledKernel
from triton.runtime import JITFunction, _async_compile

from .._packer import Abi
from . import _launcher, _mode
from ._backend import Backend

_undo = ExitStack()

# This one stays, since a kernel outlives the mode. A subclass would not do:
# Inductor unpickles each kernel as a plain CompiledKernel.
CompiledKernel._init_handles = _launcher.follow_plans(CompiledKernel._init_handles)


def _make_caches_property(abi: str) -> property:
    """Hides each function's cache of kernels behind one for `abi` alone.

    Triton's key for that cache knows nothing of the backend. A property wins over
    the instance's own attribute, so it also reaches functions that exist already.
    """

    def get(function: Any) -> Any:
        try:
            return function._kabi_caches[abi]
        except (AttributeError, KeyError):
            caches = vars(function).setdefault("_kabi_caches", {})
            return caches.setdefault(abi, defaultdict(function.create_binder))

    def reset(function: Any, caches: Any) -> None:
        vars(function).update(device_caches=caches, _kabi_caches={})

    return property(get, reset)


def switch(abi: Abi | None) -> None:
    # A queued kernel would be compiled in the new mode, and cached under the old.
    if _async_compile.active_mode.get() is not None:
        raise RuntimeError("kabi's mode cannot change inside AsyncCompileMode")
    _undo.close()
    _mode.enabled = abi
    if abi is None:
        return
    stock = backends["amd"]
    _undo.callback(backends.__setitem__, "amd", stock)
    backends["amd"] = replace(stock, compiler=Backend)

    _undo.callback(delattr, JITFunction, "device_caches")
    JITFunction.device_caches = _make_caches_property(abi)
