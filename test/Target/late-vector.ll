; The backend drops the copy, and only then can make a vector of the array. The
; index, 2^30 + 1, must wrap all the same.
; RUN: kabi-compile --chip=gfx90a -O0 %s -o %t
; RUN: kabi-interpret %t late 0010000000000000 01000040 | FileCheck %s
; CHECK: 0x1000: 0b 00 00 00

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @late(ptr addrspace(1) %out, i32 %i) "amdgpu-no-implicitarg-ptr" {
  %array = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> <i32 10, i32 11, i32 12, i32 13>, ptr addrspace(5) %array
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  %value = load i32, ptr addrspace(5) %at
  store i32 %value, ptr addrspace(1) %out
  %known = call i1 @llvm.is.constant.i32(i32 %value)
  br i1 %known, label %never, label %done
never:
  call void @llvm.memcpy(ptr addrspace(1) %out, ptr addrspace(5) %array, i64 16, i1 false)
  br label %done
done:
  ret void
}
