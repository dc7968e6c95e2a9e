; RUN: kabi-compile %s --chip=gfx942 --emit=llvm | FileCheck %s --check-prefix=KEPT
; RUN: kabi-compile %s --chip=gfx942 --emit=asm | FileCheck %s --check-prefix=FUSED
; RUN: grep -v '^!kabi' %s | kabi-compile - --chip=gfx942 --emit=llvm | FileCheck %s --check-prefix=OPTIMIZED
; RUN: grep -v '^!kabi' %s | kabi-compile - --chip=gfx942 --emit=asm | FileCheck %s --check-prefix=APART

; KEPT: %unused = fneg
; FUSED: v_fma
; OPTIMIZED-NOT: fneg
; APART: v_mul_f32

define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
  %unused = fneg float %x
  %product = fmul float %x, %x
  %sum = fadd float %product, %y
  store float %sum, ptr addrspace(1) %out
  ret void
}

!kabi.optimized = !{}
!kabi.fp_fusion = !{}
