; RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=kabi | FileCheck %s
; RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=llvm | FileCheck %s --check-prefix=LLVM
; RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=llvm --keep-flat | FileCheck %s --check-prefix=FLAT
; RUN: kabi-compile %s --chip=gfx942 --abi=pack -o %t

target triple = "amdgcn-amd-amdhsa"
%S = type { i32, [100 x i32], [8 x i32], i64 }

; CHECK-LABEL: kabi.kernel @chosen_field(
; CHECK-NEXT: size 4 align 4 = arg 0[0] preloaded
; CHECK-NEXT: size 4 align 4 = arg 0[404] preloaded
define amdgpu_kernel void @chosen_field(ptr addrspace(4) byref(%S) %s, ptr %out, i1 %which) {
  %other = getelementptr %S, ptr addrspace(4) %s, i32 0, i32 2
  %at = select i1 %which, ptr addrspace(4) %s, ptr addrspace(4) %other
  %v = load i32, ptr addrspace(4) %at
  store i32 %v, ptr %out
  ret void
}

; The guard bounds the index.
; CHECK-LABEL: kabi.kernel @guarded_index(
; CHECK-NEXT: size 36 align 8 = arg 0[400]
define amdgpu_kernel void @guarded_index(ptr addrspace(4) byref(%S) %s, ptr %out, i32 %i) {
  %inside = icmp ult i32 %i, 8
  br i1 %inside, label %read, label %end
read:
  %at = getelementptr inbounds %S, ptr addrspace(4) %s, i32 0, i32 2, i32 %i
  %v = load i32, ptr addrspace(4) %at
  store i32 %v, ptr %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: kabi.kernel @low_half(
; CHECK: size 4 align 4 = arg 1[0] preloaded
define amdgpu_kernel void @low_half(ptr %out, i64 %n, i64 %step) "kabi-max-preload"="6" {
  %sum = add nsw i64 %n, %step
  %low = trunc i64 %sum to i32
  store i32 %low, ptr %out
  ret void
}

; A claim that is false does not make the kernel read past its segment.
; CHECK-LABEL: kabi.kernel @callee_reads_hidden(
; CHECK-SAME: size 12, align 8, preload 2, block 8
; CHECK: at 8 size 2 align 2 = remainder_y
; LLVM: define internal {{.*}} @remainder(
; LLVM-NEXT: %[[BLOCK:.*]] = {{.*}} @llvm.amdgcn.implicitarg.ptr()
; LLVM: %[[FIELD:.*]] = getelementptr i8, ptr addrspace(4) %[[BLOCK]], i64 0
; LLVM: load i16, ptr addrspace(4) %[[FIELD]], align 8
define i16 @remainder() noinline {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %block, i64 20
  %v = load i16, ptr addrspace(4) %at
  ret i16 %v
}
define amdgpu_kernel void @callee_reads_hidden(ptr %out) "amdgpu-no-implicitarg-ptr" {
  %v = call i16 @remainder()
  store i16 %v, ptr %out
  ret void
}

; LLVM-LABEL: @two_deep.packed.lowered(
; LLVM: store i32 1, ptr addrspace(1)
; LLVM: store i32 2, ptr %
; FLAT-LABEL: @two_deep.packed.lowered(
; FLAT: store i32 1, ptr %
define amdgpu_kernel void @two_deep(ptr %table, ptr "kabi-keep-flat" %other, i64 %i) {
  %slot = getelementptr ptr, ptr %table, i64 %i
  %row = load ptr, ptr %slot
  %cell = load ptr, ptr %row
  %kept = load ptr, ptr %other
  store i32 1, ptr %cell
  store i32 2, ptr %kept
  ret void
}
