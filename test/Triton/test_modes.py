"""Turning kabi on and off, and the caches."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import kabi.triton
import pytest
import triton
import triton.language as tl
from kabi.triton import _backend
from triton_corpus.host import Tensor

MODES = (None, *get_args(kabi.triton.Abi))


def add(dead, out, value):
    tl.store(out, value + 2)


def switch_to(abi):
    kabi.triton.enable(abi) if abi else kabi.triton.disable()


def compile_add(function):
    return function.warmup(3, Tensor("int32"), 5, grid=(1,))


def get_mode(kernel):
    """Reads the mode from the code object, whatever Triton says of it."""
    (report,) = kabi.inspect(kernel.kernel).kernels
    return report["plan"]["abi"] if report["has_stored_plan"] else None


@pytest.fixture
def hits(monkeypatch):
    """Whether the disk had it, for each kernel that was not found in memory."""
    hits = []
    monkeypatch.setattr(
        triton.knobs.compilation,
        "listener",
        lambda cache_hit, **_: hits.append(cache_hit),
    )
    return hits


def test_each_mode_has_its_own_caches(hits, monkeypatch, tmp_path):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    function = triton.jit(add)
    for abi in itertools.chain(*itertools.permutations(MODES, 2)):
        switch_to(abi)
        assert get_mode(compile_add(function)) == abi
    assert hits == [False] * len(MODES)

    # A new function has nothing in memory, like one in a new process.
    kabi.triton.enable("pack")
    function = triton.jit(add)
    for abi in MODES:
        switch_to(abi)
        assert get_mode(compile_add(function)) == abi
    assert hits[len(MODES) :] == [True] * len(MODES)


def test_another_build_misses_the_cache(hits, monkeypatch, tmp_path):
    kabi.triton.enable("pack")
    compile_add(triton.jit(add))
    assert _backend._find_compiler_library().name.startswith("libkabi")
    other = tmp_path / "libkabi.so"
    other.write_text("another build")
    monkeypatch.setattr(_backend, "_find_compiler_library", lambda: other)
    monkeypatch.setattr(_backend, "hash_kabi", _backend.hash_kabi.__wrapped__)
    compile_add(triton.jit(add))
    assert hits[1:] == [False]


@pytest.mark.parametrize(("then", "now"), [("pack", None), (None, "pack")])
def test_a_kernel_keeps_its_mode(hip, then, now):
    switch_to(then)
    kernel = compile_add(triton.jit(add))
    switch_to(now)
    kernel[1, 1, 1](3, Tensor("int32"), 5)
    assert len(hip.dispatches.pop().entries) == (2 if then else 5)


def test_another_launcher_cannot_find_a_packed_kernel():
    kabi.triton.enable("pack")
    kernel = compile_add(triton.jit(add))
    utilities = triton.runtime.driver.active.utils
    with pytest.raises(RuntimeError, match="not found"):
        utilities.load_binary(kernel.name, kernel.kernel, 0, 0)


def test_no_switch_while_kernels_are_queued():
    with (
        ThreadPoolExecutor(1) as pool,
        triton.AsyncCompileMode(pool),
        pytest.raises(RuntimeError, match="inside AsyncCompileMode"),
    ):
        kabi.triton.enable("pack")


def test_unknown_mode():
    with pytest.raises(ValueError, match="not 'packed'"):
        kabi.triton.enable("packed")


def test_an_older_release(monkeypatch):
    monkeypatch.setattr(triton, "__version__", "3.5.1")
    with pytest.raises(RuntimeError, match="3.6 or later, but this is Triton 3.5.1"):
        kabi.triton.enable()
