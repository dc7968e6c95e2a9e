; An array passed as a first-class value and indexed at run time can be read
; straight from the argument segment; the stack slot is only a way to index.
; Layout: out@0, weights@8 (320 bytes); 328 bytes.
; weights[i] = i*i, 4 lanes => out = [0, 1, 4, 9]; 0 scratch bytes.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @pick(ptr addrspace(1) %out, [80 x i32] %weights) {
  %slot = alloca [80 x i32], align 4, addrspace(5)
  store [80 x i32] %weights, ptr addrspace(5) %slot, align 4
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr inbounds i32, ptr addrspace(5) %slot, i32 %lane
  %v = load i32, ptr addrspace(5) %at, align 4
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %v, ptr addrspace(1) %o
  ret void
}

; RUN: %figures %s | FileCheck %s
; CHECK: preserve pick: segment=328 {{.*}} scratch=0 {{.*}} args=(0+8 8+320)
; CHECK: reorder pick: segment=328 {{.*}} scratch=0
; CHECK: pack pick: segment=328 {{.*}} scratch=0

; RUN: %execute %s --block=4 'i32[4]' '{0, 1, 4, 9, 16}' | FileCheck %s --check-prefix=VALUE
; VALUE: out = {0, 1, 4, 9}
