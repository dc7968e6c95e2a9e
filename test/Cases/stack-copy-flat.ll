; A copy of constants that is read through a flat pointer needs no stack. The
; pipeline for OpenMP has no later pass that would see so.
; RUN: kabi-compile --chip=gfx942 --emit=asm %s -o - | FileCheck %s
; CHECK: .private_segment_fixed_size: 0

target triple = "amdgcn-amd-amdhsa"

@table = addrspace(4) externally_initialized constant [64 x i32] zeroinitializer, align 16

define amdgpu_kernel void @__omp_offloading_read(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %copy = alloca [64 x i32], addrspace(5)
  %pair = alloca [2 x i32], addrspace(5)
  store i64 77, ptr addrspace(5) %pair
  %half = getelementptr inbounds i32, ptr addrspace(5) %pair, i32 %j
  store i32 %i, ptr addrspace(5) %half
  %first = load i32, ptr addrspace(5) %pair
  call void @llvm.memcpy(ptr addrspace(5) align 4 %copy, ptr addrspace(4) align 16 @table, i64 256, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  %at = getelementptr inbounds i32, ptr %flat, i32 %i
  call void @llvm.memcpy(ptr addrspace(1) %out, ptr %at, i32 %j, i1 false)
  store i32 %first, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"openmp", i32 51}
!1 = !{i32 7, !"openmp-device", i32 51}
