// DEFINE: %{run} = kabi-run --chip=gfx942 --abi=pack %s

// RUN: %{run} --kernel=copy --check 'u8[8]' '{-1, {1, 0, true}, 0x1234, -2.5}' | FileCheck %s --check-prefix=BYTES
// BYTES: out = {255, 5, 52, 18, 0, 0, 32, 192}

// RUN: %{run} --kernel=pick --check '[2x2]{0.5, 1, ...}' '[]' | FileCheck %s --check-prefix=MEMREF
// MEMREF: from = {0.5, 1, 1.5, 2, 2.5, 3, 3.5}
// MEMREF: to = {3.5}
// RUN: %{run} --kernel=pick --max-printed=2 '[2x2]' '[]' | FileCheck %s --check-prefix=SHORT
// SHORT: from = {0, 0, and 5 more}

// RUN: %{run} --kernel=sizes --check --work-items=10 --block=4 'i16[1]' | FileCheck %s --check-prefix=PARTIAL
// RUN: %{run} --kernel=sizes --check --work-items=10 --block=4 'i16[1]' --code-object-version=4 | FileCheck %s --check-prefix=PARTIAL
// PARTIAL: out = {2}

// RUN: not %{run} 2>&1 | FileCheck %s --check-prefix=CHOOSE
// CHOOSE: error: choose a kernel with --kernel: copy, pick, sizes
// RUN: not %{run} --kernel=copy null 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: expected 2 arguments, but found 1; kernel 'copy' takes (out: !llvm.ptr<1>, record:
// RUN: not %{run} --kernel=copy null out=null 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: 'out' is given twice
// RUN: not %{run} --kernel=copy null '{256}' 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: argument 'record': expected an integer that fits in 8 bits, but found '256}'
// RUN: not %{run} --kernel=copy 'i8[1]{1, 2}' _ 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: error: argument 'out': expected '}' after 1 values, but found '2}'
// RUN: not %{run} --kernel=copy 'f64[4000000000x4000000000]' _ 2>&1 | FileCheck %s --check-prefix=HUGE
// HUGE: error: argument 'out': the buffer exceeds the limit of 268435456 bytes
// RUN: not %{run} --kernel=pick '[2x3]' '[]' 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: error: argument 'from': expected the shape and element type of memref<?x2xf32
// RUN: not %{run} --kernel=sizes --block=2000 null 2>&1 | FileCheck %s --check-prefix=BLOCK
// BLOCK: error: a block must have 1 to 1024 threads

!record = !llvm.struct<(i8, vector<3xi1>, i16, f32)>

gpu.module @kernels {
  kabi.kernel @copy(out: !llvm.ptr<1>, record: byref !record) {
    %out = kabi.arg 0 : !llvm.ptr<1>
    %bytes = kabi.read 1[0] : i64
    llvm.store %bytes, %out : i64, !llvm.ptr<1>
    kabi.return
  }

  kabi.kernel @pick(from: memref<?x2xf32, strided<[4, 1], offset: 1>>, to: memref<f32>) {
    %from = kabi.arg 0 : memref<?x2xf32, strided<[4, 1], offset: 1>>
    %to = kabi.arg 1 : memref<f32>
    %one = arith.constant 1 : index
    %value = memref.load %from[%one, %one] : memref<?x2xf32, strided<[4, 1], offset: 1>>
    memref.store %value, %to[] : memref<f32>
    kabi.return
  }

  kabi.kernel @sizes(out: !llvm.ptr<1>) attributes {rocdl.uniform_work_group_size = false} {
    %out = kabi.arg 0 : !llvm.ptr<1>
    %remainder = kabi.implicit remainder_x : i16
    llvm.store %remainder, %out : i16, !llvm.ptr<1>
    kabi.return
  }
}
