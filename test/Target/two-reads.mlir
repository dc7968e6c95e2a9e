// What holds for a pointer argument does not hold between two reads of it.
// RUN: kabi-run %s --chip=gfx942 'i32[1]' 'i32[1]' | FileCheck %s
// RUN: kabi-compile %s --chip=gfx942 --emit=asm | FileCheck %s --check-prefix=ASM --implicit-check-not=write_only
// CHECK: out = {2}
// ASM: .amdhsa_kernel k
gpu.module @m {
  kabi.kernel @k(data: !llvm.ptr {llvm.noalias}, out: !llvm.ptr) {
    %flat = kabi.arg 0 : !llvm.ptr
    %global = kabi.read 0[0] : !llvm.ptr<1>
    %out = kabi.arg 1 : !llvm.ptr
    %one = llvm.mlir.constant(1 : i32) : i32
    %two = llvm.mlir.constant(2 : i32) : i32
    llvm.store %one, %flat : i32, !llvm.ptr
    llvm.store %two, %global : i32, !llvm.ptr<1>
    %last = llvm.load %flat : !llvm.ptr -> i32
    llvm.store %last, %out : i32, !llvm.ptr
    kabi.return
  }
}
