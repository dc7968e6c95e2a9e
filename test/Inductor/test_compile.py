"""torch.compile follows the mode, through its workers, launchers and caches."""

import itertools
import logging
import os
import subprocess
import sys
from pathlib import Path

import kabi.triton
import pytest
import torch
import torch_on_hip
import triton
import triton.language as tl
from torch._dynamo.utils import counters
from torch._inductor import config
from torch._inductor.async_compile import AsyncCompile, shutdown_compile_workers
from torch._inductor.codecache import CudaKernelParamCache

sizes = itertools.count(1000, 16)


def switch_to(abi):
    kabi.triton.enable(abi) if abi else kabi.triton.disable()


def make_call(hip, function=lambda x: x * 2 + 1):
    """Returns a call that no cache has seen, which gives the mode that HIP gets."""
    compiled, x = torch.compile(function, dynamic=False), torch.ones(next(sizes))

    def call():
        compiled(x)
        (dispatch,) = hip.dispatches
        hip.dispatches.clear()
        assert x.data_ptr().to_bytes(8, "little") in (
            data for _, data in dispatch.entries
        )
        return get_mode(dispatch.image)

    return call


def get_mode(image):
    (report,) = kabi.inspect(image, disassemble=False).kernels
    return report["plan"]["abi"] if report["has_stored_plan"] else None


@config.patch(use_static_triton_launcher=False)
def test_each_mode_has_its_own_graphs(hip):
    call = make_call(hip)
    modes = [None, "preserve", "reorder", "pack"]
    for hits in (0, len(modes)):
        counters.clear()
        for abi in modes:
            switch_to(abi)
            assert call() == call() == abi
        assert counters["inductor"]["fxgraph_cache_hit"] == hits


def test_the_static_launcher_gets_what_it_can_launch(hip, caplog):
    call = make_call(hip)
    caplog.set_level(logging.INFO, "kabi.triton")
    for abi, got in [("pack", "reorder"), ("preserve", "preserve"), (None, None)]:
        switch_to(abi)
        torch_on_hip.StaticLauncher.images.clear()
        assert call() == got
        assert list(map(get_mode, torch_on_hip.StaticLauncher.images)) == [got]
    assert [message for name, _, message in caplog.record_tuples if "kabi" in name] == [
        "kabi: kernels for Inductor's static launcher get the mode 'reorder', "
        "not 'pack', since it cannot follow a launch plan",
        "triton_poi_fused_add_mul_0: reorder",
        "triton_poi_fused_add_mul_0: preserve",
    ]


@config.patch({"triton.store_cubin": True, "use_static_triton_launcher": False})
def test_the_cpp_wrapper_finds_its_kernel(hip):
    """It and AOTInductor generate C++ from this record."""
    kabi.triton.enable("pack")
    assert make_call(hip)() == "reorder"
    record = CudaKernelParamCache.get("triton_poi_fused_add_mul_0")
    kernel = kabi.load(Path(record["hsaco_path"])).kernels[record["mangled_name"]]
    assert (kernel.symbol, kernel.abi) == (record["mangled_name"], "reorder")
    assert kernel.num_params == len(record["call_args"]) + 2


@triton.jit
def double(x, out):
    tl.store(out, 2 * tl.load(x))


def test_a_kernel_of_the_user_has_tritons_launcher(hip):
    def function(x):
        out = torch.empty_like(x)
        double[(1,)](x, out)
        return out

    kabi.triton.enable("pack")
    assert make_call(hip, function)() == "pack"


@pytest.mark.parametrize("start", ["subprocess", "fork"])
def test_workers_follow_the_mode(hip, monkeypatch, start):
    monkeypatch.setattr(AsyncCompile, "use_process_pool", lambda *_: True)
    kabi.triton.enable("pack")
    settings = {"compile_threads": 2, "worker_start_method": start}
    with config.patch(use_static_triton_launcher=False, **settings):
        try:
            AsyncCompile.process_pool().submit(int).result()
            # The workers have started, and this process must not compile.
            monkeypatch.setattr(triton, "compile", None)
            for abi in ("preserve", "pack", None):
                switch_to(abi)
                assert make_call(hip)() == abi
        finally:
            shutdown_compile_workers()


def test_the_environment_turns_kabi_on():
    """The patches then wait for Inductor to be imported."""
    program = """if True:
        import sys, torch
        assert "torch._inductor.codecache" not in sys.modules
        from torch._inductor.codecache import CacheBase
        print(CacheBase.get_system()["kabi"])"""
    environment = os.environ | {"KABI_TRITON_ABI": "pack"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert printed.startswith(b"pack-")
