"""IREE's module stays what it was, but for the boundaries of its kernels."""

import re
import subprocess
from collections import Counter
from importlib.metadata import version
from pathlib import Path

import kabi
import kabi.iree
import pytest
from iree.compiler import tools

DENSE = Path(__file__).parents[2] / "docs/examples/dense.mlir"
IS_OLDEST = version("iree-base-compiler").startswith("3.10.")
PREFIX = "--iree-hip" if IS_OLDEST else "--iree-rocm"
MIX = (Path(__file__).parent / "Inputs/mix.mlir").read_text()
if IS_OLDEST:
    MIX = MIX.replace("#iree_gpu.pipeline<TileAndFuse>", "LLVMGPUTileAndFuse")


def get_flags(chip="gfx942", device="hip"):
    return [f"--iree-hal-target-device={device}", f"{PREFIX}-target={chip}"]


def compile_both(text, *flags, **options):
    """Returns stock IREE's module, and kabi's."""
    stock = tools.compile_str(text, extra_args=flags)
    return stock, kabi.iree.compile(text, *flags, **options)


def get_kernels(module):
    return kabi.inspect(module).kernels


def get_modes(module):
    return [k["has_stored_plan"] and k["plan"]["abi"] for k in get_kernels(module)]


def count_float_operations(module):
    command = ["llvm-objdump", "-d", "-"]
    code = subprocess.check_output(command, input=kabi.load(module).hsaco).decode()
    return Counter(re.findall(r"^\s*(v_\w+?_b?f(?:16|32))", code, re.M))


def get_explicit_sizes(kernel):
    return [each["size"] for each in kernel["args"] if "hidden" not in each["kind"]]


def test_the_hip_driver_gets_reordered_kernels():
    stock, ours = compile_both(DENSE.read_text(), *get_flags())
    assert get_modes(ours) == ["reorder", "reorder"]
    assert count_float_operations(ours) == count_float_operations(stock)
    kernels = zip(get_kernels(stock), get_kernels(ours), [4, 2], strict=True)
    for before, after, bindings in kernels:
        assert after["name"] == before["name"]
        # The driver passes the bindings, and then the two halves of the rows.
        assert get_explicit_sizes(after) == [8] * bindings + [4, 4]
        assert (before["kernarg_size"], after["kernarg_size"]) == (
            8 * bindings + 8 + 256,
            8 * bindings + 8 + 4,
        )


def test_other_drivers_keep_their_bytes():
    flags = get_flags(device="amdgpu")
    stock, ours = compile_both(DENSE.read_text(), *flags)
    assert get_modes(ours) == ["preserve", "preserve"]
    for before, after in zip(get_kernels(stock), get_kernels(ours), strict=True):
        assert after["kernarg_size"] == before["kernarg_size"]
        places = [
            [(e["kind"], e["offset"]) for e in k["args"]] for k in (before, after)
        ]
        assert places[0] == places[1]

    raw = [*get_flags(), "--iree-rocm-container-type=hsaco"]
    assert get_modes(kabi.iree.compile(MIX, *raw)) == ["preserve"]
    with pytest.raises(ValueError, match="only IREE's hip driver"):
        kabi.iree.compile(MIX, *flags, abi="reorder")


@pytest.mark.parametrize(
    ("chip", "features", "is_mixed"),
    [("gfx942", "+sramecc,-xnack", False), ("gfx1100", "", True)],
)
def test_the_settings_of_the_code_generator_hold(chip, features, is_mixed):
    flags = [*get_flags(chip), f"{PREFIX}-target-features={features}"]
    stock, ours = compile_both(MIX, *flags)
    ((before,), (after,)) = get_kernels(stock), get_kernels(ours)
    assert (after["target"], after["wave_size"]) == (before["target"], 64)
    operations = count_float_operations(ours)
    assert operations == count_float_operations(stock)
    assert any("v_fma_mix" in name for name in operations) == is_mixed


def test_microkernels():
    model = (Path(__file__).parent / "Inputs/argmax.mlir").read_text()
    stock, ours = compile_both(model, *get_flags(), f"{PREFIX}-enable-ukernels=argmax")
    assert get_modes(ours) == ["reorder"]
    assert count_float_operations(ours) == count_float_operations(stock)


def test_several_targets():
    flags = ["--iree-hal-target-device=a=hip", "--iree-hal-target-device=b=amdgpu"]
    flags += [f"{PREFIX}-target=gfx1100", "--iree-hal-link-executables=false"]
    affinity = "{stream.affinity = #hal.device.promise<@%s>}"
    model = "".join(
        f"""util.func public @on_{name}(%x: tensor<99xf32>) -> tensor<99xf32>
            attributes {affinity % name} {{
          %y = arith.{operation} %x, %x : tensor<99xf32>
          util.return %y : tensor<99xf32>
        }}"""
        for name, operation in [("a", "addf"), ("b", "mulf")]
    )
    module = kabi.iree.compile(model, *flags)
    kernels = get_kernels(module)
    names = [re.search("on_.", each["name"])[0] for each in kernels]
    modes = sorted(zip(names, get_modes(module), strict=True))
    assert modes == [("on_a", "reorder"), ("on_b", "preserve")]
    assert [each["wave_size"] for each in kernels] == [32, 32]


def test_the_command(tmp_path):
    def run(*arguments):
        command = ["kabi-iree-compile", *arguments, *get_flags(), "-o", output]
        return subprocess.run(command, capture_output=True, text=True)

    model, output = tmp_path / "my mödel.mlir", tmp_path / "a b.vmfb"
    model.write_text("func.func @broken(")
    assert "my mödel.mlir:1:18: error:" in run(model).stderr
    assert "only preserve and reorder" in run(model, "--abi=pack").stderr
    assert "only whole modules" in run(model, "--compile-to=flow").stderr
    assert not output.exists()

    model.write_text(MIX)
    done = run(model, "--abi=preserve", "--iree-vm-emit-polyglot-zip=false")
    assert (done.returncode, done.stderr) == (0, "")
    assert get_modes(output) == ["preserve"]

    module = output.read_bytes()
    start = module.index(b"\x7fELF")
    with pytest.raises(kabi.Error, match="ends inside the code object"):
        get_kernels(module[: start + 100])
    with pytest.raises(kabi.Error, match="holds no AMDGPU code object"):
        get_kernels(module[:start])


@pytest.mark.skipif(IS_OLDEST, reason="its LLVM is not newer")
def test_newer_bitcode_is_called_so():
    (library,) = Path(tools.__file__).parents[1].glob("**/ockl.bc")
    with pytest.raises(kabi.Error, match="bitcode is from LLVM.*newer than LLVM 22"):
        kabi.compile(library, chip="gfx942")
