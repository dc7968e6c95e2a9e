// RUN: kabi-opt %s --gpu-kernel-outlining --kabi-outline-launches | FileCheck %s

// CHECK-LABEL: gpu.func @declared_kernel(
// CHECK-SAME: memref<i32> {llvm.align = 16 : i64, llvm.noalias}, {{%[a-z0-9]+}}: memref<i32>)
func.func @declared(%n: index, %a: memref<i32> {llvm.noalias, llvm.align = 16 : i64}, %b: memref<i32>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[] : memref<i32>
    memref.store %v, %b[] : memref<i32>
    gpu.terminator
  }
  return
}

// The kernel is public, and others need not pass buffers like these.
// CHECK-LABEL: gpu.func @allocated_kernel(
// CHECK-NOT: llvm.
func.func @allocated(%n: index) {
  %a = memref.alloc() {alignment = 64} : memref<i32>
  %b = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[] : memref<i32>
    memref.store %v, %b[] : memref<i32>
    gpu.terminator
  }
  return
}
