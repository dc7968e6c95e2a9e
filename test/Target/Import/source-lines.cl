// Arithmetic that leaves the body for the slice comes back with its line.
// RUN: clang -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -g -O2 -c -emit-llvm %s -o %t.bc
// RUN: kabi-compile %t.bc --chip=gfx942 --abi=pack --emit=asm | FileCheck %s
kernel void k(global int *out, int a, int b) {
  // CHECK: .loc {{[0-9]+}} [[@LINE+2]]
  // CHECK-NEXT: s_mul_i32
  int product = a * b;
  out[__builtin_amdgcn_workitem_id_x()] = product;
}
