"""In every mode, HIP gets the bytes that stock Triton gives it."""

import struct

import kabi.triton
import pytest
import triton
import triton.language as tl
from triton.runtime import _allocation
from triton.tools.tensor_descriptor import TensorDescriptor
from triton_corpus import liger, own
from triton_corpus.host import Tensor, launch


def check(hip, call):
    """Compares each mode with stock, and returns the dispatch of the packed kernel."""
    kabi.triton.disable()
    call.run()
    stock = hip.dispatches.pop()
    values = [data for _, data in stock.entries]
    for abi in ("reorder", "pack"):
        kabi.triton.enable(abi)
        assert call.run().metadata.kabi_abi == abi
        got = hip.dispatches.pop()
        assert (got.shape, got.cooperative) == (stock.shape, stock.cooperative)
        assert got.symbol == stock.symbol + (".packed" if abi == "pack" else "")
        assert abi == "pack" or len(got.entries) == len(values)
        for position, (entry, data) in enumerate(got.entries):
            value = values[entry.get(".original_arg_index", position)]
            start = entry.get(".original_arg_offset", 0)
            assert data == value[start : start + entry[".size"]], entry
    return got


def get_sources(dispatch):
    """Maps each (argument, first byte) that is passed to its bytes."""
    return {
        (entry[".original_arg_index"], entry[".original_arg_offset"]): data
        for entry, data in dispatch.entries
    }


@pytest.mark.parametrize("name", ["attention", "softmax", "adam"])
def test_own_kernels(hip, name):
    assert check(hip, own.get_launches()[name]).entries


@pytest.mark.parametrize(
    "name", ["rms_norm", "layer_norm_backward", "geglu", "rope", "cross_entropy"]
)
def test_liger_kernels(hip, name):
    assert check(hip, liger.get_launches()[name]).entries


@triton.jit
def scalars(
    out,
    flag,
    byte: tl.int8,
    short: tl.int16,
    unsigned: tl.uint32,
    long,
    huge,
    half: tl.float16,
    brain: tl.bfloat16,
    single,
    double: tl.float64,
):
    tl.store(out, flag)
    tl.store(out + 1, byte)
    tl.store(out + 2, short)
    tl.store(out + 3, unsigned)
    tl.store(out + 4, long)
    tl.store(out + 5, huge)
    tl.store(out + 6, half)
    tl.store(out + 7, brain)
    tl.store(out + 8, single)
    tl.store(out + 9, double)


def test_every_scalar_type(hip):
    out = Tensor("float64")
    integers = (True, 7, -300, 2**32 - 3, -(2**40) - 1, 2**64 - 5)
    got = check(hip, launch(scalars, (1,), out, *integers, 0.1, 1.5, -0.3, 1e300))
    formats = ["Q", "?", "b", "h", "I", "q", "Q", "e", "H", "f", "d"]
    values = [out.address, *integers, 0.1, 0x3FC0, -0.3, 1e300]
    assert get_sources(got) == {
        (index, 0): struct.pack(format, value)
        for index, (format, value) in enumerate(zip(formats, values, strict=True))
    }


@triton.jit
def nested(absent, one, parts, dead, SCALE: tl.constexpr, last):
    tl.static_assert(absent is None)
    tl.store(parts[0], one * SCALE * parts[1][1] * parts[1][3] + parts[2] + last)


def test_constants_and_tuples(hip):
    out = Tensor("int32")
    parts = (out, (None, 5, 6, 1), 7)
    got = check(hip, launch(nested, (2, 3, 4), None, 1, parts, Tensor("int8"), 3, 9))
    assert get_sources(got) == {
        (0, 0): struct.pack("Q", out.address),
        (1, 0): struct.pack("i", 5),
        (3, 0): struct.pack("i", 7),
        (5, 0): struct.pack("i", 9),
    }


@triton.jit
def high_halves(out, long, single, double: tl.float64, low):
    tl.store(out, (long >> 32).to(tl.int32))
    tl.store(out + 1, single.to(tl.uint32, bitcast=True) >> 16)
    tl.store(out + 2, (double.to(tl.int64, bitcast=True) >> 32).to(tl.int32))
    tl.store(out + 3, low.to(tl.int32))


def test_parts_of_values(hip):
    values = (-0x1122334455, -2.7, 3.14, 0x1122334455)
    got = get_sources(check(hip, launch(high_halves, (1,), Tensor("int32"), *values)))
    assert got[1, 4] == struct.pack("q", values[0])[4:]
    assert got[4, 0] == struct.pack("i", 0x22334455)


@triton.jit
def nothing(unused):
    pass


def test_no_slots(hip):
    assert check(hip, launch(nothing, (1,), 5)).entries == []


@triton.jit
def copy_tile(source, out, row):
    out.store([row, 0], source.load([row, 0]))


def test_tensor_descriptors(hip):
    class Dtype(str):
        itemsize = 4

    source = TensorDescriptor(Tensor(Dtype("float32")), [48, 16], [32, 1], [16, 16])
    out = TensorDescriptor(Tensor(Dtype("float32")), [64, 20], [80, 1], [16, 16])
    passed = get_sources(check(hip, launch(copy_tile, (1,), source, out, 3))).values()
    for matrix in (source, out):
        assert struct.pack("Q", matrix.base.address) in passed


@triton.jit(noinline=True)
def report(out, value):
    tl.device_assert(value > 0, "not positive")
    tl.device_print("value", value)
    tl.store(out + tl.num_programs(1), value)


@triton.jit
def call_twice(out, value):
    report(out, value)
    report(out + 1, value + 1)


def test_calls_and_printing(hip):
    call = launch(call_twice, (1,), Tensor("int32"), 5, debug=True)
    assert get_sources(check(hip, call))[1, 0] == struct.pack("i", 5)
    (kernel,) = kabi.inspect(call.compile().kernel).kernels
    kinds = {entry["kind"] for entry in kernel["args"]}
    assert {"hidden_hostcall_buffer", "hidden_block_count_y"} <= kinds


@triton.jit
def store(out, value):
    tl.store(out, value)


def test_cooperative_launch(hip):
    call = launch(store, (2,), Tensor("int32"), 5, launch_cooperative_grid=True)
    assert check(hip, call).cooperative


def test_empty_grid(hip):
    kabi.triton.enable("pack")
    store[(0,)](Tensor("int32"), 5)
    assert not hip.dispatches


def test_bad_values_are_refused(hip):
    kabi.triton.enable("pack")
    with pytest.raises(ValueError, match="cpu tensor"):
        store[(1,)](Tensor("int32", address=0x1000), 5)
    with pytest.raises(TypeError):
        store.warmup(Tensor("int32"), 5, grid=(1,))[1, 1, 1](Tensor("int32"))
    assert not hip.dispatches


def test_hooks(hip, monkeypatch):
    events = []
    for name in ("launch_enter_hook", "launch_exit_hook"):
        monkeypatch.setattr(
            triton.knobs.runtime,
            name,
            lambda metadata: events.append(
                (metadata.get()["name"], len(hip.dispatches))
            ),
        )
    kabi.triton.enable("pack")
    store[(1,)](Tensor("int32"), 5)
    hip.dispatches.pop()
    assert events == [("store", 0), ("store", 1)]


def test_scratch_pointers(hip, monkeypatch):
    """Makes a kernel use both, as a profiler's instrumentation does."""

    def instrument(backend=None, stages=None, *_):
        if stages is None:
            return "scratch", 1
        make_llir = stages["llir"]

        def use_scratch(source, metadata):
            llir = make_llir(source, metadata).replace(" readnone captures(none)", "")
            metadata.update(profile_scratch_size=48, profile_scratch_align=16)
            use = "store ptr addrspace(1) %2, ptr addrspace(1) %3\n"
            return llir.replace("ret void", use + "ret void")

        stages["llir"] = use_scratch

    @triton.jit
    def profiled(out, value):
        tl.store(out, value + 1)

    scratch, requests = Tensor("int8"), []
    monkeypatch.setattr(triton.knobs.runtime, "add_stages_inspection_hook", instrument)
    _allocation.set_profile_allocator(lambda *each: requests.append(each) or scratch)
    got = get_sources(check(hip, launch(profiled, (2, 5), Tensor("int32"), 5)))
    assert (got[2, 0], got[3, 0]) == (bytes(8), struct.pack("Q", scratch.address))
    assert requests == [(480, 16, 0)] * 3


@triton.jit
def spread(out, long, short):
    tl.store(out, (long >> 32) + short + tl.num_programs(1))


def test_precompute_passes_the_packed_segment(hip):
    out = Tensor("int64")
    kabi.triton.enable("precompute")
    compiled = spread[(2, 3)](out, 0x1122334455, 7)
    got = hip.dispatches.pop()
    assert (got.symbol, got.shape[:6]) == ("spread.precomputed", [2, 3, 1, 256, 1, 1])
    kernel = kabi.load(compiled.kernel).kernels["spread"]
    segment = kernel.pack(out.address, 0x1122334455, 7, 0, 0, grid=(2, 3), block=256)
    for entry, data in got.entries:
        assert data == segment[entry[".offset"] :][: entry[".size"]]
    assert struct.pack("Q", out.address) in b"".join(data for _, data in got.entries)
