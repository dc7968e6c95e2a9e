; The bits that a store demands of an argument are all of them.

; RUN: kabi-run --chip=gfx942 --abi=pack --check %s 'i64[1]' 0x1122334455667788 | FileCheck %s
; CHECK: out = {1234605616436508552}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @keep(ptr addrspace(1) %out, i64 %value) {
  store i64 %value, ptr addrspace(1) %out
  ret void
}
