; In each kernel the second index wraps to a negative one, but stock LLVM 22
; steps to it from the first. The kernels count as optimised, and so reach the
; backend as they are written.
; RUN: llc -O3 -mcpu=gfx942 -filetype=obj %s -o %t.stock
; RUN: kabi-compile --chip=gfx942 %s -o %t.kabi
; DEFINE: %{values} = 0000000001000000 ffffff7f 02000000 00000000
; DEFINE: %{kernel} =
; DEFINE: %{check} = \
; DEFINE:   kabi-interpret %t.stock %{kernel} %{values} | FileCheck %s --check-prefix=STEPPED && \
; DEFINE:   kabi-interpret %t.kabi %{kernel} %{values} | FileCheck %s --check-prefix=WRAPPED
; STEPPED: 0x300000004: 02
; WRAPPED: 0xffffffff00000004: 02

target triple = "amdgcn-amd-amdhsa"

; REDEFINE: %{kernel} = whole
; RUN: %{check}
define amdgpu_kernel void @whole(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
  %wide_a = sext i32 %first to i64
  %at_a = getelementptr i32, ptr addrspace(1) %out, i64 %wide_a
  store i32 1, ptr addrspace(1) %at_a
  %b = add i32 %first, %step
  %wide_b = sext i32 %b to i64
  %at_b = getelementptr i32, ptr addrspace(1) %out, i64 %wide_b
  store i32 2, ptr addrspace(1) %at_b
  ret void
}

; REDEFINE: %{kernel} = under_exact_sum
; RUN: %{check}
define amdgpu_kernel void @under_exact_sum(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
  %a = add nsw i32 %first, %zero
  %wide_a = sext i32 %a to i64
  %at_a = getelementptr i32, ptr addrspace(1) %out, i64 %wide_a
  store i32 1, ptr addrspace(1) %at_a
  %sum = add i32 %first, %step
  %b = add nsw i32 %sum, %zero
  %wide_b = sext i32 %b to i64
  %at_b = getelementptr i32, ptr addrspace(1) %out, i64 %wide_b
  store i32 2, ptr addrspace(1) %at_b
  ret void
}

; REDEFINE: %{kernel} = not_extended
; RUN: %{check}
define amdgpu_kernel void @not_extended(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
  %at_a = getelementptr i32, ptr addrspace(1) %out, i32 %first
  store i32 1, ptr addrspace(1) %at_a
  %b = add i32 %first, %step
  %at_b = getelementptr i32, ptr addrspace(1) %out, i32 %b
  store i32 2, ptr addrspace(1) %at_b
  ret void
}

; REDEFINE: %{kernel} = under_wide_constant
; RUN: %{check}
define amdgpu_kernel void @under_wide_constant(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
  %base = getelementptr i8, ptr addrspace(1) %out, i64 -4
  %wide_a = sext i32 %first to i64
  %next_a = add nsw i64 %wide_a, 1
  %at_a = getelementptr i32, ptr addrspace(1) %base, i64 %next_a
  store i32 1, ptr addrspace(1) %at_a
  %b = add i32 %first, %step
  %wide_b = sext i32 %b to i64
  %next_b = add nsw i64 %wide_b, 1
  %at_b = getelementptr i32, ptr addrspace(1) %base, i64 %next_b
  store i32 2, ptr addrspace(1) %at_b
  ret void
}

; REDEFINE: %{kernel} = truncated
; RUN: %{check}
define amdgpu_kernel void @truncated(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
  %wide_a = sext i32 %first to i64
  %at_a = getelementptr i32, ptr addrspace(1) %out, i64 %wide_a
  store i32 1, ptr addrspace(1) %at_a
  %wide_step = sext i32 %step to i64
  %sum = add nsw i64 %wide_a, %wide_step
  %b = trunc i64 %sum to i32
  %wide_b = sext i32 %b to i64
  %at_b = getelementptr i32, ptr addrspace(1) %out, i64 %wide_b
  store i32 2, ptr addrspace(1) %at_b
  ret void
}

; REDEFINE: %{kernel} = counted
; RUN: %{check}
define amdgpu_kernel void @counted(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
entry:
  %a0 = sub nsw i32 %first, %step
  br label %loop
loop:
  %a = phi i32 [ %a0, %entry ], [ %next_a, %loop ]
  %b = phi i32 [ %first, %entry ], [ %next_b, %loop ]
  %value = phi i32 [ 1, %entry ], [ 2, %loop ]
  %wide_a = sext i32 %a to i64
  %at_a = getelementptr i32, ptr addrspace(1) %out, i64 %wide_a
  store i32 1, ptr addrspace(1) %at_a
  %wide_b = sext i32 %b to i64
  %at_b = getelementptr i32, ptr addrspace(1) %out, i64 %wide_b
  store i32 %value, ptr addrspace(1) %at_b
  %next_a = add i32 %a, %step
  %next_b = add i32 %b, %step
  %more = icmp ne i32 %a, %first
  br i1 %more, label %loop, label %done
done:
  ret void
}

; REDEFINE: %{kernel} = with_overflow
; RUN: %{check}
define amdgpu_kernel void @with_overflow(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
  %wide_a = sext i32 %first to i64
  %at_a = getelementptr i32, ptr addrspace(1) %out, i64 %wide_a
  store i32 1, ptr addrspace(1) %at_a
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %first, i32 %step)
  %b = extractvalue { i32, i1 } %pair, 0
  %wide_b = sext i32 %b to i64
  %at_b = getelementptr i32, ptr addrspace(1) %out, i64 %wide_b
  store i32 2, ptr addrspace(1) %at_b
  ret void
}

; Neither index wraps here, but the step from one to the other does.
; REDEFINE: %{kernel} = far_apart
; RUN: %{check}
define amdgpu_kernel void @far_apart(ptr addrspace(1) %out, i32 %first, i32 %step, i32 %zero) local_unnamed_addr #0 {
  %a = add nsw i32 %zero, 2147483647
  %wide_a = sext i32 %a to i64
  %at_a = getelementptr i32, ptr addrspace(1) %out, i64 %wide_a
  store i32 1, ptr addrspace(1) %at_a
  %b = add nsw i32 %zero, -2147483647
  %wide_b = sext i32 %b to i64
  %at_b = getelementptr i32, ptr addrspace(1) %out, i64 %wide_b
  store i32 2, ptr addrspace(1) %at_b
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
