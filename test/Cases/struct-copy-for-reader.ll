; A by-value table handed by address to a function that only reads it needs
; no per-lane copy. @lookup neither writes nor keeps the pointer.
; @reads: table[i] = 10*i, 4 lanes => out = [0, 30, 60, 90]; 0 scratch bytes.
; @writes changes its table, so each lane keeps a private copy and the
; argument segment stays untouched: slot=3, 4 lanes => out = [0, 1001, 60, 90].
target triple = "amdgcn-amd-amdhsa"

define internal i32 @lookup(ptr %table, i32 %i) noinline {
  %k = mul i32 %i, 3
  %at = getelementptr inbounds i32, ptr %table, i32 %k
  %v = load i32, ptr %at, align 4
  ret i32 %v
}

define amdgpu_kernel void @reads(ptr addrspace(1) %out, ptr addrspace(4) byref([96 x i32]) align 4 %table) {
  %copy = alloca [96 x i32], align 4, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @llvm.memcpy.p0.p4.i64(ptr align 4 %flat, ptr addrspace(4) align 4 %table, i64 384, i1 false)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %v = call i32 @lookup(ptr %flat, i32 %lane)
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %v, ptr addrspace(1) %o
  ret void
}

define amdgpu_kernel void @writes(ptr addrspace(1) %out, ptr addrspace(4) byref([96 x i32]) align 4 %table, i32 %slot) {
  %copy = alloca [96 x i32], align 4, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @llvm.memcpy.p0.p4.i64(ptr align 4 %flat, ptr addrspace(4) align 4 %table, i64 384, i1 false)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = add i32 %lane, 1000
  %at = getelementptr inbounds i32, ptr %flat, i32 %slot
  store i32 %mine, ptr %at, align 4
  %v = call i32 @lookup(ptr %flat, i32 %lane)
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %v, ptr addrspace(1) %o
  ret void
}

; RUN: %figures %s | FileCheck %s
; CHECK: preserve reads: {{.*}} scratch=0
; CHECK: preserve writes: {{.*}} scratch={{[1-9]}}
; CHECK: reorder reads: {{.*}} scratch=0
; CHECK: reorder writes: {{.*}} scratch={{[1-9]}}
; CHECK: pack reads: {{.*}} scratch=0
; CHECK: pack writes: {{.*}} scratch={{[1-9]}}

; RUN: %execute %s --kernel=reads --block=4 'i32[4]' '{0, 10, ...}' | FileCheck %s --check-prefix=READS
; READS: out = {0, 30, 60, 90}
; A write to the segment would be a fault.
; RUN: %execute %s --kernel=writes --block=4 'i32[4]' '{0, 10, ...}' 3 | FileCheck %s --check-prefix=WRITES
; WRITES: out = {0, 1001, 60, 90}
