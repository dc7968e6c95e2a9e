; Each exported name of a kernel can be launched, from LLVM IR and from MLIR.
; RUN: llvm-as %s -o %t.bc
; RUN: mlir-translate --import-llvm %s -o %t.mlir
; DEFINE: %{options} =
; DEFINE: %{suffix} =
; DEFINE: %{check} = kabi-compile %{options} --chip=gfx942 -o %t.hsaco && llvm-nm -Dj %t.hsaco | grep -v '^.kabi' \
; DEFINE:   | FileCheck %s -DS=%{suffix} --match-full-lines --implicit-check-not={{.}} \
; DEFINE:   && kabi-run %{options} --chip=gfx942 --kernel=bump --block=2 --check 'i32[]{1, 2}' 40 \
; DEFINE:   | FileCheck %s --check-prefix=VALUES
; REDEFINE: %{options} = %s
; RUN: %{check}
; REDEFINE: %{options} = %t.mlir --abi=reorder
; RUN: %{check}
; REDEFINE: %{suffix} = .packed
; REDEFINE: %{options} = %t.bc --abi=pack
; RUN: %{check}
; REDEFINE: %{options} = %t.mlir --abi=pack
; RUN: %{check}

; CHECK:      again[[S]]
; CHECK-NEXT: again[[S]].kd
; CHECK-NEXT: bump[[S]]
; CHECK-NEXT: bump[[S]].kd
; CHECK-NEXT: idle[[S]]
; CHECK-NEXT: idle[[S]].kd
; CHECK-NEXT: rest[[S]]
; CHECK-NEXT: rest[[S]].kd
; VALUES: {41, 42}

@bump = alias void (ptr, i32), ptr @unit.bump
@step = internal alias void (ptr, i32), ptr @bump
@again = alias void (ptr, i32), ptr @step
@rest = alias void (), ptr @idle

define private amdgpu_kernel void @unit.bump(ptr %data, i32 %by) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr %data, i32 %lane
  %v = load i32, ptr %at
  %w = add i32 %v, %by
  store i32 %w, ptr %at
  ret void
}

define amdgpu_kernel void @idle() {
  ret void
}
