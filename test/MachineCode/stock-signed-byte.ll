; Stock LLVM 22 extends a preloaded `signext` byte at offset 1 of a dword with a
; logical shift. The interpreter must show that, and the right value beside it.

; DEFINE: %{segment} = 0010000000000000 07 fb 0000
; DEFINE: %{chip} =
; DEFINE: %{check} = llc -O3 -mcpu=%{chip} -filetype=obj %s -o %t.o && \
; DEFINE:   ld.lld -shared %t.o -o %t && \
; DEFINE:   kabi-interpret %t attribute %{segment} --entry=start > %t.out && \
; DEFINE:   kabi-interpret %t attribute %{segment} --entry=preloaded >> %t.out && \
; DEFINE:   kabi-interpret %t plain %{segment} --entry=start >> %t.out && \
; DEFINE:   kabi-interpret %t plain %{segment} --entry=preloaded >> %t.out && \
; DEFINE:   FileCheck --match-full-lines %s < %t.out

; REDEFINE: %{chip} = gfx90a
; RUN: %{check}
; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; REDEFINE: %{chip} = gfx1100
; RUN: %{check}
; REDEFINE: %{chip} = gfx1250
; RUN: %{check}

target triple = "amdgcn-amd-amdhsa"

; CHECK-COUNT-2: 0x1000: fb ff ff 00
define amdgpu_kernel void @attribute(ptr addrspace(1) inreg %out, i8 inreg %first, i8 inreg signext %second) #0 {
  %value = sext i8 %second to i32
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-COUNT-2: 0x1000: fb ff ff ff
define amdgpu_kernel void @plain(ptr addrspace(1) inreg %out, i8 inreg %first, i8 inreg %second) #0 {
  %value = sext i8 %second to i32
  store i32 %value, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" }
