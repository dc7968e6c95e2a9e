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

  // Constants too: upstream folds them at 64 bits.
  // RUN: kabi-run %s --chip=gfx942 --kernel=constants '[4]' | FileCheck %s --check-prefix=FOLDED
  // FOLDED: = {2147483647, 704, 4294967295, -1018117296}
  gpu.func @constants(%out: memref<4xi64>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %all = arith.constant -1 : index
    %a = arith.constant 100000 : index
    %b = arith.constant 65537 : index
    %thousand = arith.constant 1000 : index
    %two = arith.constant 2 : index
    %half = arith.shrui %all, %c1 : index
    %product = arith.muli %a, %b : index
    %rest = arith.remui %product, %thousand : index
    %other = index.mul %a, %b
    %quotient = index.ceildivs %other, %two
    %0 = arith.index_cast %half : index to i64
    %1 = arith.index_cast %rest : index to i64
    %2 = arith.index_castui %all : index to i64
    %3 = arith.index_cast %quotient : index to i64
    %values = vector.from_elements %0, %1, %2, %3 : vector<4xi64>
    vector.store %values, %out[%c0] : memref<4xi64>, vector<4xi64>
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
