gpu.module @kernels [#kabi.target<chip = "gfx942">] {
  llvm.func @answer() -> i32
  llvm.func @k(%out: !llvm.ptr) attributes {gpu.kernel} {
    %value = llvm.call @answer() : () -> i32
    llvm.store %value, %out : i32, !llvm.ptr
    llvm.return
  }
}
