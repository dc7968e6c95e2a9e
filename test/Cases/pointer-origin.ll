; Address-space promotion follows where a pointer came from.
; @from_host: view.data was written by the host, so it is global, also when
; the struct is a first-class value. data = [5, 6], 2 lanes => [10, 12], with
; no flat access.
; @via_table: rows[0] is read after a store through the same argument, which
; hits another slot. rows[0] -> 7 => *out = 7. A flat load is always right;
; a global one assumes that the table holds only global addresses.
; @from_device: the kernel parks an LDS address in the table and reads it
; back. With put=get=0 => *out = 99; this load must stay flat.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global i32 poison, align 4

define amdgpu_kernel void @from_host({ i64, ptr } %view) {
  %data = extractvalue { i64, ptr } %view, 1
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr %data, i32 %lane
  %v = load i32, ptr %at, align 4
  %twice = shl i32 %v, 1
  store i32 %twice, ptr %at, align 4
  ret void
}

define amdgpu_kernel void @via_table(ptr %rows, ptr addrspace(1) %out, i32 range(i32 1, 8) %other) {
  %spare = getelementptr ptr, ptr %rows, i32 %other
  store ptr null, ptr %spare, align 8
  %row = load ptr, ptr %rows, align 8
  %v = load i32, ptr %row, align 4
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @from_device(ptr %rows, ptr addrspace(1) %out, i32 %put, i32 %get) {
  store i32 99, ptr addrspace(3) @tile
  %p = getelementptr ptr, ptr %rows, i32 %put
  store ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %p, align 8
  %g = getelementptr ptr, ptr %rows, i32 %get
  %row = load ptr, ptr %g, align 8
  %v = load i32, ptr %row, align 4
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; RUN: %figures %s | FileCheck %s
; CHECK: preserve from_host: {{.*}} flat=0
; CHECK: preserve via_table: {{.*}} flat=0
; CHECK: preserve from_device: {{.*}} flat=1
; CHECK: reorder from_host: {{.*}} flat=0
; CHECK: reorder via_table: {{.*}} flat=0
; CHECK: reorder from_device: {{.*}} flat=1
; CHECK: pack from_host: {{.*}} flat=0
; CHECK: pack via_table: {{.*}} flat=0
; CHECK: pack from_device: {{.*}} flat=1

; RUN: %execute %s --kernel=from_host --block=2 '{0, i32[]{5, 6} }' | FileCheck %s --check-prefix=HOST
; HOST: view.1 = {10, 12}
; RUN: %execute %s --kernel=via_table 'ptr[8]{i32[]{7} }' 'i32[1]' 3 | FileCheck %s --check-prefix=TABLE
; TABLE: out = {7}
; RUN: kabi-run --chip=gfx942 %s --kernel=from_device --abi=pack 'ptr[]{i32[]{7}, null}' 'i32[1]' put=1 get=0 | FileCheck %s --check-prefix=TABLE
; RUN: %execute %s --kernel=from_device 'ptr[1]' 'i32[1]' put=0 get=0 | FileCheck %s --check-prefix=DEVICE
; DEVICE: out = {99}
