// A layout that is written by hand gets the same check as any other.
// RUN: kabi-opt %s --pass-pipeline='builtin.module(kabi-lower-launches, kabi-serialize)' --verify-diagnostics

gpu.module @m [#kabi.target<chip = "gfx942", abi = reorder>] {
  // expected-error @below {{HIP cannot launch 'k': its entry of 64 bytes at offset 0 must end by 8}}
  kabi.kernel @k(!llvm.struct<()>, !llvm.array<16 x i32>) layout <reorder, size 64, align 4, preload 0, [
    at 0 size 0 align 1 = arg 0[0],
    at 0 size 64 align 4 = arg 1[0]
  ]> {
    kabi.return
  }
}
