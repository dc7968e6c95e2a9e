// The layout keeps the implicit block for a read that the optimiser later finds
// dead. The segment must keep its size all the same.

// RUN: kabi-opt %s -p 'builtin.module(kabi-attach-target{chip=gfx90a abi=reorder}, gpu.module(kabi-assign-layout), kabi-lower-launches)' \
// RUN:   | kabi-compile - -o %t
// RUN: kabi-inspect %t | FileCheck %s
// CHECK: kernarg bytes 272

gpu.module @kernels {
  kabi.kernel @dead(out: !llvm.ptr<1>, slot: i32) {
    %out = kabi.arg 0 : !llvm.ptr<1>
    %index = kabi.arg 1 : i32
    %block = kabi.implicit block_ptr : !llvm.ptr<4>
    %address = llvm.getelementptr %block[%index] : (!llvm.ptr<4>, i32) -> !llvm.ptr<4>, i32
    %field = llvm.load %address : !llvm.ptr<4> -> i32
    %same = llvm.xor %field, %field : i32
    llvm.store %same, %out : i32, !llvm.ptr<1>
    kabi.return
  }
}
