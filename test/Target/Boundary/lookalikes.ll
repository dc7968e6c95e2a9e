; Invented syntax that resembles a label, a result or a statement that kabi reads
; still keeps all of each argument that it mentions.
; RUN: kabi-compile --rewrite-boundary %s --chip=gfx942 --abi=pack | grep -v '^;' \
; RUN:   | FileCheck %s --implicit-check-not=poison

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @like_a_label.packed
; CHECK:       %a = bitcast i32
define amdgpu_kernel void @like_a_label(i32 %a) {
start:
  choose
    %a: 1
  ret void
}

; CHECK-LABEL: @like_a_result.packed
; CHECK:       %a = bitcast i32
define amdgpu_kernel void @like_a_result(i32 %a, i32 %b) {
start:
  %same = test %a == %b
  ret void
}

; CHECK-LABEL: @assigned.packed
; CHECK:       %a = bitcast i32
; CHECK:       %a = trunc i64 %b to i32
define amdgpu_kernel void @assigned(i32 %a, i64 %b) {
start:
  %old = remember i32 %a
  %a = trunc i64 %b to i32
  ret void
}

; CHECK-LABEL: @two_results.packed
; CHECK:       %high, %low = trunc i64 %a to i32
define amdgpu_kernel void @two_results(i64 %a) {
start:
  %high, %low = trunc i64 %a to i32
  keep %high, %low
  ret void
}

; CHECK-LABEL: @prefixes.packed
; CHECK:       %x = trunc i64 %a to i32
; CHECK:       %y = trunc i64 %b to i32
define amdgpu_kernel void @prefixes(i64 %a, i64 %b) {
start:
  saturating
    %x = trunc i64 %a to i32
  %lost = checked %y = trunc i64 %b to i32
  %sum = add i32 %x, %y
  ret void
}

; CHECK-LABEL: @in_a_known_call.packed
; CHECK:       %a = bitcast i32
; CHECK:       %block = call plus(%a) ptr
define amdgpu_kernel void @in_a_known_call(i32 %a) {
start:
  %block = call plus(%a) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
  %sum = add i32 %count, 1
  ret void
}
