; The size of the grid is loaded once. The division by it stays in the loop all
; the same, where the optimiser left it, and holds no registers outside.
; RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=llvm | FileCheck %s
; CHECK: {{^}}outer:
; CHECK-NOT: load
; CHECK: [[COUNT:%.*]] = call i32 @llvm.amdgcn.readfirstlane.i32
; CHECK-NEXT: %wide = zext i32 [[COUNT]] to i64

; RUN: kabi-run %s --chip=gfx942 --abi=pack --check --grid=1,3 'i64[2]' 7 2 | FileCheck %s --check-prefix=VALUE
; VALUE: {1, 2}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %length, i64 %rows) local_unnamed_addr {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %block, i64 4
  br label %outer
outer:
  %row = phi i64 [ 0, %0 ], [ %nextRow, %latch ]
  %count = load i32, ptr addrspace(4) %field
  %wide = zext i32 %count to i64
  %steps = udiv i64 %length, %wide
  %entry = getelementptr i64, ptr addrspace(1) %out, i64 %row
  br label %inner
inner:
  %step = phi i64 [ 0, %outer ], [ %nextStep, %inner ]
  %value = add i64 %step, %row
  store volatile i64 %value, ptr addrspace(1) %entry
  %nextStep = add i64 %step, 1
  %more = icmp ult i64 %nextStep, %steps
  br i1 %more, label %inner, label %latch
latch:
  %nextRow = add i64 %row, 1
  %moreRows = icmp ult i64 %nextRow, %rows
  br i1 %moreRows, label %outer, label %done
done:
  ret void
}
