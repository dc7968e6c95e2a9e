// A private kernel gets the same values from fewer parameters.

// REQUIRES: mock-runtime
// DEFINE: %{passes} = 'builtin.module(kabi-lower-to-hsaco{chip=gfx942 abi=pack}, gpu-to-llvm)'
// RUN: kabi-opt %s -p %{passes} | %run | FileCheck %s --check-prefixes=CHECK,FOLDED
// RUN: sed 's/"private"/"public"/' %s | kabi-opt -p %{passes} | %run | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels attributes {sym_visibility = "private"} {
    gpu.func @probe(%narrow: i8, %wide: i64, %real: f32, %pair: vector<2xi16>, %a: i32, %b: i32,
                    %out: memref<?xi32>, %again: memref<?xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c32 = arith.constant 32 : i64
      %high = arith.shrui %wide, %c32 : i64
      %second = vector.extract %pair[1] : i16 from vector<2xi16>
      %size = memref.dim %again, %c0 : memref<?xi32>
      %0 = arith.extsi %narrow : i8 to i32
      %1 = arith.trunci %high : i64 to i32
      %2 = arith.bitcast %real : f32 to i32
      %3 = arith.extsi %second : i16 to i32
      %4 = arith.index_cast %size : index to i32
      %all = vector.from_elements %0, %1, %2, %3, %4, %a, %a : vector<7xi32>
      vector.store %all, %out[%c0] : memref<?xi32>, vector<7xi32>
      %c6 = arith.constant 6 : index
      memref.store %b, %again[%c6] : memref<?xi32>
      gpu.return
    }
  }

  func.func private @printMemrefI32(memref<*xi32>)

  func.func @main() {
    %c1 = arith.constant 1 : index
    %narrow = arith.constant -3 : i8
    %wide = arith.constant 0x500000009 : i64
    %real = arith.constant 1.0 : f32
    %pair = arith.constant dense<[1, -2]> : vector<2xi16>
    %ten = arith.constant 10 : i32
    %twenty = arith.constant 20 : i32
    %buffer = gpu.alloc host_shared () : memref<7xi32>
    %out = memref.cast %buffer : memref<7xi32> to memref<?xi32>

    // FOLDED:      launch probe.packed
    // FOLDED-NEXT: param 4[0] <0a000000>
    // FOLDED-NEXT: param 7[0]
    // FOLDED-NEXT: synchronize
    // CHECK: [-3, 5, 1065353216, -2, 7, 10, 10]
    gpu.launch_func @kernels::@probe blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%narrow : i8, %wide : i64, %real : f32, %pair : vector<2xi16>, %ten : i32, %ten : i32,
             %out : memref<?xi32>, %out : memref<?xi32>)
    %first = memref.cast %buffer : memref<7xi32> to memref<*xi32>
    call @printMemrefI32(%first) : (memref<*xi32>) -> ()

    // CHECK: [-3, 5, 1065353216, -2, 7, 20, 20]
    gpu.launch_func @kernels::@probe blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%narrow : i8, %wide : i64, %real : f32, %pair : vector<2xi16>, %twenty : i32, %twenty : i32,
             %out : memref<?xi32>, %out : memref<?xi32>)
    %second = memref.cast %buffer : memref<7xi32> to memref<*xi32>
    call @printMemrefI32(%second) : (memref<*xi32>) -> ()
    return
  }
}
