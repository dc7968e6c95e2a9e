// Two reads share dwords 1 and 2 of one wide load. Made into a vector, that slice
// would lead LLVM 22's InstCombine to take dwords 2 and 3 for one of them.

// RUN: kabi-run --chip=gfx1100 --check %s '{0, 1, ...}' 'u8[16]' | FileCheck %s
// CHECK: out = {4, 5, 6, 7, 8, 9, 10, 11, 5, 6, 7, 8, 0, 1, 2, 3}

gpu.module @kernels {
  kabi.kernel @overlap(bytes: byref !llvm.array<16 x i8>, out: !llvm.ptr<1>) {
    %out = kabi.arg 1 : !llvm.ptr<1>
    %wide = kabi.read 0[4] : f64
    %odd = kabi.read 0[5] : i32
    %first = kabi.read 0[0] : i32
    %second = llvm.getelementptr %out[8] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i8
    %third = llvm.getelementptr %out[12] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i8
    llvm.store %wide, %out : f64, !llvm.ptr<1>
    llvm.store %odd, %second : i32, !llvm.ptr<1>
    llvm.store %first, %third : i32, !llvm.ptr<1>
    kabi.return
  }
}
