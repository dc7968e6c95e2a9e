import ctypes

import kabi
import numpy as np
import pytest
from kernels import EXAMPLES, SCALE, taking

LAUNCH = """
func.func private @twice(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}
func.func @main(%data: memref<?xf32>, %value: f32, %count: index) {
  %one = arith.constant 1 : index
  %new = func.call @twice(%value) : (f32) -> f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %count, %sy = %one, %sz = %one) {
    memref.store %new, %data[%tx] : memref<?xf32>
    gpu.terminator
  }
  return
}"""

ESCAPING = """
define amdgpu_kernel void @k(ptr addrspace(4) byref([8 x i64]) %job,
                            ptr addrspace(1) %out) {
  store ptr addrspace(4) %job, ptr addrspace(1) %out
  ret void
}"""


def test_from_linalg_to_host_code():
    module = kabi.parse(EXAMPLES / "layer.mlir")
    module.run("kabi-lower-program", chip="gfx942", abi="pack")
    (binary,) = module.binaries.values()
    assert len(binary.kernels) == 5
    assert "llvm.func @main" in str(module) and "linalg" not in str(module)


def test_a_script_beside_the_kernels_is_read():
    source = LAUNCH + "transform.sequence failures(propagate) {\n"
    source += "^entry(%root: !transform.any_op): }"
    assert list(kabi.compile(source, chip="gfx942").kernels) == ["main_kernel"]


def test_from_launch_to_host_code():
    module = kabi.parse(LAUNCH)
    module.run("inline")
    assert "@twice" not in str(module) and not module.kernels
    module.run("gpu-kernel-outlining")
    assert module.kernels == [
        ("main_kernel", "main_kernel", ("f32", "memref<?xf32>"), None)
    ]
    module.run("kabi-lower-to-hsaco", chip="gfx90a:xnack-", abi="pack")
    assert module.binaries["main_kernel"].kernels["main_kernel"].segment_size == 12
    module.run("gpu-to-llvm, reconcile-unrealized-casts")
    assert "llvm.func @main" in str(module)


@pytest.mark.parametrize("path", [SCALE, EXAMPLES / "offset.ll"])
def test_compiles_from_each_stage(path):
    options = {"chip": "gfx942", "abi": "pack"}
    expected = kabi.compile(path, **options)
    for stage in ("raised", "kabi", "mlir"):
        module = kabi.parse(kabi.emit(path, stage, **options))
        (kernel,) = module.kernels
        assert module.compile().plan == expected.plan
        assert kernel.name == path.stem and len(kernel.types) == 3
        size = kernel.layout and kernel.layout.size
        assert size == (
            None if stage == "raised" else expected.kernels[path.stem].segment_size
        )


def test_compile_leaves_module_alone():
    module = kabi.parse(SCALE, chip="gfx942", abi="pack")
    before = module.text(locations=True)
    assert module.compile().kernels["scale"].abi == "pack"
    assert module.compile(abi="reorder").kernels["scale"].abi == "reorder"
    assert module.text(locations=True) == before and "scale.mlir" in before


@pytest.mark.parametrize(
    "pipeline, options, message",
    [
        ("no-such-pass", {}, "no-such-pass"),
        ("canonicalize", {"colour": 1}, "colour"),
        ("canonicalize", {"max_iterations": "many"}, "canonicalize"),
        ("cse(", {}, "parentheses"),
        ("canonicalize,kabi-attach-target{chip=gfx1}", {}, "gfx1"),
    ],
)
def test_failure_leaves_module_alone(pipeline, options, message):
    module = kabi.parse(LAUNCH)
    module.run("gpu-kernel-outlining")
    before = str(module)
    with pytest.raises(kabi.Error, match=message):
        module.run(pipeline, **options)
    assert str(module) == before


def test_option_values_stay_text():
    module = kabi.parse(SCALE)
    links = ["a b.bc", "c,d.bc"]
    module.run(
        "kabi-attach-target",
        chip="gfx942",
        device_libs="x abi=pack",
        link=links,
        max_preload=0,
    )
    assert (
        'max_preload = 0, device_libs = "x abi=pack" link["a b.bc", "c,d.bc"]'
        in str(module)
    )
    with pytest.raises(ValueError, match="braces"):
        module.run("kabi-attach-target", chip="gfx942},cse{")


def test_remarks_and_timings():
    log = kabi.parse(ESCAPING, chip="gfx942", abi="pack").run("kabi-lower-to-hsaco")
    assert any("'job'" in remark.message for remark in log.remarks)
    assert ("SplitArgumentsPass", 1) in [timing[:2] for timing in log.timings]
    assert kabi.compile(ESCAPING, chip="gfx942", abi="pack").log == kabi.Log()
    assert kabi.compile(ESCAPING, chip="gfx942", abi="pack", remarks=True).log.remarks


class Inner(ctypes.Structure):
    _fields_ = [("flag", ctypes.c_bool), ("address", ctypes.c_void_p)]


class Outer(ctypes.Structure):
    _fields_ = [("grid", ctypes.c_int16 * 3 * 2), ("inner", Inner)]


@pytest.mark.parametrize(
    "type, spelling, size",
    [
        (ctypes.c_uint16, "i16", 2),
        (np.float16, "f16", 2),
        (np.dtype("i1,f8"), "!llvm.struct<packed (i8, f64)>", 9),
        (np.dtype("i1,f8", align=True), "!llvm.struct<(i8, f64)>", 16),
        (Outer, "!llvm.struct<(array<2 x array<3 x i16>>, struct<(i1, ptr<1>)>)>", 32),
    ],
)
def test_signature_types(type, spelling, size):
    (argument,) = taking(type).arguments
    assert (argument.type, argument.size) == (spelling, size)


@pytest.mark.parametrize(
    "type",
    [
        int,
        np.dtype(">i4"),
        np.dtype("U1"),
        np.dtype({"names": ["a"], "formats": ["i4"], "offsets": [4]}),
        type("Bits", (ctypes.Structure,), {"_fields_": [("a", ctypes.c_int, 3)]}),
    ],
)
def test_signature_refuses(type):
    with pytest.raises(TypeError):
        kabi.Signature(a=type)


def test_signature_parameters():
    signature = kabi.Signature(
        index=kabi.Parameter("i8", attributes={"llvm.signext": None}),
        self=kabi.Parameter(Inner, byref=True, align=32),
    )
    source = signature.module('a "b"')
    assert "{llvm.signext}" in str(kabi.parse(source))
    kernel = kabi.compile(source, chip="gfx942").kernels['a "b"']
    assert [(a.name, a.align) for a in kernel.arguments] == [("index", 1), ("self", 32)]
