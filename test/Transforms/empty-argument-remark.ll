; An empty argument has no bytes that could stay in the segment.
; RUN: kabi-compile %s --chip=gfx942 --abi=pack --remarks --emit=llvm 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not="stay in the segment"
; CHECK: define {{.*}} @kernel

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, {} %empty) local_unnamed_addr {
  store volatile {} %empty, ptr addrspace(1) %out
  ret void
}
