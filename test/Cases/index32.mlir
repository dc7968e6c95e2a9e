// The module's data layout makes `index` 32 bits wide, in arguments, in
// descriptors, in memory and in arithmetic.
// RUN: %figures %s | FileCheck %s
gpu.module @m attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
  // CHECK-DAG: preserve scalars: segment=16 {{.*}} args=(0+4 4+4 8+8)
  // RUN: %execute %s --kernel=scalars 4294967295 3 'i64[1]' | FileCheck %s --check-prefix=WRAPS
  // WRAPS: = {2}
  gpu.func @scalars(%a: index, %b: index, %out: !llvm.ptr<1>) kernel {
    %s = arith.addi %a, %b : index
    %v = arith.index_castui %s : index to i64
    llvm.store %v, %out : i64, !llvm.ptr<1>
    gpu.return
  }

  // CHECK-DAG: preserve descriptor: segment=28 {{.*}} args=(0+8 8+8 16+4 20+4 24+4)
  // CHECK-DAG: pack descriptor: segment=12 {{.*}} args=(0+8=arg1@0 8+4=arg3@0)
  // RUN: %execute %s --kernel=descriptor --block=3 '[3]' | FileCheck %s --check-prefix=SIZES
  // SIZES: = {3, 4, 5}
  gpu.func @descriptor(%out: memref<?xindex>) kernel {
    %zero = arith.constant 0 : index
    %t = gpu.thread_id x
    %n = memref.dim %out, %zero : memref<?xindex>
    %v = arith.addi %n, %t : index
    memref.store %v, %out[%t] : memref<?xindex>
    gpu.return
  }
}
