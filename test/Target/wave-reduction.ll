; Stock LLVM 22 puts the loop of a reduction between a scalar comparison and its
; use, which then gets the loop's condition.
; DEFINE: %{run} = kabi-interpret %t k 0010000000000000 03000000 07000000
; RUN: llc -O3 -mcpu=gfx1100 -filetype=obj %s -o %t && %{run} | FileCheck %s --check-prefix=STOCK
; RUN: kabi-compile --chip=gfx1100 %s -o %t && %{run} | FileCheck %s
; STOCK: 0x1000: f0 00 00 00
; CHECK: 0x1000: e0 00 00 00

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a, i32 %b) local_unnamed_addr #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own_a = add i32 %lane, %a
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %own_a)
  %is_small = icmp ult i32 %first, 5
  %own_b = add i32 %lane, %b
  %largest = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %own_b, i32 0)
  %chosen = select i1 %is_small, i32 %b, i32 23
  %scaled = mul i32 %largest, 31
  %both = add i32 %scaled, %chosen
  store i32 %both, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
