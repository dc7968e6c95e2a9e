"""Prints kernels, enough for several units, that all use the same variables."""

import sys

TABLE = [3 * i for i in range(100)]


def llvm_ir():
    print('target triple = "amdgcn-amd-amdhsa"')
    entries = ", ".join(f"i32 {entry}" for entry in TABLE)
    print(f"@table = private addrspace(1) constant [100 x i32] [{entries}]")
    print("@counter = internal addrspace(1) global i32 7")
    print("@setting = protected addrspace(1) externally_initialized global i32 500")
    print("define void @fail() noinline { call void @llvm.trap()\nret void }")
    for i in range(24):
        print(f"""define amdgpu_kernel void @k{i}(ptr %out, i32 %at) {{
  %isInside = icmp ult i32 %at, 100
  br i1 %isInside, label %inside, label %outside
outside:
  call void @fail()
  ret void
inside:
  %old = atomicrmw add ptr addrspace(1) @counter, i32 1 monotonic
  %entry = getelementptr i32, ptr addrspace(1) @table, i32 %at
  %a = load i32, ptr addrspace(1) %entry
  %b = load i32, ptr addrspace(1) @setting
  %sum = add i32 %a, %b
  %all = add i32 %sum, %old
  store i32 %all, ptr %out
  ret void
}}""")


def mlir(module):
    print(f"""gpu.module @{module} {{
memref.global "private" constant @table : memref<100xi32> = dense<{TABLE}>
memref.global "private" @counter : memref<i32> = dense<507>""")
    for i in range(24):
        print(f"""gpu.func @{module}{i}(%out: memref<1xi32>, %at: index) kernel {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %table = memref.get_global @table : memref<100xi32>
  %counter = memref.get_global @counter : memref<i32>
  %old = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
  %a = memref.load %table[%at] : memref<100xi32>
  %all = arith.addi %a, %old : i32
  memref.store %all, %out[%zero] : memref<1xi32>
  gpu.return
}}""")
    print("}")


if sys.argv[1:]:
    for name in sys.argv[1:]:
        mlir(name)
else:
    llvm_ir()
