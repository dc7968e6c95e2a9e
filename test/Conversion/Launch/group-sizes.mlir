// RUN: kabi-opt %s --split-input-file --verify-diagnostics --pass-pipeline='builtin.module(kabi-raise)' | FileCheck %s
// RUN: split-file %s %t
// RUN: kabi-opt %t/large.mlir --pass-pipeline='builtin.module(kabi-attach-target{chip=gfx942}, gpu-module-to-binary{format=isa})' | FileCheck %s --check-prefix=OBJECT
// OBJECT: .max_flat_workgroup_size: 1024

//--- large.mlir
// A kernel that states no limit takes the groups that it is launched with.
// CHECK: kabi.kernel @large() attributes {rocdl.flat_work_group_size = "1,1024"}
// CHECK: kabi.kernel @small() {
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @large() kernel { gpu.return }
    gpu.func @small() kernel { gpu.return }
  }
  func.func @main(%n: index) {
    %c16 = arith.constant 16 : index
    %c32 = arith.constant 32 : index
    gpu.launch_func @m::@large blocks in (%n, %n, %n) threads in (%c32, %n, %c16)
    gpu.launch_func @m::@small blocks in (%n, %n, %n) threads in (%c16, %n, %c16)
    return
  }
}

//--- errors.mlir
// -----
module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @below {{the kernel is defined here}}
    gpu.func @k() kernel { gpu.return }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %size = arith.constant 2048 : index
    // expected-error @below {{groups of 2048 work-items, but its kernel takes 1 to 1024}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%size, %c1, %c1)
    return
  }
}
// -----
module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @below {{the kernel is defined here}}
    gpu.func @k() kernel attributes {rocdl.flat_work_group_size = "64,128"} { gpu.return }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %size = arith.constant 256 : index
    // expected-error @below {{groups of 256 work-items, but its kernel takes 64 to 128}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%size, %c1, %c1)
    return
  }
}
// -----
module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @below {{the kernel is defined here}}
    gpu.func @k() kernel attributes {rocdl.flat_work_group_size = "64,128"} { gpu.return }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %size = arith.constant 32 : index
    // expected-error @below {{groups of 32 work-items, but its kernel takes 64 to 128}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%size, %c1, %c1)
    return
  }
}
// -----
module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @below {{the kernel is defined here}}
    gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %size = arith.constant 128 : index
    // expected-error @below {{128 work-items in dimension 0 of a group, but its kernel requires 64}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%size, %c1, %c1)
    return
  }
}
