; Under the guard, the loop is entered only at its second block, with a value of any size.
; RUN: kabi-compile %s --chip=gfx942 --abi=precompute --remarks -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: kabi-run %s --chip=gfx942 --abi=precompute --check 'i64[]{0, -1099511627776}' 3 4 5 | FileCheck %s
; REMARK: takes its fast path only if or(a, b, c)
; CHECK: out = {-274877906944, -1099511627776}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @two_entries(ptr addrspace(1) %out, i64 %a, i64 %b, i64 %c) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %row = sdiv i64 %lane, %a
  %plane = sdiv i64 %row, %b
  %start = sdiv i64 %plane, %c
  %is_negative = icmp slt i64 %start, 0
  br i1 %is_negative, label %first, label %second
first:
  %value = phi i64 [ %start, %entry ], [ %loaded, %second ]
  %quotient = sdiv i64 %value, %b
  store volatile i64 %quotient, ptr addrspace(1) %out
  %again = icmp eq i64 %quotient, 77
  br i1 %again, label %second, label %end
second:
  %in = getelementptr i64, ptr addrspace(1) %out, i64 1
  %loaded = load volatile i64, ptr addrspace(1) %in
  br label %first
end:
  ret void
}
