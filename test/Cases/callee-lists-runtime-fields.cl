// A function that reads one of two sizes needs none of the runtime's objects.
// OpenCL takes a completion action to mean that the kernel enqueues others.
// RUN: clang -cl-std=CL2.0 -O2 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -c -emit-llvm %s -o %t.bc
// RUN: %figures %t.bc | FileCheck %s --implicit-check-not=hostcall --implicit-check-not=heap \
// RUN:   --implicit-check-not=queue --implicit-check-not=completion --implicit-check-not=multigrid
// CHECK: preserve k: {{.*}}hidden_group_size_x
// CHECK: reorder k: {{.*}}hidden_group_size_x
// CHECK: pack k: {{.*}}hidden_group_size_x

// RUN: %execute %t.bc --block=3 'i32[4]' | FileCheck %s --check-prefix=VALUE
// VALUE: {0, 0, 0, 1}
__attribute__((noinline)) size_t helper(void) { return get_local_size(0); }
kernel void k(global int *p) { p[helper()] = 1; }
