; RUN: llc -O3 -mcpu=gfx942 -filetype=obj %s -o %t
; DEFINE: %{out} = 0010000000000000

target triple = "amdgcn-amd-amdhsa"

; RUN: kabi-interpret %t indexed %{out} 03000000 2a000000 | FileCheck %s --check-prefix=INSIDE
; RUN: not kabi-interpret %t indexed %{out} 04000000 2a000000 2>&1 | FileCheck %s --check-prefix=OUTSIDE
; RUN: not kabi-interpret %t indexed %{out} 2>&1 | FileCheck %s --check-prefix=SHORT
; INSIDE: 0x1000: 2a 00 00 00
; OUTSIDE: indexed+{{[0-9]+}}: global_store_dword {{.*}}: a stored value depends on byte 16 of a segment of 16 bytes
; SHORT: the segment has 16 bytes, but 8 were given
define amdgpu_kernel void @indexed(ptr addrspace(1) %out, i32 %index, i32 %last) #0 {
  %segment = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  %address = getelementptr i32, ptr addrspace(4) %segment, i32 %index
  %value = load i32, ptr addrspace(4) %address
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; RUN: not kabi-interpret %t unset %{out} 2>&1 | FileCheck %s --check-prefix=UNSET
; UNSET: a stored value depends on s40, which is unset
define amdgpu_kernel void @unset(ptr addrspace(1) %out) #0 {
  %value = call i32 asm "s_and_b32 $0, s40, 0x100", "=s,~{scc}"()
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; Junk that is dropped before the store does no harm.
; RUN: kabi-interpret %t dropped %{out} | FileCheck %s --check-prefix=DROPPED
; DROPPED: 0x1000: 00{{$}}
define amdgpu_kernel void @dropped(ptr addrspace(1) %out) #0 {
  %value = call i32 asm "s_and_b32 $0, s40, 0x100", "=s,~{scc}"()
  %byte = trunc i32 %value to i8
  store i8 %byte, ptr addrspace(1) %out
  ret void
}

; RUN: not kabi-interpret %t unknown %{out} 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: v_sqrt_f32{{.*}}: unknown instruction
define amdgpu_kernel void @unknown(ptr addrspace(1) %out) #0 {
  call void asm sideeffect "v_sqrt_f32 v1, v0", "~{v1}"()
  ret void
}

; RUN: not kabi-interpret %t endless %{out} 2>&1 | FileCheck %s --check-prefix=ENDLESS
; ENDLESS: endless: still running after
define amdgpu_kernel void @endless(ptr addrspace(1) %out) #0 {
  br label %loop
loop:
  br label %loop
}

; With the prologue's load of the argument removed, only firmware provides it.
; RUN: llc -O3 -mcpu=gfx942 %s -o - | sed '/^preloaded:/,/s_branch/{/s_load/d}' | \
; RUN:   llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o %t.broken
; RUN: kabi-interpret %t preloaded %{out} --entry=start | FileCheck %s --check-prefix=LOADED
; RUN: kabi-interpret %t.broken preloaded %{out} --entry=preloaded | FileCheck %s --check-prefix=LOADED
; RUN: not kabi-interpret %t.broken preloaded %{out} --entry=start 2>&1 | FileCheck %s --check-prefix=POISONED
; LOADED: 0x1000: 05
; POISONED: an address depends on s[{{.*}}], which is unset
define amdgpu_kernel void @preloaded(ptr addrspace(1) inreg %out) #0 {
  store i8 5, ptr addrspace(1) %out
  ret void
}

; RUN: kabi-interpret %t branches %{out} --work-item-id=2 | FileCheck %s --check-prefix=TAKEN
; RUN: kabi-interpret %t branches %{out} --work-item-id=1 | count 0
; TAKEN: 0x1000: 09
define amdgpu_kernel void @branches(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %chosen = icmp eq i32 %id, 2
  br i1 %chosen, label %store, label %end
store:
  store i8 9, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
