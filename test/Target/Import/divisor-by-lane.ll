; A size of the grid that each lane chooses for itself is not uniform.
; RUN: kabi-run %s --chip=gfx942 --check --grid=1,2,3 --block=3 'i64[3]' 6 | FileCheck %s
; CHECK: {5, 2, 1}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %length) local_unnamed_addr {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %field = getelementptr i32, ptr addrspace(4) %block, i32 %lane
  %entry = getelementptr i64, ptr addrspace(1) %out, i32 %lane
  br label %outer
outer:
  %row = phi i64 [ 0, %0 ], [ %nextRow, %latch ]
  %count = load i32, ptr addrspace(4) %field
  %wide = zext i32 %count to i64
  %steps = udiv i64 %length, %wide
  br label %inner
inner:
  %step = phi i64 [ 0, %outer ], [ %nextStep, %inner ]
  store volatile i64 %step, ptr addrspace(1) %entry
  %nextStep = add i64 %step, 1
  %more = icmp ult i64 %nextStep, %steps
  br i1 %more, label %inner, label %latch
latch:
  %nextRow = add i64 %row, 1
  %moreRows = icmp ult i64 %nextRow, %length
  br i1 %moreRows, label %outer, label %done
done:
  ret void
}
