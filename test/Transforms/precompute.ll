; RUN: kabi-compile %s --chip=gfx942 --abi=precompute --remarks -o %t 2> %t.remarks
; RUN: kabi-inspect %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
; RUN: llvm-objdump -d %t | FileCheck %s --check-prefix=CODE --implicit-check-not=v_rcp
target triple = "amdgcn-amd-amdhsa"

; A product takes the place of its factors.
; CHECK-LABEL: {{^}}product
; CHECK: kernarg bytes 12,
; CHECK: = {{.*}}udiv(mul({{[ab], [ab]}}), {{.*}}c
; REMARK: Function=product | Reason="there is no fast path: no index arithmetic would be cheaper in 32 bits"
define amdgpu_kernel void @product(ptr addrspace(1) %out, i32 %a, i32 %b, i32 %c) {
  %ab = mul i32 %a, %b
  %value = udiv i32 %ab, %c
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; One instruction is not worth a dword.
; CHECK-LABEL: {{^}}cheap
; CHECK: kernarg bytes 12,
; CHECK-NOT: step
define amdgpu_kernel void @cheap(ptr addrspace(1) %out, i32 %a) {
  %next = add i32 %a, 1
  store volatile i32 %a, ptr addrspace(1) %out
  store volatile i32 %next, ptr addrspace(1) %out
  ret void
}

; The host computes for a branch that is not taken too, and must not trap there.
; CHECK-LABEL: {{^}}skipped
; CHECK: sdiv(
; RUN: kabi-run %s --chip=gfx942 --abi=precompute --check --kernel=skipped 'i32[]{5}' 7 0 | FileCheck %s --check-prefix=SKIPPED
; SKIPPED: out = {5}
define amdgpu_kernel void @skipped(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %is_positive = icmp sgt i32 %b, 0
  br i1 %is_positive, label %divide, label %end
divide:
  %value = sdiv i32 %a, %b
  store i32 %value, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; With a stride of 1, four loads are one.
; CHECK-LABEL: {{^}}gather
; CHECK: = guard({{.*}}eq(stride, 1)
; CODE-LABEL: <gather.precomputed>:
; CODE: global_load_dwordx4
; DEFINE: %{gather} = kabi-run %s --chip=gfx942 --abi=precompute --check --kernel=gather --block=2 'i32[2]' 'i32[16]{0, 1, ...}'
; RUN: %{gather} 1 | FileCheck %s --check-prefix=UNIT
; RUN: %{gather} 2 | FileCheck %s --check-prefix=STRIDED
; RUN: %{gather} 0 | FileCheck %s --check-prefix=ZERO
; UNIT: out = {6, 22}
; STRIDED: out = {12, 44}
; ZERO: out = {0, 0}
define amdgpu_kernel void @gather(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i64 %stride) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %i0 = shl i64 %lane, 2
  %i1 = add i64 %i0, 1
  %i2 = add i64 %i0, 2
  %i3 = add i64 %i0, 3
  %o0 = mul i64 %i0, %stride
  %o1 = mul i64 %i1, %stride
  %o2 = mul i64 %i2, %stride
  %o3 = mul i64 %i3, %stride
  %p0 = getelementptr i32, ptr addrspace(1) %in, i64 %o0
  %p1 = getelementptr i32, ptr addrspace(1) %in, i64 %o1
  %p2 = getelementptr i32, ptr addrspace(1) %in, i64 %o2
  %p3 = getelementptr i32, ptr addrspace(1) %in, i64 %o3
  %v0 = load i32, ptr addrspace(1) %p0
  %v1 = load i32, ptr addrspace(1) %p1
  %v2 = load i32, ptr addrspace(1) %p2
  %v3 = load i32, ptr addrspace(1) %p3
  %s1 = add i32 %v0, %v1
  %s2 = add i32 %s1, %v2
  %sum = add i32 %s2, %v3
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; A division still becomes a product.
; CHECK-LABEL: {{^}}small
; CHECK: = reciprocal(b,
; REMARK: Function=small | Reason="there is no fast path: the kernel is optimised for size"
define amdgpu_kernel void @small(ptr addrspace(1) %out, i64 %b) optsize {
  %a = load volatile i64, ptr addrspace(1) %out
  %value = udiv i64 %a, %b
  store i64 %value, ptr addrspace(1) %out
  ret void
}

; The runtime replaces an LDS pointer, so that is an entry of its own.
; RUN: llvm-readelf --notes %t | FileCheck %s --check-prefix=ENTRIES
; ENTRIES: .value_kind: dynamic_shared_pointer
; ENTRIES-NOT: .name:{{.*}}precomputed
; ENTRIES: .name: shared.precomputed
define amdgpu_kernel void @shared(ptr addrspace(3) %lds, i32 %a, i32 %b) {
  %value = udiv i32 %a, %b
  store volatile i32 %value, ptr addrspace(3) %lds
  ret void
}

; Three divisions take their multipliers, and one dword for their shifts.
; CHECK-LABEL: {{^}}shifts
; CHECK: kernarg bytes 24,
; RUN: kabi-run %s --chip=gfx942 --abi=precompute --check --kernel=shifts -- 'i32[]{-1, 0, 0}' 1 1000 -1 | FileCheck %s --check-prefix=SHIFTS
; SHIFTS: out = {-1, 4294967, 1}
define amdgpu_kernel void @shifts(ptr addrspace(1) %out, i32 %a, i32 %b, i32 %c) {
  %n = load i32, ptr addrspace(1) %out
  %x = udiv i32 %n, %a
  %y = udiv i32 %n, %b
  %z = udiv i32 %n, %c
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  %third = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %x, ptr addrspace(1) %out
  store i32 %y, ptr addrspace(1) %second
  store i32 %z, ptr addrspace(1) %third
  ret void
}
