; A copy of global memory stays on the stack, so its steps are left alone, and
; neighbours are still read together.
; RUN: kabi-compile --chip=gfx942 --emit=asm %s -o - | FileCheck %s --implicit-check-not=scratch_load
; CHECK: scratch_load_dwordx4

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @window(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %i) {
  %copy = alloca [16 x i32], addrspace(5)
  call void @llvm.memcpy(ptr addrspace(5) align 4 %copy, ptr addrspace(1) align 4 %in, i64 64, i1 false)
  %i0 = add nsw i32 %i, 0
  %at0 = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %i0
  %v0 = load i32, ptr addrspace(5) %at0
  %i1 = add nsw i32 %i, 1
  %at1 = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %i1
  %v1 = load i32, ptr addrspace(5) %at1
  %i2 = add nsw i32 %i, 2
  %at2 = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %i2
  %v2 = load i32, ptr addrspace(5) %at2
  %i3 = add nsw i32 %i, 3
  %at3 = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %i3
  %v3 = load i32, ptr addrspace(5) %at3
  %low = xor i32 %v0, %v1
  %high = xor i32 %v2, %v3
  %all = mul i32 %low, %high
  store i32 %all, ptr addrspace(1) %out
  ret void
}
