; Instruction metadata decides what the backend selects, so none may be lost.
; On gfx942 both updates are single instructions (global_atomic_max_f64,
; global_atomic_add_f32). Importing this file into MLIR 22 and exporting it again
; drops the amdgpu.* metadata, and both become compare-and-swap loops.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @extremes(ptr addrspace(1) %peak, ptr addrspace(1) %total, double %x, float %y) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr double, ptr addrspace(1) %peak, i32 %lane
  %t = getelementptr float, ptr addrspace(1) %total, i32 %lane
  %a = atomicrmw fmax ptr addrspace(1) %p, double %x monotonic, align 8, !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0
  %b = atomicrmw fadd ptr addrspace(1) %t, float %y monotonic, align 4, !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0
  ret void
}

!0 = !{}

; RUN: %figures %s | FileCheck %s
; CHECK-COUNT-3: extremes: {{.*}} swaps=0

; RUN: kabi-compile --chip=gfx942 --emit=asm %s --abi=preserve | FileCheck %s --check-prefix=ASM
; RUN: kabi-compile --chip=gfx942 --emit=asm %s --abi=reorder | FileCheck %s --check-prefix=ASM
; RUN: kabi-compile --chip=gfx942 --emit=asm %s --abi=pack | FileCheck %s --check-prefix=ASM
; ASM: global_atomic_max_f64
; ASM: global_atomic_add_f32

; RUN: %execute %s --grid=3 --block=2 'f64[]{1, 9}' 'f32[]{1, 2}' 4.5 0.5 | FileCheck %s --check-prefix=VALUE
; VALUE: peak = {4.5, 9}
; VALUE: total = {2.5, 3.5}
