import ctypes
import math
import random
import struct
import sys
from fractions import Fraction

import kabi
import numpy as np
import pytest
from kernels import ABIS, SCALE, taking

POINTER = "!llvm.ptr<1>"


def pack_one(type, value):
    kernel = taking(type)
    return kernel.pack(value)[: kernel.arguments[0].size]


def bits_of(type, value):
    return int.from_bytes(pack_one(type, value), "little")


class Tensor:
    def __init__(self, address, shape=(), strides=()):
        self.data_ptr, self.shape, self.stride = lambda: address, shape, lambda: strides

    def __index__(self):
        return 99


@pytest.mark.parametrize("bits", [1, 8, 16, 24, 32, 63, 64, 65, 128])
def test_integer_range(bits):
    low, high = -(2 ** (bits - 1)), 2**bits - 1
    for value in (low, -1, 0, 1, high):
        assert bits_of(f"i{bits}", value) == value % 2**bits
    for value in (low - 1, high + 1, 2**200, -(10**5000)):
        with pytest.raises(OverflowError, match=rf"argument 0 \(a0: i{bits}\)"):
            pack_one(f"i{bits}", value)


@pytest.mark.parametrize(
    "type, value, expected",
    [
        ("i32", True, 1),
        ("i1", np.True_, 1),
        ("i1", ctypes.c_bool(True), 1),
        ("i32", np.int8(-2), 2**32 - 2),
        ("i32", ctypes.c_int8(-2), 2**32 - 2),
        ("i8", ctypes.c_char(b"a"), 97),
        ("i64", np.uint64(2**64 - 1), 2**64 - 1),
        ("i16", b"\x01\x02", 0x201),
        ("i24", b"\xff\xff\xff\xff", 0xFFFFFF),
        ("f32", 1, 0x3F800000),
        ("f32", np.float16(1), 0x3F800000),
        ("f32", ctypes.c_double(-0.0), 0x80000000),
        ("f32", np.float32("inf"), 0x7F800000),
        ("f64", np.float64(2), 2**62),
        ("f64", 2**53 + 1, 0x4340000000000000),
        ("f16", -math.inf, 0xFC00),
        ("f16", 65519.99, 0x7BFF),
        ("f16", 5e-324, 0),
        ("bf16", math.nan, 0x7FC0),
        ("bf16", b"\x01\x02", 0x201),
        # Each lies just above a tie, and would fall on it if rounded twice.
        ("bf16", 1 + 2**-8 + 2**-40, 0x3F81),
        ("f32", 2**60 + 2**36 + 1, 0x5D800001),
        ("f16", 1 + Fraction(1, 2**11) + Fraction(1, 2**90), 0x3C01),
        (POINTER, None, 0),
        (POINTER, 2**64 - 1, 2**64 - 1),
        (POINTER, Tensor(0x1234), 0x1234),
        (POINTER, np.uint64(0x1234), 0x1234),
        (POINTER, ctypes.c_void_p(0x1234), 0x1234),
        (POINTER, ctypes.c_void_p(), 0),
        (POINTER, ctypes.cast(0x1234, ctypes.POINTER(ctypes.c_int)), 0x1234),
    ],
)
def test_scalar(type, value, expected):
    assert bits_of(type, value) == expected


@pytest.mark.parametrize(
    "type, value, error",
    [
        ("i32", 1.0, TypeError),
        ("i32", np.float32(1), TypeError),
        ("i32", ctypes.c_float(1), TypeError),
        ("i32", "1", TypeError),
        ("i64", None, TypeError),
        ("i64", np.zeros(1, np.int64), TypeError),
        ("i32", b"\0\0\0", ValueError),
        ("i1", b"\x02", OverflowError),
        ("i8", np.int32(256), OverflowError),
        ("i32", ctypes.c_int64(2**32), OverflowError),
        ("f32", 1e39, OverflowError),
        ("f32", 10**400, OverflowError),
        ("f64", 10**400, OverflowError),
        ("f16", 65520.0, OverflowError),
        ("bf16", 3.4e38, OverflowError),
        ("f32", 1j, TypeError),
        ("f32", np.complex64(1), TypeError),
        ("f32", None, TypeError),
        (POINTER, -1, OverflowError),
        (POINTER, 1.0, TypeError),
        (POINTER, "text", TypeError),
        (POINTER, Tensor(2**64), OverflowError),
        ("!llvm.ptr<3>", 2**32, OverflowError),
        ("vector<2xi32>", 8, TypeError),
        ("vector<2xi32>", bytes(7), ValueError),
        ("vector<2xi32>", np.zeros(3, np.int32), ValueError),
    ],
)
def test_refused_value(type, value, error):
    with pytest.raises(error, match="argument 0"):
        pack_one(type, value)


@pytest.mark.parametrize("type", ["f16", "bf16"])
def test_rounding_between_all_neighbours(type):
    bits = np.arange(0x7C00 if type == "f16" else 0x7F80, dtype=np.uint32)
    exact = bits.astype("u2").view("f2") if type == "f16" else (bits << 16).view("f4")
    values = exact.astype(float).tolist()
    pack = taking(type).pack
    for low in range(len(values) - 1):
        tie = (values[low] + values[low + 1]) / 2
        given = -values[low], math.nextafter(tie, 0), tie, math.nextafter(tie, math.inf)
        found = [int.from_bytes(pack(value)[:2], "little") for value in given]
        assert found == [low | 0x8000, low, low + low % 2, low + 1]


@pytest.mark.parametrize("count", [0, 5, 300])
def test_agrees_with_struct(count):
    generator = random.Random(count)
    types = {"b": "i8", "H": "i16", "i": "i32", "q": "i64", "e": "f16", "d": "f64"}
    codes = generator.choices(list(types), k=count)
    values = [
        generator.random() if c in "ed" else generator.randrange(128) for c in codes
    ]
    kernel = taking(*map(types.get, codes))
    expected = struct.pack("".join(codes), *values).ljust(kernel.segment_size, b"\0")
    assert kernel.pack(*values) == expected


def test_structs():
    class Pair(ctypes.Structure):
        _fields_ = [("flag", ctypes.c_int8), ("values", ctypes.c_float * 2)]

    expected = struct.pack("b2f", 1, 2, 3)
    record = np.frombuffer(expected, np.dtype(Pair))
    for value in (expected, bytearray(expected), Pair(1, (2, 3)), record, record[0]):
        assert pack_one(Pair, value) == expected
    strided = np.arange(4, dtype=np.int32)[::2]
    assert pack_one("vector<2xi32>", strided) == struct.pack("2i", 0, 2)


def test_memref_forms():
    kernel = taking("i32", "memref<?x?xf32, strided<[?, ?], offset: ?>>", "i32")
    array = np.zeros((6, 8), np.float32)[::-2, 1:].T
    address = array.ctypes.data
    fields = address, address, 0, 7, 3, 1, -16
    expected = struct.pack("i2P5qi", 1, *fields, 2)

    class Cuda:
        shape = array.shape
        __cuda_array_interface__ = array.__array_interface__

    assert kernel.pack(1, *fields, 2).startswith(expected)
    view = address, (7, 3), (1, -16)
    for value in (array, fields, view, Tensor(*view), Cuda()):
        assert kernel.pack(1, value, 2).startswith(expected)
    with pytest.raises(TypeError, match="9 arguments, or 3 with each memref as one"):
        kernel.pack(1, array)
    with pytest.raises(ValueError, match="2 sizes"):
        kernel.pack(1, array[0], 2)
    with pytest.raises(ValueError, match="not 6 values"):
        kernel.pack(1, fields[1:], 2)


def test_memref_of_rank_zero():
    array = np.zeros((), np.float32)
    address = array.ctypes.data
    assert taking("memref<f32>").pack(array)[:24] == struct.pack(
        "3P", address, address, 0
    )


@pytest.mark.parametrize(
    "type, array, reason",
    [
        ("memref<?xf32>", np.zeros(4), "8-byte elements"),
        ("memref<?xf32>", np.zeros(4, "f4")[::2], "strides"),
        ("memref<?x?xf64>", np.zeros((2, 3)).T, "strides"),
        ("memref<?x4xf64>", np.zeros((2, 3)), "shape"),
        ("memref<?xf64, strided<[2]>>", np.zeros(4), "strides"),
        ("memref<?xf64, strided<[1], offset: 3>>", np.zeros(4), "offset"),
        ("memref<?xi16, strided<[?]>>", np.zeros(4, "i2,i1")["f0"], "whole elements"),
    ],
)
def test_array_must_suit_memref(type, array, reason):
    with pytest.raises(ValueError, match=reason):
        taking(type).pack(array)


def test_params_point_at_runs():
    kernel = kabi.compile(SCALE, chip="gfx942", abi="precompute").kernels["scale"]
    params = kernel.pack_params(1.5, -2, 0x7000)
    assert len(params) == 1
    assert ctypes.string_at(params[0], 12) == struct.pack("Pf", 0x7000, 1.5)


@pytest.mark.parametrize("abi", ["preserve", "reorder", "pack"])
def test_params_point_at_slots(abi):
    kernel = kabi.compile(SCALE, chip="gfx942", abi=abi).kernels["scale"]
    source = [struct.pack("f", 1.5), struct.pack("q", -2), struct.pack("P", 0x7000)]
    params = kernel.pack_params(1.5, -2, 0x7000)
    assert len(params) == (2 if abi == "pack" else 3)
    for pointer, slot in zip(params, kernel.plan["slots"], strict=True):
        assert (
            ctypes.string_at(pointer, slot["size"])
            == source[slot["argument"]][: slot["size"]]
        )


HIDDEN = """
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count.at = getelementptr i8, ptr addrspace(4) %block, i64 4
  %count = load i32, ptr addrspace(4) %count.at
  %size.at = getelementptr i8, ptr addrspace(4) %block, i64 12
  %size = load i16, ptr addrspace(4) %size.at
  %heap.at = getelementptr i8, ptr addrspace(4) %block, i64 96
  %heap = load i64, ptr addrspace(4) %heap.at
  store volatile i32 %count, ptr addrspace(1) %out
  store volatile i16 %size, ptr addrspace(1) %out
  store volatile i64 %heap, ptr addrspace(1) %out
  ret void
}"""


@pytest.mark.parametrize("abi", ABIS)
def test_hidden_fields(abi):
    kernel = kabi.compile(HIDDEN, chip="gfx942", abi=abi).kernels["k"]
    runtime = {"heap_v1": 2**40}
    segment = kernel.pack(None, grid=(3, 5), block=64, runtime=runtime)
    found = {
        s["field"]: int.from_bytes(segment[s["offset"] :][: s["size"]], "little")
        for s in kernel.plan["hidden_slots"]
    }
    assert found.items() >= {"block_count_y": 5, "group_size_x": 64, **runtime}.items()
    assert not any(kernel.pack(None, grid=None))
    for keywords, error in [
        ({"grid": 1}, TypeError),
        ({"blocks": 1}, TypeError),
        ({"grid": 1, "block": 1}, ValueError),
        ({"grid": 0, "block": 1}, OverflowError),
        ({"grid": 1, "block": 2**16}, OverflowError),
        ({"grid": 2**31, "block": 2}, OverflowError),
        ({"grid": (1, 1, 1, 1), "block": 1, "runtime": runtime}, ValueError),
    ]:
        with pytest.raises(error):
            kernel.pack(None, **keywords)


def test_keeps_no_reference():
    kernel, tensor, data = taking(POINTER, "vector<2xi32>"), Tensor(8), bytearray(8)
    before = sys.getrefcount(tensor), sys.getrefcount(data), sys.getrefcount(kernel)
    kernel.pack(tensor, data)
    kernel.pack_params(tensor, data)
    after = sys.getrefcount(tensor), sys.getrefcount(data), sys.getrefcount(kernel)
    assert after == before
