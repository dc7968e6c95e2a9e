// RUN: kabi-opt %s --kabi-remove-dead-arguments --remarks-filter=kabi 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

gpu.module @kernels [#kabi.target<chip = "gfx942", abi = reorder>] {
  llvm.func @outer(%out: !llvm.ptr, %ignored: i32, %defined: i32 {llvm.noundef}) {
    llvm.call @inner(%out, %ignored) : (!llvm.ptr, i32) -> ()
    llvm.return
  }
  llvm.func @inner(%out: !llvm.ptr, %ignored: i32) {
    llvm.store %out, %out : !llvm.ptr, !llvm.ptr
    llvm.return
  }

  // CHECK-LABEL: kabi.kernel @k(!llvm.ptr, unused: f32, forwarded: i32, defined: i32)
  // CHECK-NEXT: %[[POISON:.*]] = llvm.mlir.poison
  // CHECK-NEXT: %[[OUT:.*]] = kabi.read 0[0]
  // CHECK-NEXT: %[[DEFINED:.*]] = kabi.read 3[0]
  // CHECK-NEXT: llvm.call @outer(%[[OUT]], %[[POISON]], %[[DEFINED]])
  // REMARK: argument 1 ('unused') is never read, but 'reorder' keeps its bytes
  // REMARK: argument 2 ('forwarded') is never read
  // REMARK-NOT: argument 3
  kabi.kernel @k(!llvm.ptr, unused: f32, forwarded: i32, defined: i32) {
    %out = kabi.arg 0 : !llvm.ptr
    %unused = kabi.arg 1 : f32
    %square = llvm.fmul %unused, %unused : f32
    %forwarded = kabi.arg 2 : i32
    %defined = kabi.arg 3 : i32
    llvm.call @outer(%out, %forwarded, %defined) : (!llvm.ptr, i32, i32) -> ()
    kabi.return
  }
}
