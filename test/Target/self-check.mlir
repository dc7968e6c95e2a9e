// Lowered code that disagrees with its layout does not become an object.
// RUN: kabi-compile %s --chip=gfx942 --emit=mlir -o %t.mlir
// RUN: kabi-compile %t.mlir -o %t.hsaco
// RUN: sed 's/i32 {llvm.inreg}/i32/' %t.mlir | not kabi-compile - -o %t.hsaco 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PRELOAD
// RUN: sed 's/num-bytes", "0"/num-bytes", "8"/; s/"amdgpu-no-implicitarg-ptr", //; s/size 12/size 16/' %t.mlir \
// RUN:   | not kabi-compile - -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=SIZE

// PRELOAD: error: the code for 'k' disagrees with its layout: the preload length is 2, not 3
// SIZE: error: the code for 'k' disagrees with its layout: the end of the machine arguments is 12, not 16

gpu.module @kernels {
  kabi.kernel @k(!llvm.ptr, i32) {
    %out = kabi.arg 0 : !llvm.ptr
    %v = kabi.arg 1 : i32
    llvm.store %v, %out : i32, !llvm.ptr
    kabi.return
  }
}
