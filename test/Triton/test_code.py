"""What Triton asks of its backend still holds under kabi."""

import re
from collections import Counter

import kabi.triton
import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton_corpus import liger, own
from triton_corpus.host import Tensor

not_on_oldest = pytest.mark.skipif(
    triton.__version__.startswith("3.6."), reason="stock Triton cannot compile this"
)


@triton.jit
def multiply_add(out, x, y):
    tl.store(out + tl.program_id(1), tl.load(out) * x + y)


def compile_both(chip="gfx942", **options):
    """Returns the assembly of stock Triton, and kabi's."""
    source = ASTSource(multiply_add, {"out": "*fp32", "x": "fp32", "y": "fp32"})
    target = GPUTarget("hip", chip, 64 if chip.startswith("gfx9") else 32)
    stock = triton.compile(source, target, options)
    kabi.triton.enable("pack")
    return stock.asm["amdgcn"], triton.compile(source, target, options).asm["amdgcn"]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, "v_fma"),
        ({"enable_fp_fusion": False}, "v_mul_f32"),
        ({}, ".amdhsa_float_denorm_mode_32 3"),
        ({"allow_flush_denorm": True}, ".amdhsa_float_denorm_mode_32 0"),
        ({"waves_per_eu": 2}, "; Occupancy: 2"),
        ({"num_warps": 2}, ".max_flat_workgroup_size: 128"),
        ({"chip": "gfx1100"}, ".amdhsa_wavefront_size32 1"),
        # The Y of the group's ID shares a register with a Z that may be set.
        ({"chip": "gfx1201"}, "ttmp7, 0xffff"),
    ],
)
def test_options(options, text):
    stock, packed = compile_both(**options)
    assert text in stock
    assert text in packed


@not_on_oldest
def test_address_sanitizer(monkeypatch):
    monkeypatch.setenv("TRITON_ENABLE_ASAN", "1")
    stock, packed = compile_both()
    assert stock.splitlines()[0] == packed.splitlines()[0]
    for assembly in (stock, packed):
        assert "__asan_report_store4" in assembly


def count_float_operations(kernel):
    return Counter(re.findall(r"^\s*(v_\w+?_b?f(?:16|32))", kernel.asm["amdgcn"], re.M))


def test_arithmetic_is_unchanged():
    call = liger.get_launches()["swiglu"]
    stock = count_float_operations(call.compile())
    kabi.triton.enable("pack")
    assert count_float_operations(call.compile()) == stock
    assert stock["v_fmac_f32"] > 0


def test_the_stock_ir_is_kept():
    """AOTInductor compiles it for other chips, with no step to finish the object."""
    call = own.get_launches()["softmax"]
    stock = call.compile().asm["llir"]
    kabi.triton.enable("pack")
    assert call.compile().asm["llir"] == stock


@not_on_oldest
def test_clusters_get_a_mode_that_can_be_launched(caplog):
    source = ASTSource(multiply_add, {"out": "*fp32", "x": "fp32", "y": "fp32"})
    kabi.triton.enable("pack")
    kernel = triton.compile(source, GPUTarget("hip", "gfx1250", 32), {"num_ctas": 2})
    assert kernel.metadata.kabi_abi == "reorder"
    assert kabi.load(kernel.kernel).kernels["multiply_add"].abi == "reorder"
    assert "get the mode 'reorder', not 'pack'" in caplog.text


def test_attention_is_no_worse():
    call = own.get_launches()["attention"]
    (stock,) = kabi.inspect(call.compile().kernel).kernels
    kabi.triton.enable("pack")
    (packed,) = kabi.inspect(call.compile().kernel).kernels
    assert packed["kernarg_loads"] < stock["kernarg_loads"]
    assert packed["kernarg_size"] < stock["kernarg_size"]
    assert packed["occupancy"] >= stock["occupancy"]
    assert packed["vgpr_spills"] == packed["sgpr_spills"] == 0


def test_dumped_assembly_can_be_edited(hip, monkeypatch, tmp_path):
    def run():
        kernel = triton.jit(multiply_add.fn)[(1,)](Tensor("float32"), 2.0, 3.0)
        assert hip.dispatches.pop().symbol == "multiply_add.packed"
        return kabi.inspect(kernel.kernel).kernels[0]["code_size"]

    kabi.triton.enable("pack")
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TRITON_DUMP_DIR", str(tmp_path / "dump"))
    monkeypatch.setenv("TRITON_KERNEL_DUMP", "1")
    size = run()

    for path in tmp_path.glob("dump/*/*"):
        if path.suffix == ".amdgcn":
            path.write_text(path.read_text().replace("s_endpgm", "s_nop 0\ns_endpgm"))
        else:
            path.unlink()
    monkeypatch.delenv("TRITON_KERNEL_DUMP")
    monkeypatch.setenv("TRITON_OVERRIDE_DIR", str(tmp_path / "dump"))
    monkeypatch.setenv("TRITON_KERNEL_OVERRIDE", "1")
    assert run() == size + 4
