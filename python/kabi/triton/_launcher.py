"""Launching a kernel by its plan.

One function, generated for each kernel, picks the values out of Triton's call.
native/Launcher.cpp does the rest.
"""

# mypy: disable-error-code="import-untyped"

import copy
import ctypes
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import triton
from triton.backends.amd import driver
from triton.runtime import _allocation

import kabi
from kabi import _native

from . import _mode


def _find_in_hip(name: str) -> int | None:
    library = ctypes.CDLL(driver._get_path_to_hip_runtime_dylib())
    return ctypes.cast(library[name], ctypes.c_void_p).value


def _allocate_global(size: int, align: int, stream: int) -> Any:
    return _allocation._allocator.get()(size, align, stream)


def _allocate_profile(size: int, align: int, stream: int) -> Any:
    active = triton.runtime.driver.active
    if hasattr(active, "allocate_default_profile_scratch") and (
        not _allocation.has_profile_allocator()
    ):
        return active.allocate_default_profile_scratch(size, align, stream)
    return _allocation._profile_allocator.get()(size, align, stream)


def _flatten(expression: str, type: Any) -> Iterator[str]:
    if isinstance(type, tuple):
        for index, member in enumerate(type):
            yield from _flatten(f"{expression}[{index}]", member)
    elif type.startswith("tensordesc"):
        yield f"*take_apart({expression}, None, None)"
    elif type != "constexpr":
        yield expression


def _get_scratch(metadata: Any, kind: str) -> str:
    size = getattr(metadata, f"{kind}_scratch_size", 0)
    if not size:
        return "None"
    align = getattr(metadata, f"{kind}_scratch_align")
    return f"allocate_{kind}(x * y * z * {size:d}, {align:d}, stream)"


def _make_run(compiled: Any, code: kabi.CodeObject) -> Callable[..., None]:
    metadata, kernel = compiled.metadata, code.kernels[compiled.name]
    # In the first version of the plan, only slots read arguments.
    read = (
        {slot["argument"] for slot in kernel.plan["slots"]}
        if code.plan["version"] == 1
        else range(len(kernel.arguments))
    )
    launcher = _native.Launcher(
        code.hsaco,
        _find_in_hip,
        sorted(read),
        metadata.num_warps * metadata.warp_size,
        metadata.shared,
        metadata.launch_cooperative_grid,
    )
    types = {f"a{i}": type for i, type in enumerate(compiled.src.signature.values())}
    values = [value for each in types.items() for value in _flatten(*each)]
    values += [_get_scratch(metadata, "global"), _get_scratch(metadata, "profile")]
    place = "x, y, z, stream, function"
    source = f"""
def run({", ".join([place, "_, info, enter, exit", *types, "*constants"])}):
    values = ({place}, {", ".join(values)})
    if enter is not None:
        enter(info)
    launch(values)
    if exit is not None:
        exit(info)
"""
    names = {
        "allocate_global": _allocate_global,
        "allocate_profile": _allocate_profile,
        "launch": launcher.launch,
        "take_apart": driver.make_tensordesc_arg,
    }
    exec(compile(source, "<kabi launcher>", "exec"), names)
    run: Callable[..., None] = names["run"]
    return run


def follow_plans(load: Callable[[Any], None]) -> Callable[[Any], None]:
    """Wraps the method with which a CompiledKernel loads itself."""

    def load_by_plan(self: Any) -> None:
        if self.module is not None:
            return
        if not _mode.needs_plan(getattr(self.metadata, "kabi_abi", None)):
            return load(self)
        code = kabi.load(self.kernel)
        run = _make_run(self, code)
        # Triton checks and loads a copy, so that no thread finds the kernel half
        # made. Its own launcher goes unused, so it gets the cheapest signature.
        loaded = copy.copy(self)
        loaded.name = code.kernels[self.name].symbol
        loaded.src = SimpleNamespace(signature={})
        load(loaded)
        vars(self).update(vars(loaded), name=self.name, src=self.src, _run=run)
        # Or else the copy would unload the module.
        loaded.module = None

    return load_by_plan
