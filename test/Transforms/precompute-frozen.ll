; A size of the group is small although it is frozen, so these numerators have no sign.
; RUN: kabi-compile %s --chip=gfx942 --abi=precompute --emit=llvm | FileCheck %s
; CHECK: call i32 @llvm.amdgcn.workgroup.id.x()
; CHECK: icmp uge
; CHECK-NOT: ashr
; CHECK: ret void
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @frozen(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %block, i64 12
  %loaded = load i16, ptr addrspace(4) %field
  %frozen = freeze i16 %loaded
  %size = zext i16 %frozen to i32
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, %size
  %index = add i32 %first, %lane
  %row = sdiv i32 %index, %a
  %plane = sdiv i32 %row, %b
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %plane, ptr addrspace(1) %at
  ret void
}
