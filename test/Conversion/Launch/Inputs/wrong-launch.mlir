module attributes {gpu.container_module} {
  gpu.module @kernels {
    llvm.func @k(%half: f16) attributes {gpu.kernel} { llvm.return }
  }
  func.func @host(%n: index, %x: f32) {
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32)
    return
  }
}
