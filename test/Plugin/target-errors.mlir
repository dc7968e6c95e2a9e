// A target attribute cannot rewrite launches, so it refuses those that need it.

// RUN: %stock-opt %s --split-input-file --verify-diagnostics -p 'builtin.module(gpu-module-to-binary)'

module attributes {gpu.container_module} {
  // expected-error @below {{while serializing}}
  gpu.module @kernels [#kabi.target<chip = "gfx942", abi = pack>] {
    gpu.func @k() kernel { gpu.return }
  }
  func.func @host(%n: index) {
    // expected-note @below {{run kabi-lower-to-hsaco}}
    // expected-error @below {{'pack' changes the kernel's name and arguments}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  // expected-error @below {{while serializing}}
  gpu.module @kernels [#kabi.target<chip = "gfx942">] {
    llvm.func @k(%a: !llvm.ptr<4> {llvm.byref = i64}) attributes {gpu.kernel} { llvm.return }
  }
  func.func @host(%n: index, %p: !llvm.ptr) {
    // expected-note @below {{run kabi-lower-to-hsaco}}
    // expected-error @below {{passes a byref argument by its address}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%p : !llvm.ptr)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  // expected-error @below {{while serializing}}
  gpu.module @kernels [#kabi.target<chip = "gfx942">] {
    gpu.func @k(%a: !llvm.struct<(i8, i128)>) kernel { gpu.return }
  }
  func.func @host(%n: index, %s: !llvm.struct<(i8, i128)>) {
    // expected-note @below {{run kabi-lower-to-hsaco}}
    // expected-error @below {{the host lays an argument out in another way}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%s : !llvm.struct<(i8, i128)>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  // expected-error @below {{while serializing}}
  gpu.module @kernels [#kabi.target<chip = "gfx942">] {
    kabi.kernel @k() { kabi.return }
  }
  func.func @host(%n: index) {
    // expected-note @below {{run kabi-lower-to-hsaco}}
    // expected-error @below {{it is a kabi.launch}}
    kabi.launch @kernels::@k blocks(%n, %n, %n) threads(%n, %n, %n) : index
    return
  }
}

// -----

module attributes {gpu.container_module} {
  // expected-error @below {{while serializing}}
  gpu.module @kernels [#kabi.target<chip = "gfx942">] {
    // expected-note @below {{the kernel is defined here}}
    llvm.func @k(%a: f16) attributes {gpu.kernel} { llvm.return }
  }
  func.func @host(%n: index, %x: f32) {
    // expected-error @below {{argument 0 has type 'f16', not 'f32'}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32)
    return
  }
}
