// A launch that disagrees with its kernel is refused with no help from the pass
// manager, also where upstream's verifier does not look.

// RUN: kabi-opt %s --split-input-file --verify-diagnostics --verify-each=false \
// RUN:   -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx942 abi=pack})'
// RUN: not kabi-compile %S/Inputs/wrong-launch.mlir --chip=gfx942 -o %t 2>&1 | FileCheck %s

// CHECK: wrong-launch.mlir:[[#]]:5: error: {{.*}}argument 0 has type 'f16', not 'f32'

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // expected-note @below {{the kernel is defined here}}
    llvm.func @k(%a: i32, %b: i32) attributes {gpu.kernel} { llvm.return }
  }
  func.func @too_few(%n: index, %x: i32) {
    // expected-error @below {{has no operand for argument 1}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : i32)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // expected-note @below {{the kernel is defined here}}
    llvm.func @k(%a: i32) attributes {gpu.kernel} { llvm.return }
  }
  func.func @cut_to_32_bits(%n: index) {
    // expected-error @below {{argument 0 has type 'i32', not 'index'}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // expected-note @below {{the kernel is defined here}}
    llvm.func @k(%a: !llvm.ptr) attributes {gpu.kernel} { llvm.return }
  }
  func.func @no_bare_pointer(%n: index, %m: memref<?xf32>) {
    // expected-error @below {{argument 0 has type '!llvm.ptr', not 'memref<?xf32>'}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<?xf32>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // expected-note @below {{the kernel is defined here}}
    gpu.func @k() kernel { gpu.return }
  }
  func.func @too_many_in_a_branch(%n: index, %c: i1) {
    scf.if %c {
      // expected-error @below {{has 1 more operands than the kernel takes}}
      gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%c : i1)
    }
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @helper() { gpu.return }
  }
  func.func @not_a_kernel(%n: index, %c: i1) {
    scf.if %c {
      // expected-error @below {{@kernels::@helper is not a kernel}}
      gpu.launch_func @kernels::@helper blocks in (%n, %n, %n) threads in (%n, %n, %n)
    }
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    llvm.func @k(%a: !llvm.ptr {llvm.byref = !llvm.ptr}) attributes {gpu.kernel} { llvm.return }
  }
  func.func @ambiguous(%n: index, %p: !llvm.ptr) {
    // expected-error @below {{its operand could be its value or its address}}
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%p : !llvm.ptr)
    return
  }
}

// -----

module @inner {
  gpu.module @kernels [#kabi.target<chip = "gfx942">] {
    kabi.kernel @k() { kabi.return }
  }
}
func.func @too_deep(%n: index) {
  // expected-error @below {{must be in the builtin.module that holds its gpu.module}}
  kabi.launch @inner::@kernels::@k blocks(%n, %n, %n) threads(%n, %n, %n) : index
  return
}

// -----

gpu.module @kernels {
  // expected-error @below {{exceeds the limit}}
  gpu.func @large(%a: !llvm.array<600000 x i8>, %b: !llvm.array<600000 x i8>) kernel { gpu.return }
}
