"""The places in PyTorch's Inductor that kabi changes.

Importing Inductor takes seconds, so each module is patched when something else
imports it. The patches stay, and do nothing while kabi is off.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .._packer import Abi
from . import _mode, _switch
from ._backend import hash_kabi


def _wrap(owner: type, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a method by a function that takes the stock method first."""
    stock = getattr(owner, name)

    def replace(wrapper: Callable[..., Any]) -> None:
        @functools.wraps(stock)
        def method(*arguments: Any, **keywords: Any) -> Any:
            return wrapper(stock, *arguments, **keywords)

        setattr(owner, name, method)

    return replace


def _run_job(abi: Abi | None, job: Callable[[], Any]) -> Any:
    _switch(abi)
    return job()


def _send_mode_with_jobs(pool: type) -> None:
    """A worker outlives a mode, and imports kabi only by unpickling such a job."""

    @_wrap(pool, "submit")
    def _(submit: Any, self: Any, job: Any, /, *values: Any, **keywords: Any) -> Any:
        job = functools.partial(job, *values, **keywords)
        return submit(self, _run_job, _mode.enabled, job)


def _add_mode_to_keys(codecache: ModuleType) -> None:
    """The system is in the keys of FX graphs and of AOTAutograd's."""
    stock = codecache.CacheBase.get_system

    def get_system() -> Any:
        if _mode.enabled is None:
            return stock()
        return {**stock(), "kabi": f"{_mode.enabled}-{hash_kabi()}"}

    vars(get_system).update(cache_clear=stock.cache_clear)
    codecache.CacheBase.get_system = staticmethod(get_system)


def _find_plain_launcher(tuner: Any, config: Any) -> str | None:
    """Names the launcher of a kernel, unless that is Triton's."""
    if tuner.inductor_meta.get("store_cubin") or config.cpp_wrapper:
        return "Inductor's C++ wrapper"
    if config.use_static_triton_launcher and (
        tuner.heuristic_type.name != "USER_AUTOTUNE"
        or config.static_launch_user_defined_triton_kernels
        or tuner.triton_meta.get("device") is None
    ):
        return "Inductor's static launcher"
    return None


def _choose_modes(heuristics: ModuleType) -> None:
    @_wrap(heuristics.CachingAutotuner, "_precompile_config")
    def _(precompile: Any, self: Any, *arguments: Any, **keywords: Any) -> Any:
        asked = _mode.enabled
        if asked is None or self.device_props.type != "hip":
            return precompile(self, *arguments, **keywords)
        launcher = None
        if _mode.needs_plan(asked):
            launcher = _find_plain_launcher(self, sys.modules["torch._inductor.config"])
        token = _mode.must_fall_back.set(launcher is not None)
        try:
            result = precompile(self, *arguments, **keywords)
        finally:
            _mode.must_fall_back.reset(token)
        # The result goes to the parent process and into caches, and this with it.
        result.kabi_choice = asked, launcher
        return result

    @_wrap(heuristics.CachingAutotuner, "_make_launchers")
    def _(make_launchers: Any, self: Any) -> Any:
        results = self.compile_results[len(self.launchers) :]
        for asked, launcher in {
            result.kabi_choice for result in results if hasattr(result, "kabi_choice")
        }:
            if launcher:
                _mode.warn_of_fallback(asked, launcher)
            name = self.inductor_meta.get("kernel_name")
            _mode.logger.info("%s: %s", name, _mode.FALLBACK if launcher else asked)
        return make_launchers(self)


_PATCHES: dict[str, Callable[[ModuleType], None]] = {
    "torch._inductor.codecache": _add_mode_to_keys,
    "torch._inductor.compile_worker.subproc_pool": lambda module: _send_mode_with_jobs(
        module.SubprocPool
    ),
    "torch._inductor.compile_worker.tracked_process_pool": lambda module: (
        _send_mode_with_jobs(module.TrackedProcessPoolExecutor)
    ),
    "torch._inductor.runtime.triton_heuristics": _choose_modes,
}


class _PatchingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _PATCHES:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(
            filter(None, (f.find_spec(name, path, target) for f in others)), None
        )
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                _PATCHES[name](module)

            vars(spec.loader).update(exec_module=execute_and_patch)
        return spec


def follow_switch() -> None:
    """Makes PyTorch forget what it holds in memory for the old mode."""
    # The backend's hash is in each kernel's source, and in the autotuner's keys.
    if support := sys.modules.get("torch.utils._triton"):
        support.triton_backend.cache_clear()
        support.triton_hash_with_backend.cache_clear()
    if dynamo := sys.modules.get("torch._dynamo"):
        dynamo.reset_code_caches()


sys.meta_path.insert(0, _PatchingFinder())
for _name, _patch in _PATCHES.items():
    if _name in sys.modules:
        _patch(sys.modules[_name])
