; An object of one size for all lanes has one address, though the objects before
; it differ. Only then can it be passed in a scalar register.
; RUN: kabi-compile --chip=gfx942 %s -o %t
; RUN: kabi-interpret %t k 0010000000000000 02000000 | FileCheck %s
; CHECK: 0x1000: 64 00 00 00

target triple = "amdgcn-amd-amdhsa"

define internal void @set(ptr addrspace(5) inreg %object) noinline {
  store volatile i32 100, ptr addrspace(5) %object
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count) "amdgpu-no-implicitarg-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own_count = add i32 %lane, 1
  %own = alloca i32, i32 %own_count, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %own
  %common = alloca i32, i32 %count, addrspace(5)
  call void @set(ptr addrspace(5) inreg %common)
  %value = load volatile i32, ptr addrspace(5) %common
  store i32 %value, ptr addrspace(1) %out
  ret void
}
