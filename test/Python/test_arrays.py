"""An array is read as its kernel's type says, or else refused."""

import array
import ctypes
import struct
from functools import cache

import kabi
import numpy as np
import pytest
from kernels import taking

POINTER = "!llvm.ptr<1>"
SHIFTED = "affine_map<(i)[s] -> (i + s)>"
PADDED = "affine_map<(i, j) -> (i * 8 + j)>"


class Exporter:
    """Has DLPack alone. It can claim another device, or another type code."""

    def __init__(self, data, device=None, code=None):
        self.data, self.patches = data, {8: device, 20: code}

    def __dlpack__(self, **options):
        capsule = self.data.__dlpack__(max_version=(1, 0))
        get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = get(("PyCapsule_GetPointer", ctypes.pythonapi))(
            capsule, b"dltensor_versioned"
        )
        for offset, value in self.patches.items():
            if value is not None:
                ctypes.c_uint8.from_address(tensor + 32 + offset).value = value
        return capsule


class Cuda:
    def __init__(self, data):
        self.data, self.__cuda_array_interface__ = data, data.__array_interface__


class Torch:
    def __init__(self, data, dtype=None):
        self.data, self.shape, self.is_cpu = data, data.shape, True
        self.dtype = f"torch.{dtype or data.dtype}"

    def data_ptr(self):
        return self.data.ctypes.data

    def element_size(self):
        return self.data.itemsize

    def stride(self):
        return tuple(stride // self.data.itemsize for stride in self.data.strides)


WRAPPERS = [np.asarray, Exporter, Cuda, Torch]


@cache
def doubler(type, element, add="arith.addf"):
    source = f"""gpu.module @m {{ gpu.func @k(%a: {type}, %i: index) kernel {{
      %v = memref.load %a[%i] : {type}
      %w = {add} %v, %v : {element}
      memref.store %w, %a[%i] : {type}
      gpu.return }} }}"""
    return kabi.Program(source, chip="gfx942")


MISFITS = [
    ("memref<?xf32>", np.zeros(4, ">f4")),
    ("memref<?xi32>", np.zeros(4, "f4")),
    ("memref<?xf32>", np.zeros(4, "u4")),
    ("memref<?xf16>", np.zeros(4, "u2")),
    ("memref<?xbf16>", np.zeros(4, "f2")),
    ("memref<?xf64>", np.zeros(4, "c8")),
    ("memref<?xi64>", np.zeros(4, "M8[s]")),
    ("memref<?xi64>", np.zeros(4, object)),
    ("memref<?xui32>", np.zeros(4, "i4")),
    ("memref<?xi1>", np.zeros(4, "i1")),
    ("memref<?xf8E4M3FN>", np.zeros(4, "?")),
    ("memref<?xf128>", np.zeros(4, np.longdouble)),
    ("memref<?xindex>", np.zeros(4, "i4")),
    ("memref<?xcomplex<f32>>", np.zeros(4, "f8")),
    ("memref<?xcomplex<f32>>", np.zeros(4, "f4")),
    ("memref<?xcomplex<f32>>", np.zeros(4, "f4,>f4")),
    ("memref<?xvector<4xf32>>", np.zeros(4, "f4")),
    ("memref<?xvector<4xf32>>", np.zeros((2, 4), "i4")),
    ("memref<?xvector<4xf32>>", np.zeros((2, 8), "f4")[:, ::2]),
    ("memref<?xvector<3xf32>>", np.zeros((2, 3), "f4")),
    ("memref<?xvector<8xi1>>", np.zeros((2, 8), "?")),
    (f"memref<?xf32, {SHIFTED}>", np.zeros(8, "f4")[::2]),
    (f"memref<4x4xf32, {PADDED}>", np.zeros((4, 4), "f4")),
    (f"memref<4x4xf32, {PADDED}>", np.zeros((2, 2), "i1")),
    ("memref<?xf32, affine_map<(i) -> (i + 2)>>", np.zeros(4, "f4")),
    ("memref<f32>", np.zeros((), "i4")),
    ("memref<?xf80>", np.zeros(4, np.longdouble)),
    ("memref<?xf32, #amdgpu.address_space<fat_raw_buffer>>", np.zeros(8, "f4")),
]


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("type, data", MISFITS)
def test_misfit_is_refused(type, data, wrap):
    kernel = taking(type)
    for pack in (kernel.pack, kernel.pack_params):
        with pytest.raises(ValueError, match="argument 0 .* cannot take an array"):
            pack(wrap(data))


@pytest.mark.parametrize("type, data", MISFITS)
def test_misfit_is_not_run(type, data):
    program = kabi.Program(kabi.Signature(a=type).module("k"), chip="gfx942")
    with pytest.raises(ValueError, match="argument 0 .* cannot take an array"):
        program.run("k", data)


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize(
    "type, data, fields",
    [
        ("memref<?xi32>", np.zeros(4, "u4"), (4, 1)),
        ("memref<?xi1>", np.zeros(4, "?"), (4, 1)),
        ("memref<?xindex>", np.zeros(4, "i8"), (4, 1)),
        ("memref<?xbf16>", np.zeros(4, "u2"), (4, 1)),
        ("memref<?xcomplex<f64>, strided<[?]>>", np.zeros(4, "c16")[::-2], (2, -2)),
        ("memref<?xvector<4xf32>>", np.zeros((2, 4), "f4"), (2, 1)),
        ("memref<?xvector<3xf32>>", np.zeros((2, 4), "f4")[:, :3], (2, 1)),
        ("memref<?xvector<2x2xi16>>", np.zeros((3, 2, 2), "i2"), (3, 1)),
        (f"memref<?xf32, {SHIFTED}>", np.zeros(8, "f4")[3:], (5, 1)),
        (f"memref<4x4xf32, {PADDED}>", np.zeros((4, 8), "f4")[:, :4], (4, 4, 8, 1)),
        ("memref<f32, 1>", np.zeros((), "f4"), ()),
    ],
)
def test_descriptor(type, data, fields, wrap):
    address = data.ctypes.data
    expected = struct.pack(f"3P{len(fields)}q", address, address, 0, *fields)
    assert taking(type).pack(wrap(data)).startswith(expected)


def test_formats_that_numpy_lacks():
    halves, bytes = np.zeros(4, "u2"), np.zeros(4, "u1")
    for data, type, other, name, code in [
        (halves, "bf16", "f16", "bfloat16", 4),
        (bytes, "f8E4M3FN", "f8E4M3FNUZ", "float8_e4m3fn", 10),
        (bytes, "f8E5M2FNUZ", "i8", "float8_e5m2fnuz", 13),
    ]:
        kernel = taking(f"memref<?x{type}>")
        for value in (Torch(data, name), Exporter(data, code=code)):
            assert kernel.pack(value) == kernel.pack(data)
            with pytest.raises(ValueError, match=f"{name} elements"):
                taking(f"memref<?x{other}>").pack(value)


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_array_as_a_field_of_a_descriptor(wrap):
    kernel = taking("memref<?xf32>")
    for form in (
        lambda p: [(p, (4,), (1,))],
        lambda p: [(p, p, 0, 4, 1)],
        lambda p: [None, p, 0, 4, 1],
    ):
        for data in (np.zeros(4, "f4"), np.zeros(16, "u1")):
            assert kernel.pack(*form(wrap(data)))[8:16] == struct.pack(
                "P", data.ctypes.data
            )
        with pytest.raises(ValueError, match="float64 elements"):
            kernel.pack(*form(wrap(np.zeros(4))))
        with pytest.raises(ValueError, match="int32 elements"):
            kernel.pack(*form((ctypes.c_int32 * 4)()))


class Swapped(ctypes.BigEndianStructure):
    _pack_ = 1
    _fields_ = [("a", ctypes.c_int32), ("b", ctypes.c_int32)]


@pytest.mark.parametrize(
    "type, value",
    [
        (POINTER, np.zeros(2, ">i4")),
        (POINTER, Cuda(np.zeros(2, "i4,>i4"))),
        (POINTER, (ctypes.c_int32.__ctype_be__ * 2)()),
        ("vector<2xi32>", np.zeros(2, ">i4")),
        ("vector<2xi32>", np.zeros(2, "f4")),
        ("vector<2xi32>", np.zeros(1, "i8")),
        ("vector<2xi32>", array.array("f", [0, 0])),
        ("!llvm.array<2 x f32>", (ctypes.c_int32 * 2)()),
        ("complex<f32>", np.float64(1)),
        ("!llvm.struct<(i32, i32)>", np.zeros(1, "i4,>i4")),
        ("!llvm.struct<(i32, i32)>", Swapped()),
    ],
)
def test_pointers_and_values_are_checked_each_time(type, value):
    kernel = taking(type)
    for good in (np.zeros(8, "u1"), np.zeros(8, "u1"), (ctypes.c_char * 8)()):
        kernel.pack(good)
        with pytest.raises(ValueError, match="argument 0 .* cannot take an array"):
            kernel.pack(value)


@pytest.mark.parametrize(
    "type, value",
    [
        ("vector<2xi32>", np.array([1, 2], "u4")),
        ("vector<2xf16>", (ctypes.c_uint16 * 2)(1, 2)),
        ("complex<f32>", np.complex64(1 + 2j)),
        ("!llvm.array<8 x i8>", np.array([1, 2], "f4")),
        ("!llvm.ptr<8>", np.array([1, 2, 3, 4], "u4")),
    ],
)
def test_values_that_fit(type, value):
    for _ in range(2):
        assert taking(type).pack(value).startswith(bytes(memoryview(value)))


def test_other_routes_refuse_big_endian():
    swapped = np.zeros(2, ">i4")
    with pytest.raises(ValueError, match="table: .* big-endian"):
        kabi.Memory(table=swapped)
    with pytest.raises(ValueError, match="big-endian"):
        kabi.Memory().address(swapped)
    with pytest.raises(TypeError, match="little-endian"):
        kabi.Signature(a=Swapped)


@pytest.mark.parametrize("wrap", [np.asarray, Exporter, Torch])
@pytest.mark.parametrize(
    "type, element, add, dtype",
    [
        ("memref<?xindex>", "index", "arith.addi", "i8"),
        (f"memref<?xf32, {SHIFTED}>", "f32", "arith.addf", "f4"),
        ("memref<?xvector<2xf32>>", "vector<2xf32>", "arith.addf", "2f4"),
    ],
)
def test_run_updates_in_place(type, element, add, dtype, wrap):
    data = np.ones(3, dtype)
    doubler(type, element, add).run("k", wrap(data), 1, check=True)
    assert (data.T == [1, 2, 1]).all()


def test_dlpack_devices():
    data, program = np.ones(3, "f4"), doubler("memref<?xf32>", "f32")
    on_gpu = Exporter(data, device=10)
    for kernel in (taking(POINTER), taking("memref<?xf32>")):
        assert kernel.pack(on_gpu) == kernel.pack(data)
        with pytest.raises(ValueError, match="device type 7"):
            kernel.pack(Exporter(data, device=7))
    with pytest.raises(TypeError, match="host memory"):
        program.run("k", on_gpu, 1)
    data.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        program.run("k", Exporter(data), 1)


def test_narrow_index():
    # The plan of a module whose `index` has 32 bits.
    arguments = [
        kabi.Argument(0, "a", "memref<?xi32, strided<[?]>>", "pointer", 8, 8, 64, 1),
        kabi.Argument(1, "", "!llvm.ptr", "pointer", 8, 8, 64, None),
        *(kabi.Argument(i, "", "i32", "integer", 4, 4, 32, None) for i in (2, 3, 4)),
    ]

    def spread(value):
        return kabi._memrefs.flatten("k", arguments, [value])[2:]

    assert spread(np.zeros(4, "i4")) == (0, 4, 1)
    assert spread((0, [2], [2**31 - 1])) == (0, 2, 2**31 - 1)
    for shape, strides in [([2**31], [0]), ([1], [2**31]), ([3], [2**30])]:
        with pytest.raises(OverflowError, match="32-bit index"):
            spread((0, shape, strides))
