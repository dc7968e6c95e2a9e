; Only what is read counts towards a shortage: neither the pointer to a struct,
; nor the unused lanes of a vector. Each kernel reads 68 dwords or fewer.
; RUN: kabi-compile %s --chip=gfx942 --abi=precompute --remarks --emit=llvm 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not="registers are short" --implicit-check-not=udiv
; CHECK: define {{.*}} @struct
; CHECK: define {{.*}} @lane
; CHECK: define {{.*}} @scalable

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @struct(ptr addrspace(1) %out, i32 %divisor, ptr addrspace(4) byref([65 x i32]) %passed) local_unnamed_addr {
  %all = load <65 x i32>, ptr addrspace(4) %passed, align 4
  store volatile <65 x i32> %all, ptr addrspace(1) %out, align 4
  %rest = load volatile i32, ptr addrspace(1) %out
  %quotient = udiv i32 %rest, %divisor
  store volatile i32 %quotient, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @lane(ptr addrspace(1) %out, i32 %divisor, <128 x i32> %passed) local_unnamed_addr {
  %one = extractelement <128 x i32> %passed, i32 5
  store volatile i32 %one, ptr addrspace(1) %out
  %rest = load volatile i32, ptr addrspace(1) %out
  %quotient = udiv i32 %rest, %divisor
  store volatile i32 %quotient, ptr addrspace(1) %out
  ret void
}

; No chip has these, but that is for the backend to say, at the kernel's line.
define amdgpu_kernel void @scalable(ptr addrspace(1) %out) local_unnamed_addr {
entry:
  br label %loop
loop:
  %last = phi <vscale x 4 x i32> [ poison, %entry ], [ %next, %loop ]
  %next = load volatile <vscale x 4 x i32>, ptr addrspace(1) %out
  store volatile <vscale x 4 x i32> %last, ptr addrspace(1) %out
  store volatile <vscale x 4 x i32> zeroinitializer, ptr addrspace(1) %out
  br label %loop
}
