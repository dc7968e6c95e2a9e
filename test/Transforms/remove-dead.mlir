// RUN: kabi-opt %s --kabi-remove-dead-arguments --remarks-filter=kabi 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// The optimiser shows what callees ignore.
// RUN: kabi-compile %s --abi=pack --emit=kabi | FileCheck %s --check-prefix=WHOLE
// WHOLE: layout <pack, size 8,

gpu.module @kernels [#kabi.target<chip = "gfx942", abi = reorder>] {
  llvm.func @callee(%out: !llvm.ptr, %ignored: i32) attributes {no_inline} {
    llvm.store %out, %out : !llvm.ptr, !llvm.ptr
    llvm.return
  }

  // CHECK-LABEL: kabi.kernel @k(!llvm.ptr, unused: f32, forwarded: i32)
  // CHECK-NEXT: kabi.read 0[0]
  // CHECK-NEXT: kabi.read 2[0]
  // CHECK-NEXT: llvm.call @callee
  // REMARK: argument 1 ('unused') is never read, but 'reorder' keeps its bytes
  // REMARK-NOT: argument 2
  kabi.kernel @k(!llvm.ptr, unused: f32, forwarded: i32) {
    %out = kabi.arg 0 : !llvm.ptr
    %unused = kabi.arg 1 : f32
    %square = llvm.fmul %unused, %unused : f32
    %forwarded = kabi.arg 2 : i32
    llvm.call @callee(%out, %forwarded) : (!llvm.ptr, i32) -> ()
    kabi.return
  }
}
