// RUN: %round-trip

gpu.module @m {
  kabi.kernel @none() {
    kabi.return
  }
  kabi.kernel @k(memref<f32>, byref !llvm.struct<(i32)>) {
    kabi.return
  }
}

// CHECK-LABEL: func.func @sizes
func.func @sizes(%arg0: index, %arg1: i32, %arg2: !llvm.ptr) {
  // CHECK: kabi.launch @m::@none blocks(%arg0, %arg0, %arg0) threads(%arg0, %arg0, %arg0) : index
  kabi.launch @m::@none blocks(%arg0, %arg0, %arg0) threads(%arg0, %arg0, %arg0) : index
  // CHECK: kabi.launch @m::@none on %arg2 : !llvm.ptr clusters(%arg1, %arg1, %arg1) blocks({{.*}}) : i32 dynamic_lds %arg1 {test.a}
  kabi.launch @m::@none on %arg2 : !llvm.ptr clusters(%arg1, %arg1, %arg1)
      blocks(%arg1, %arg1, %arg1) threads(%arg1, %arg1, %arg1) : i32 dynamic_lds %arg1 {test.a}
  // CHECK: %0 = kabi.launch async @m::@none blocks
  %0 = kabi.launch async @m::@none blocks(%arg0, %arg0, %arg0) threads(%arg0, %arg0, %arg0) : index
  // CHECK: %1 = kabi.launch async [%0, %0] @m::@none blocks
  %1 = kabi.launch async [%0, %0] @m::@none blocks(%arg0, %arg0, %arg0) threads(%arg0, %arg0, %arg0) : index
  // CHECK: kabi.launch [%1] @m::@none blocks
  kabi.launch [%1] @m::@none blocks(%arg0, %arg0, %arg0) threads(%arg0, %arg0, %arg0) : index
  return
}

// CHECK-LABEL: func.func @operands
func.func @operands(%n: i64, %data: memref<f32>, %job: !llvm.struct<(i32)>, %p: !llvm.ptr) {
  // CHECK: args(%arg1, %arg2 : memref<f32>, !llvm.struct<(i32)>)
  kabi.launch @m::@k blocks(%n, %n, %n) threads(%n, %n, %n) : i64
      args(%data, %job : memref<f32>, !llvm.struct<(i32)>)
  // The fields of a descriptor, and a pointer to the bytes of a byref argument.
  // CHECK: args(%arg3, %arg3, %arg0, %arg3 : !llvm.ptr, !llvm.ptr, i64, !llvm.ptr)
  kabi.launch @m::@k blocks(%n, %n, %n) threads(%n, %n, %n) : i64
      args(%p, %p, %n, %p : !llvm.ptr, !llvm.ptr, i64, !llvm.ptr)
  return
}
