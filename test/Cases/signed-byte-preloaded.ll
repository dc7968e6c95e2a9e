; A signed byte that does not start a dword keeps its sign when preloaded.
; Layout: out@0, mode@8, bias@9; 10 bytes, segment 12.
; mode=2, bias=-3 (0xFD) => *out = -3 (0xFFFFFFFD), not 0x00FFFFFD.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @signed_byte(ptr addrspace(1) inreg %out, i8 inreg %mode, i8 inreg signext %bias) {
  %wide = sext i8 %bias to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}

; RUN: %figures %s | FileCheck %s
; CHECK: preserve signed_byte: segment=12 preloaded=3 loads=0 {{.*}} args=(0+8 8+1 9+1)
; CHECK: reorder signed_byte: segment=12 preloaded=3 loads=0 {{.*}} args=(0+8 9+1 8+1)
; CHECK: pack signed_byte: segment=12 preloaded=3 loads=0 {{.*}} args=(0+8=arg0@0 8+1=arg2@0)

; RUN: %execute %s out='i32[1]' mode=2 bias=-3 | FileCheck %s --check-prefix=VALUE
; VALUE: out = {-3}

; The stock fault is in the backend, so the machine code is run too.
; RUN: kabi-compile --chip=gfx942 %s -o %t
; RUN: kabi-interpret %t signed_byte 0010000000000000 02 fd aaaa --entry=start | FileCheck %s --check-prefix=BYTES
; RUN: kabi-interpret %t signed_byte 0010000000000000 02 fd aaaa --entry=preloaded | FileCheck %s --check-prefix=BYTES
; BYTES: 0x1000: fd ff ff ff
