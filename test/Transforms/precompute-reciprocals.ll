; A division by the caller's own reciprocal is narrowed, if the guard finds that to be right.
; UNSUPPORTED: sanitizers
; RUN: kabi-compile %s --chip=gfx942 --abi=precompute -o %t
; RUN: %python %S/Inputs/check_reciprocals.py %t
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %start, i64 %d, i64 %m, i64 %first, i64 %second, i64 %a, i64 %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %n = add i64 %start, %lane
  %wide_n = zext i64 %n to i128
  %wide_m = zext i64 %m to i128
  %product = mul i128 %wide_n, %wide_m
  %upper = lshr i128 %product, 64
  %high = trunc i128 %upper to i64
  %rest = sub i64 %n, %high
  %half = lshr i64 %rest, %first
  %sum = add i64 %half, %high
  %quotient = lshr i64 %sum, %second
  %whole = mul i64 %quotient, %d
  %remainder = sub i64 %n, %whole
  %row = udiv i64 %remainder, %a
  %plane = udiv i64 %row, %b
  %shifted = shl i64 %quotient, 32
  %both = add i64 %shifted, %plane
  store i64 %both, ptr addrspace(1) %out
  ret void
}
