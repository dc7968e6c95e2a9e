"""A generated header finds its kernel only in an object with the same layout."""

import re
import struct
import subprocess

import kabi
import msgpack
import pytest
from kernels import ABIS, SCALE

STORE = """
define amdgpu_kernel void @"{name}"(ptr addrspace(1) %out, i32 %a, i32 %b) {marks} {{
  store i32 %{value}, ptr addrspace(1) %out
  ret void
}}"""


def store(value="a", name="k", marks=""):
    return STORE.format(value=value, name=name, marks=marks)


def get_header_symbol(source, **options):
    header = kabi.emit(source, "header", **{"chip": "gfx942", **options})
    return re.search(r'kabi_symbol_\w+\[\] = "(.*)";', header)[1]


def get_entries(hsaco):
    at = hsaco.index(b"\x20\0\0\0AMDGPU\0\0")
    (size,) = struct.unpack_from("I", hsaco, at - 4)
    metadata = msgpack.unpackb(hsaco[at + 12 :][:size])
    return {kernel[".name"]: kernel for kernel in metadata["amdhsa.kernels"]}


def get_exports(hsaco):
    """Returns the address, size, type, binding and visibility of each name."""
    command = ["llvm-readelf", "--dyn-syms", "-W", "-"]
    lines = subprocess.check_output(command, input=hsaco).decode().splitlines()
    rows = [line.split(maxsplit=7) for line in lines if re.match(r" *[1-9]\d*:", line)]
    return {row[7]: row[1:6] for row in rows}


@pytest.mark.parametrize("abi", ["reorder", "pack"])
def test_stale_header_finds_nothing(abi):
    old, new = (get_header_symbol(store(value), abi=abi) for value in "ab")
    hsaco = kabi.compile(store("b"), chip="gfx942", abi=abi).hsaco
    for names in (get_entries(hsaco), get_exports(hsaco)):
        assert new in names and old not in names


def test_header_outlives_changes_that_move_no_byte():
    symbol = get_header_symbol(store(), abi="pack")
    assert symbol == get_header_symbol(store(), abi="pack", chip="gfx1100")
    volatile = store().replace("store", "store volatile")
    assert symbol == get_header_symbol(volatile, abi="pack")


@pytest.mark.parametrize(
    "name, through_assembly", [("k", False), (r"a b\22\5C", False), ("L$1", True)]
)
def test_second_name_is_the_same_kernel(name, through_assembly, tmp_path):
    options = {"chip": "gfx942", "abi": "pack"}
    hsaco = kabi.compile(store(name=name), **options).hsaco
    if through_assembly:
        (tmp_path / "k.s").write_text(kabi.emit(store(name=name), "asm", **options))
        script = """llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj \
            k.s -o k.o && ld.lld -shared k.o -o -"""
        hsaco = subprocess.check_output(script, shell=True, cwd=tmp_path)
    (kernel,) = kabi.load(hsaco).kernels.values()
    entries, exports = get_entries(hsaco), get_exports(hsaco)
    first, second = entries
    assert first == kernel.symbol
    for suffix in ("", ".kd"):
        assert exports[second + suffix] == exports[first + suffix]
    for argument in entries[first][".args"]:
        del argument[".original_arg_index"], argument[".original_arg_offset"]
    assert entries[second] == {**entries[first], ".name": second}


def test_preserve_exports_only_the_stock_names():
    hsaco = kabi.compile(store(), chip="gfx942").hsaco
    assert (list(get_entries(hsaco)), set(get_exports(hsaco))) == (["k"], {"k", "k.kd"})


def llvm_func(attributes):
    return f"gpu.module @m {{ llvm.func {attributes} {{ llvm.return }} }}"


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize(
    "source, version, is_whole",
    [
        (SCALE, 5, True),
        (SCALE, 4, False),
        (store(), 5, False),
        (store(marks='"uniform-work-group-size"="true"'), 6, True),
        (llvm_func("amdgpu_kernelcc @k()"), 5, False),
        (llvm_func("@k() attributes {rocdl.kernel}"), 5, True),
        (
            llvm_func(
                "@k() attributes {rocdl.kernel, "
                'passthrough = [["uniform-work-group-size", "false"]]}'
            ),
            5,
            False,
        ),
    ],
)
def test_source_and_object_give_one_header(source, version, is_whole, abi):
    options = {"chip": "gfx942", "abi": abi, "code_object_version": version}
    compiled = kabi.compile(source, **options)
    header = kabi.emit(source, "header", **options)
    assert header == compiled.report.header()
    assert f"kabiGroup, {str(is_whole).lower()});" in header
    for entry in get_entries(compiled.hsaco).values():
        assert entry.get(".uniform_work_group_size", 0) == is_whole


@pytest.mark.parametrize(
    "parameters, abi, size",
    [("i32 %a", "preserve", 4), ("i32 %a", "pack", 0), ("{} %a", "preserve", 1)],
)
def test_extra_size(parameters, abi, size):
    source = f"define amdgpu_kernel void @k({parameters}) {{ ret void }}"
    assert kabi.compile(source, chip="gfx942", abi=abi).kernels["k"].extra_size == size
