; Preloading leaves a kernel enough of the registers that it allows itself.
; RUN: kabi-compile %s --chip=gfx942 --emit=asm | FileCheck %s
; CHECK: .amdhsa_user_sgpr_kernarg_preload_length 0
; CHECK: .amdhsa_user_sgpr_kernarg_preload_length 4

define amdgpu_kernel void @tight(ptr addrspace(1) %out, [40 x i8] %unused, i32 %a, [4 x i8] %gap, i32 %b) "amdgpu-num-sgpr"="16" {
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @roomier(ptr addrspace(1) %out, i64 %a, i64 %b) "amdgpu-num-sgpr"="24" {
  %product = mul i64 %a, %b
  store i64 %product, ptr addrspace(1) %out
  ret void
}
