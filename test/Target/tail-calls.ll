; Stock LLVM 22 jumps to the callee while the lanes of the other exit wait.
; RUN: llc -O3 -mcpu=gfx942 %s -o - | FileCheck %s --check-prefix=STOCK
; RUN: kabi-compile --chip=gfx942 --emit=asm %s -o - | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

define internal i32 @leaf(i32 %value) noinline {
  %result = mul i32 %value, %value
  ret i32 %result
}

; STOCK-LABEL: {{^}}some_lanes:
; STOCK-NOT: s_swappc
; STOCK: .Lfunc_end
; CHECK-LABEL: {{^}}some_lanes:
; CHECK: s_swappc
; CHECK: .Lfunc_end
define internal i32 @some_lanes(i32 %value) noinline {
  %calls = trunc i32 %value to i1
  br i1 %calls, label %call, label %return
call:
  %result = musttail call i32 @leaf(i32 %value)
  ret i32 %result
return:
  ret i32 100
}

; CHECK-LABEL: {{^}}all_lanes:
; CHECK-NOT: s_swappc
; CHECK: .Lfunc_end
define internal i32 @all_lanes(i32 %value) noinline {
  %next = add i32 %value, 1
  %result = musttail call i32 @leaf(i32 %next)
  ret i32 %result
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @some_lanes(i32 %lane)
  %second = call i32 @all_lanes(i32 %first)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %second, ptr addrspace(1) %at
  ret void
}
