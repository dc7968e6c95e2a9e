"""The three places in Triton that change while kabi is on."""

# mypy: disable-error-code="import-untyped"

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from triton.backends import backends
from triton.compiler import compiler
from triton.runtime import JITFunction, _async_compile

from ._backend import Backend
from ._kernel import Kernel

_undo = ExitStack()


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


def install(abi: str) -> None:
    remove()
    stock = backends["amd"]
    _undo.callback(backends.__setitem__, "amd", stock)
    backends["amd"] = replace(stock, compiler=type("Backend", (Backend,), {"abi": abi}))

    _undo.callback(setattr, compiler, "CompiledKernel", compiler.CompiledKernel)
    compiler.CompiledKernel = Kernel

    _undo.callback(delattr, JITFunction, "device_caches")
    JITFunction.device_caches = _make_caches_property(abi)


def remove() -> None:
    # A queued kernel would be compiled in the new mode, and cached under the old.
    if _async_compile.active_mode.get() is not None:
        raise RuntimeError("kabi's mode cannot change inside AsyncCompileMode")
    _undo.close()
