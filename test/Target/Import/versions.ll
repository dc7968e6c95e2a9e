; Offsets mean what the input's version says, whichever version is asked for.
; RUN: kabi-compile %s --chip=gfx942 --emit=kabi | FileCheck %s --check-prefix=V4
; RUN: kabi-compile %s --chip=gfx942 --emit=kabi --code-object-version=6 | FileCheck %s --check-prefix=V6
; RUN: mlir-translate --import-llvm %s | kabi-compile - --chip=gfx942 --emit=kabi | FileCheck %s --check-prefix=V4
; RUN: not kabi-compile %s --chip=gfx1250 -o %t 2>&1 | FileCheck %s --check-prefix=WAVE
; RUN: kabi-compile %s --chip=gfx1100 -o %t
; RUN: llvm-readelf --notes %t | FileCheck %s --check-prefix=KEPT

; V4: code_object_version = 4
; V4: size 64,
; V4: at 16 size 8 align 8 = global_offset_y
; V6: size 264,
; V6: at 56 size 8 align 8 = global_offset_y
; WAVE: error: 'k' was written for wave size 64 and uses llvm.amdgcn.ballot.i64, so it cannot be compiled for wave size 32
; KEPT: .wavefront_size: 64

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr %out) "target-cpu"="gfx942" "target-features"="+wavefrontsize64" {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %block, i64 8
  %v = load i64, ptr addrspace(4) %at
  %odd = trunc i64 %v to i1
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
  store i64 %mask, ptr %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
