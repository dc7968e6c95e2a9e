// clang-format off
// A struct goes by reference to a function that is not inlined, so it is copied
// to the stack, where `id - 1000000000` becomes two steps that wrap at 32 bits.
struct Table { int v[8]; };
__attribute__((device, noinline)) static int look(const Table &t, int i) { return t.v[i]; }
extern "C" __attribute__((global)) void k(int *out, Table t, int id) {
  out[0] = t.v[id - 1000000000];
  out[1] = look(t, id & 1);
}

// RUN: clang -x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx942 -O3 -S -emit-llvm %s -o %t.ll
// RUN: %execute %t.ll 'i32[2]' '{ {10, 11, 12, 13, 14, 15, 16, 17} }' 1000000003 | FileCheck %s
// CHECK: arg0 = {13, 11}

// RUN: mlir-translate --import-llvm %t.ll -o %t.mlir
// RUN: %execute %t.mlir 'i32[2]' '{ {10, 11, 12, 13, 14, 15, 16, 17} }' 1000000003 | FileCheck %s

// The copy goes all the same.
// RUN: %figures %t.ll | FileCheck %s --check-prefix=FIGURES
// FIGURES-COUNT-3: scratch=0
