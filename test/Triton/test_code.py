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


def test_address_sanitizer(monkeypatch):
    monkeypatch.setenv("TRITON_ENABLE_ASAN", "1")
    for assembly in compile_both():
        assert "gfx942:xnack+" in assembly
        assert "__asan_report_store4" in assembly


def count_float_operations(kernel):
    return Counter(re.findall(r"^\s*(v_\w+?_b?f(?:16|32))", kernel.asm["amdgcn"], re.M))


def test_arithmetic_is_unchanged():
    """With `contract` flags in place of Triton's fusion, this would fuse less."""
    call = liger.get_launches()["swiglu"]
    stock = count_float_operations(call.compile())
    kabi.triton.enable("pack")
    assert count_float_operations(call.compile()) == stock
    assert stock["v_fmac_f32"] > 0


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
        triton.jit(multiply_add.fn)[(1,)](Tensor("float32"), 2.0, 3.0)
        return hip.dispatches.pop()

    kabi.triton.enable("pack")
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TRITON_DUMP_DIR", str(tmp_path / "dump"))
    monkeypatch.setenv("TRITON_KERNEL_DUMP", "1")
    assert run().symbol == "multiply_add.packed"

    for path in tmp_path.glob("dump/*/*"):
        if path.suffix == ".amdgcn":
            path.write_text(
                path.read_text().replace(".offset: ", ".edited: 1\n        .offset: ")
            )
        else:
            path.unlink()
    monkeypatch.delenv("TRITON_KERNEL_DUMP")
    monkeypatch.setenv("TRITON_OVERRIDE_DIR", str(tmp_path / "dump"))
    monkeypatch.setenv("TRITON_KERNEL_OVERRIDE", "1")
    assert [entry[".edited"] for entry, _ in run().entries] == [1, 1, 1]
