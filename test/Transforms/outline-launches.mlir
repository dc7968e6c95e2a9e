// RUN: kabi-opt %s --kabi-outline-launches | FileCheck %s

// What a function knows of its arguments holds in its kernels.
// CHECK-LABEL: gpu.func @facts_kernel(
// CHECK-SAME: {{%[a-z0-9]+}}: memref<8xi32> {llvm.align = 16 : i64, llvm.noalias}, {{%[a-z0-9]+}}: index, {{%[a-z0-9]+}}: memref<8xi32>)
func.func @facts(%n: index, %a: memref<8xi32> {llvm.align = 16 : i64, llvm.noalias}, %b: memref<8xi32>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[%n] : memref<8xi32>
    memref.store %v, %b[%n] : memref<8xi32>
    gpu.terminator
  }
  return
}

// So does what is known of an allocation, through its views.
// CHECK-LABEL: gpu.func @views_kernel(
// CHECK-SAME: {{%[a-z0-9]+}}: memref<8xi32>, {{%[a-z0-9]+}}: index, {{%[a-z0-9]+}}: memref<4xi32, strided<[1], offset: 4>> {llvm.align = 64 : i64, llvm.noalias})
func.func @views(%n: index, %a: memref<8xi32>) {
  %b = memref.alloc() {alignment = 64} : memref<8xi32>
  %half = memref.subview %b[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[%n] : memref<8xi32>
    memref.store %v, %half[%n] : memref<4xi32, strided<[1], offset: 4>>
    gpu.terminator
  }
  return
}

// This view moves the pointer.
// CHECK-LABEL: gpu.func @shifted_kernel(
// CHECK-SAME: {{%[a-z0-9]+}}: memref<8xi32>, {{%[a-z0-9]+}}: index)
func.func @shifted(%n: index, %bytes: memref<64xi8> {llvm.align = 64 : i64}) {
  %a = memref.view %bytes[%n][] : memref<64xi8> to memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[%n] : memref<8xi32>
    memref.store %v, %a[%n] : memref<8xi32>
    gpu.terminator
  }
  return
}

// Two views of one buffer may overlap.
// CHECK-LABEL: gpu.func @twice_kernel(
// CHECK-SAME: {{%[a-z0-9]+}}: memref<8xi32>, {{%[a-z0-9]+}}: index, {{%[a-z0-9]+}}: memref<4xi32, strided<[1], offset: 4>>)
func.func @twice(%n: index, %a: memref<8xi32> {llvm.noalias}) {
  %half = memref.subview %a[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[%n] : memref<8xi32>
    memref.store %v, %half[%n] : memref<4xi32, strided<[1], offset: 4>>
    gpu.terminator
  }
  return
}

// A chosen buffer may be either.
// CHECK-LABEL: gpu.func @chosen_kernel(
// CHECK-SAME: {{%[a-z0-9]+}}: memref<8xi32>, {{%[a-z0-9]+}}: index, {{%[a-z0-9]+}}: memref<8xi32>)
func.func @chosen(%n: index, %a: memref<8xi32> {llvm.noalias}, %b: memref<8xi32>, %which: i1) {
  %c = arith.select %which, %a, %b : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[%n] : memref<8xi32>
    memref.store %v, %c[%n] : memref<8xi32>
    gpu.terminator
  }
  return
}

// A loaded one may be any.
// CHECK-LABEL: gpu.func @loaded_kernel(
// CHECK-SAME: {{%[a-z0-9]+}}: memref<memref<8xi32>>, {{%[a-z0-9]+}}: memref<8xi32>, {{%[a-z0-9]+}}: index)
func.func @loaded(%n: index, %a: memref<8xi32> {llvm.noalias}, %table: memref<memref<8xi32>>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %b = memref.load %table[] : memref<memref<8xi32>>
    %v = memref.load %a[%n] : memref<8xi32>
    memref.store %v, %b[%n] : memref<8xi32>
    gpu.terminator
  }
  return
}

// Across a barrier, other work-items write too.
// CHECK-LABEL: gpu.func @barrier_kernel(
// CHECK-SAME: {{%[a-z0-9]+}}: memref<8xi32> {llvm.noalias}, {{%[a-z0-9]+}}: index, {{%[a-z0-9]+}}: memref<8xi32>)
func.func @barrier(%n: index, %a: memref<8xi32> {llvm.noalias}, %b: memref<8xi32> {llvm.noalias}) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    %v = memref.load %a[%n] : memref<8xi32>
    gpu.barrier
    memref.store %v, %b[%n] : memref<8xi32>
    gpu.terminator
  }
  return
}

// Each kernel has a name of its own, in the first one's module, and keeps its
// constants.
// CHECK-DAG: gpu.launch_func @facts_kernel::@two_kernel_0
// CHECK-DAG: gpu.func @two_kernel_1() kernel attributes {sym_visibility = "private"}
func.func private @two_kernel()
func.func @two(%n: index) {
  %value = arith.constant 7 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.printf "%d", %value : i32
    gpu.terminator
  }
  return
}
