; A trace follows a real kernel's path, and still refuses to guess at it.

; RUN: llc -O3 -mcpu=gfx942 -filetype=obj %s -o %t
; DEFINE: %{out} = 0010000000000000

target triple = "amdgcn-amd-amdhsa"

; Memory holds 3 throughout, so the loop runs three times.
; RUN: kabi-interpret --trace %t counted %{out} --patterns=0,0x300000003 | FileCheck %s --check-prefix=LOOP
; RUN: not kabi-interpret --trace %t counted %{out} 2>&1 | FileCheck %s --check-prefix=UNSET
; LOOP-COUNT-3: global_store_dword
; LOOP-NOT: global_store_dword
; LOOP: s_endpgm
; LOOP-NEXT: 0x1000:
; UNSET: a branch depends on address 0x1000, which is unset
define amdgpu_kernel void @counted(ptr addrspace(1) %out) #0 {
  %count = load i32, ptr addrspace(1) %out
  br label %loop
loop:
  %i = phi i32 [0, %0], [%next, %loop]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; RUN: kabi-interpret --trace %t stored %{out} | FileCheck %s --check-prefix=STORED
; RUN: not kabi-interpret %t stored %{out} 2>&1 | FileCheck %s --check-prefix=STRICT
; STORED: v_sin_f32
; STORED: 0x1000:
; STRICT: v_sin_f32{{.*}}: unknown instruction
define amdgpu_kernel void @stored(ptr addrspace(1) %out) #0 {
  %value = call i32 asm "v_sin_f32 $0, 1.0", "=v"()
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; RUN: not kabi-interpret --trace %t indexed %{out} 2>&1 | FileCheck %s --check-prefix=ADDRESS
; ADDRESS: an address depends on v_sin_f32, which is not modelled
define amdgpu_kernel void @indexed(ptr addrspace(1) %out) #0 {
  %index = call i32 asm "v_sin_f32 $0, 1.0", "=v"()
  %address = getelementptr i8, ptr addrspace(1) %out, i32 %index
  store i8 1, ptr addrspace(1) %address
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
