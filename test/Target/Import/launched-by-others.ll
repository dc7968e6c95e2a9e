; What the device or the loader launches is passed stock bytes.
; RUN: kabi-compile %s --chip=gfx942 --abi=pack -o %t
; RUN: llvm-readelf --notes %t | FileCheck %s
; RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=llvm | FileCheck %s --check-prefix=LLVM

; CHECK: .offset: 8
; CHECK: .name: enqueued{{$}}
; CHECK: .kernarg_segment_size: 256
; CHECK: .name: ordinary.packed
; CHECK: .name: amdgcn.device.init

; The constructor runs in both kinds of kernel, so the field cannot move.
; LLVM: getelementptr {{.*}} i64 80

target triple = "amdgcn-amd-amdhsa"

@kept = addrspace(1) global i64 0
@handle = internal addrspace(1) externally_initialized constant [16 x i8] zeroinitializer, section ".amdgpu.kernel.runtime.handle"
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @handle to ptr)], section "llvm.metadata"
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @construct, ptr null }]

define internal void @construct() noinline {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %block, i64 80
  %buffer = load i64, ptr addrspace(4) %at
  store i64 %buffer, ptr addrspace(1) @kept
  ret void
}

define amdgpu_kernel void @enqueued(i64 %unused, i64 %value) !associated !{ptr addrspace(1) @handle} {
  store i64 %value, ptr addrspace(1) @kept
  ret void
}

define amdgpu_kernel void @ordinary(i64 %unused) {
  call void @construct()
  ret void
}
