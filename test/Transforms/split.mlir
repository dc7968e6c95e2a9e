// RUN: kabi-opt %s --split-input-file --kabi-split-arguments | FileCheck %s

!job = !llvm.struct<(i8, struct<(i32, ptr)>, array<4 x array<3 x i16>>, i64)>
gpu.module @fields {
  // CHECK-LABEL: @constant_path
  // CHECK-NEXT: %[[V:.*]] = kabi.read 0[16] : !llvm.ptr
  // CHECK-NEXT: llvm.call @use(%[[V]])
  kabi.kernel @constant_path(byref !job) {
    %job = kabi.byref 0 : !kabi.ref<!job>
    %v = kabi.field %job[1, 1] : !kabi.ref<!job> -> !llvm.ptr
    llvm.call @use(%v) : (!llvm.ptr) -> ()
    kabi.return
  }

  // Only the indexed array stays; the field after it still splits.
  // CHECK-LABEL: @run_time_index
  // CHECK: kabi.span 0[24, 48]
  // CHECK: llvm.load {{.*}} {alignment = 2 : i64} : !llvm.ptr<4> -> i16
  // CHECK: kabi.read 0[48] : i64
  kabi.kernel @run_time_index(byref !job, i8, !llvm.ptr) {
    %job = kabi.byref 0 : !kabi.ref<!job>
    %i = kabi.arg 1 : i8
    %out = kabi.arg 2 : !llvm.ptr
    %row = llvm.mlir.constant(3 : i8) : i8
    %j = llvm.and %i, %row : i8
    %v = kabi.field %job[2, %j : i8, 1] : !kabi.ref<!job> -> i16
    %w = kabi.field %job[3] : !kabi.ref<!job> -> i64
    llvm.store volatile %v, %out : i16, !llvm.ptr
    llvm.store volatile %w, %out : i64, !llvm.ptr
    kabi.return
  }

  // CHECK-LABEL: @escaping_part
  // CHECK-NEXT: kabi.span 0[8, 24]
  kabi.kernel @escaping_part(byref !job) {
    %job = kabi.byref 0 : !kabi.ref<!job>
    %part = kabi.address %job[1] : !kabi.ref<!job>
    %flat = llvm.addrspacecast %part : !llvm.ptr<4> to !llvm.ptr
    llvm.call @use(%flat) : (!llvm.ptr) -> ()
    kabi.return
  }
  llvm.func @use(!llvm.ptr)
}

// -----

!pair = !llvm.struct<(i64, array<8 x i32>, i64)>
gpu.module @pointers {
  // CHECK-LABEL: @punned
  // CHECK-DAG: kabi.read 0[12] : f32
  // CHECK-DAG: kabi.read 0[10] : vector<2xi32>
  // CHECK-NOT: kabi.span
  kabi.kernel @punned(byref !pair, !llvm.ptr) {
    %pair = kabi.byref 0 : !kabi.ref<!pair>
    %out = kabi.arg 1 : !llvm.ptr
    %base = kabi.address %pair[] : !kabi.ref<!pair>
    %array = llvm.getelementptr %base[0, 1] : (!llvm.ptr<4>) -> !llvm.ptr<4>, !pair
    %second = llvm.getelementptr %array[1] : (!llvm.ptr<4>) -> !llvm.ptr<4>, i32
    %odd = llvm.getelementptr %second[-2] : (!llvm.ptr<4>) -> !llvm.ptr<4>, i8
    %f = llvm.load %second : !llvm.ptr<4> -> f32
    %v = llvm.load %odd {alignment = 2} : !llvm.ptr<4> -> vector<2xi32>
    llvm.store volatile %f, %out : f32, !llvm.ptr
    llvm.store volatile %v, %out : vector<2xi32>, !llvm.ptr
    kabi.return
  }

  // A body says how far it reads.
  // CHECK-LABEL: @bounded_index
  // CHECK: kabi.span 0[8, 24]
  kabi.kernel @bounded_index(byref !pair) {
    %pair = kabi.byref 0 : !kabi.ref<!pair>
    %array = kabi.address %pair[1] : !kabi.ref<!pair>
    kabi.body "k" in @unit(%array : !llvm.ptr<4>) uses <none> reads [#kabi.extent<0 from 0 to 16>]
    kabi.return
  }
  kabi.bitcode @unit bodies "BC\C0\DE"

  // LLVM lets an index leave its array, so nothing may go.
  // CHECK-LABEL: @unbounded_index
  // CHECK: kabi.span 0[0, 48]
  kabi.kernel @unbounded_index(byref !pair, i64, !llvm.ptr) {
    %pair = kabi.byref 0 : !kabi.ref<!pair>
    %i = kabi.arg 1 : i64
    %out = kabi.arg 2 : !llvm.ptr
    %base = kabi.address %pair[] : !kabi.ref<!pair>
    %at = llvm.getelementptr inbounds %base[0, 1, %i] : (!llvm.ptr<4>, i64) -> !llvm.ptr<4>, !pair
    %v = llvm.load %at : !llvm.ptr<4> -> i32
    llvm.store %v, %out : i32, !llvm.ptr
    kabi.return
  }

  // CHECK-LABEL: @copied_out
  // CHECK: %[[FROM:.*]] = kabi.span 0[8, 20]
  // CHECK: "llvm.intr.memcpy"(%{{.*}}, %[[FROM]],
  kabi.kernel @copied_out(byref !pair, !llvm.ptr) {
    %pair = kabi.byref 0 : !kabi.ref<!pair>
    %out = kabi.arg 1 : !llvm.ptr
    %base = kabi.address %pair[] : !kabi.ref<!pair>
    %from = llvm.getelementptr %base[8] : (!llvm.ptr<4>) -> !llvm.ptr<4>, i8
    %size = llvm.mlir.constant(12 : i64) : i64
    "llvm.intr.memcpy"(%out, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr<4>, i64) -> ()
    kabi.return
  }

  // CHECK-LABEL: @volatile_load
  // CHECK: kabi.span 0[40, 48]
  // CHECK: llvm.load volatile
  kabi.kernel @volatile_load(byref !pair) {
    %pair = kabi.byref 0 : !kabi.ref<!pair>
    %last = kabi.address %pair[2] : !kabi.ref<!pair>
    %v = llvm.load volatile %last : !llvm.ptr<4> -> i64
    kabi.return
  }
}

// -----

gpu.module @values {
  // CHECK-LABEL: @aggregate_and_vector
  // CHECK-DAG: kabi.read 0[12] : i32
  // CHECK-DAG: kabi.read 1[8] : f32
  // CHECK-NOT: extract
  kabi.kernel @aggregate_and_vector(!llvm.struct<(i64, array<2 x i32>)>, vector<3xf32>, !llvm.ptr) {
    %s = kabi.arg 0 : !llvm.struct<(i64, array<2 x i32>)>
    %v = kabi.arg 1 : vector<3xf32>
    %out = kabi.arg 2 : !llvm.ptr
    %two = llvm.mlir.constant(2 : i32) : i32
    %a = llvm.extractvalue %s[1, 1] : !llvm.struct<(i64, array<2 x i32>)>
    %b = llvm.extractelement %v[%two : i32] : vector<3xf32>
    llvm.store volatile %a, %out : i32, !llvm.ptr
    llvm.store volatile %b, %out : f32, !llvm.ptr
    kabi.return
  }

  // The flag would make poison of a negative value, once its sign bits are gone.
  // CHECK-LABEL: @demanded_bytes
  // CHECK: kabi.read 0[0] : i32
  // CHECK: kabi.read 1[6] : i16
  // CHECK-NOT: overflow
  kabi.kernel @demanded_bytes(i64, i64, !llvm.ptr) {
    %a = kabi.arg 0 : i64
    %b = kabi.arg 1 : i64
    %out = kabi.arg 2 : !llvm.ptr
    %mask = llvm.mlir.constant(0xffff000000000000 : i64) : i64
    %low = llvm.trunc %a overflow<nsw> : i64 to i32
    %high = llvm.and %b, %mask : i64
    llvm.store volatile %low, %out : i32, !llvm.ptr
    llvm.store volatile %high, %out : i64, !llvm.ptr
    kabi.return
  }

  // What the type knows is not read.
  // CHECK-LABEL: @descriptor
  // CHECK-COUNT-2: kabi.read 0[{{0|8}}] : !llvm.ptr
  // CHECK-NEXT: kabi.read 0[24] : i64
  // CHECK-NOT: kabi.read 0
  kabi.kernel @descriptor(memref<?x8xf32>) {
    %m = kabi.arg 0 : memref<?x8xf32>
    func.call @use(%m) : (memref<?x8xf32>) -> ()
    kabi.return
  }
  func.func private @use(memref<?x8xf32>)
}
