; Without flat scratch, stock LLVM 22 passes this argument where the callee does
; not look.
; DEFINE: %{run} = kabi-interpret %t k 0010000000000000 05000000
; RUN: llc -O3 -mcpu=gfx90a -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t
; RUN: %{run} | not FileCheck %s
; RUN: kabi-compile --chip=gfx90a %s -o %t && %{run} | FileCheck %s
; RUN: kabi-compile --chip=gfx1030 %s -o %t && %{run} | FileCheck %s
; RUN: kabi-compile --chip=gfx942 %s -o %t && %{run} | FileCheck %s
; CHECK: 0x1000: 06 00 00 00

target triple = "amdgcn-amd-amdhsa"

define internal i32 @increment(i32 inreg %value) noinline {
  %next = add i32 %value, 1
  ret i32 %next
}

; Its branches become divergent, and LLVM must know so when it joins the exits.
define i32 @exits(i32 inreg %value) noinline {
  %low = and i32 %value, 1
  %is_even = icmp eq i32 %low, 0
  br i1 %is_even, label %even, label %spin
even:
  %product = mul i32 %value, 4091
  %bit = and i32 %product, 8192
  %returns = icmp eq i32 %bit, 0
  br i1 %returns, label %return, label %spin
return:
  ret i32 0
spin:
  br label %spin
}

define amdgpu_kernel void @leaves(i32 %value) {
  %result = call i32 @exits(i32 inreg %value)
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %value) "amdgpu-no-implicitarg-ptr" {
  %next = call i32 @increment(i32 inreg %value)
  store i32 %next, ptr addrspace(1) %out
  ret void
}
