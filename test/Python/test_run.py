import struct

import kabi
import numpy as np
import pytest
from kernels import ABIS, EXAMPLES, SCALE

COPY = """
define amdgpu_kernel void @copy(ptr addrspace(4) byref({ptr, i64}) %job,
                               ptr addrspace(1) %to) {
  %from = load ptr, ptr addrspace(4) %job
  %value = load i32, ptr %from
  store i32 %value, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @alias(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  store i32 7, ptr addrspace(1) %a
  %seen = load i32, ptr addrspace(1) %b
  %next = getelementptr i32, ptr addrspace(1) %b, i32 1
  store i32 %seen, ptr addrspace(1) %next
  ret void
}"""


@pytest.mark.parametrize("abi", ABIS)
def test_strided_memrefs(abi):
    source = np.arange(48, dtype=np.float32).reshape(6, 8)[::-2, 1:].T
    result = np.zeros(source.shape, np.float32)
    program = kabi.Program(EXAMPLES / "rows.mlir", chip="gfx942", abi=abi)
    program.run("add", source, result, 0.5, grid=7, block=3, check=True)
    assert (result == source + 0.5).all()


def test_fault_leaves_arrays_alone():
    program = kabi.Program(SCALE, chip="gfx942", abi="pack")
    data = np.ones(8, np.float32)
    with pytest.raises(kabi.Error, match="arg2"):
        program.run("scale", 2, 0, data[:4], block=5)
    with pytest.raises(kabi.Error, match="step"):
        program.run("scale", 2, 0, data, block=8, max_steps=3)
    data.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        program.run("scale", 2, 0, data, block=8)
    assert (data == 1).all()


def test_address_in_struct():
    program = kabi.Program(COPY, chip="gfx942", abi="pack")
    source, result = np.zeros(4, np.int32), np.zeros(1, np.int32)
    memory = kabi.Memory(source=source)
    job = struct.pack("2Q", memory.address(source[2:]), 0)
    for source[2] in (5, 6):
        program.run("copy", job, result, memory=memory, check=True)
        assert result[0] == source[2]


def test_overlapping_arrays_alias():
    program = kabi.Program(COPY, chip="gfx942")
    data = np.zeros(4, np.int32)
    program.run("alias", data[:2][::-1], data[1:])
    assert data.tolist() == [0, 7, 7, 0]
    with pytest.raises(ValueError, match="overlaps head in part"):
        kabi.Memory(head=data[:2]).address(data[1:])
