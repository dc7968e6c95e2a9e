; Vectors are loaded into aligned registers, so none is copied from one SGPR to
; another. Ten of them do not crowd a loop.
; RUN: kabi-compile %s --chip=gfx1100 --abi=pack --emit=asm | FileCheck %s --check-prefix=PACK
; RUN: kabi-compile %s --chip=gfx942 --emit=llvm | FileCheck %s --check-prefix=PRESERVE
; PACK-NOT: s_mov_b32 s{{[0-9]+}}, s
; PACK: s_endpgm

; The window ends at byte 56, in the middle of a vector.
; PRESERVE: getelementptr {{.*}}, i32 48
; PRESERVE-NEXT: load <16 x i32>
; PRESERVE: getelementptr {{.*}}, i32 112
; PRESERVE-NEXT: load <16 x i32>

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %count,
    <4 x float> %v0, <4 x float> %v1, <4 x float> %v2, <4 x float> %v3, <4 x float> %v4,
    <4 x float> %v5, <4 x float> %v6, <4 x float> %v7, <4 x float> %v8, <4 x float> %v9) local_unnamed_addr {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile <4 x float> %v0, ptr addrspace(1) %out
  store volatile <4 x float> %v1, ptr addrspace(1) %out
  store volatile <4 x float> %v2, ptr addrspace(1) %out
  store volatile <4 x float> %v3, ptr addrspace(1) %out
  store volatile <4 x float> %v4, ptr addrspace(1) %out
  store volatile <4 x float> %v5, ptr addrspace(1) %out
  store volatile <4 x float> %v6, ptr addrspace(1) %out
  store volatile <4 x float> %v7, ptr addrspace(1) %out
  store volatile <4 x float> %v8, ptr addrspace(1) %out
  store volatile <4 x float> %v9, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
