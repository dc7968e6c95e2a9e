// Sizes, tokens, streams and loops, under stock mlir-runner.

// REQUIRES: mock-runtime
// DEFINE: %{lower} = kabi-lower-to-hsaco{chip=gfx942 abi=pack}
// RUN: kabi-opt %s -p 'builtin.module(%{lower}, convert-scf-to-cf, gpu-to-llvm)' | %run | FileCheck %s
// RUN: kabi-opt %s -p 'builtin.module(kabi-raise, convert-scf-to-cf, gpu-to-llvm, %{lower}, reconcile-unrealized-casts)' \
// RUN:   | %run | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // *total += step * gridDim.x
    gpu.func @add(%step: i32, %total: memref<i32>) kernel {
      %blocks = gpu.grid_dim x
      %count = arith.index_cast %blocks : index to i32
      %more = arith.muli %step, %count : i32
      %old = memref.load %total[] : memref<i32>
      %new = arith.addi %old, %more : i32
      memref.store %new, %total[] : memref<i32>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %total = gpu.alloc host_shared () : memref<i32>
    %zero = arith.constant 0 : i32
    memref.store %zero, %total[] : memref<i32>

    // CHECK: launch add.packed blocks 1 1 1 {{.*}} stream 1 stack [[STACK:.*]]
    // CHECK: launch add.packed blocks 1 1 1 {{.*}} stream 2 stack [[STACK]]
    // CHECK: launch add.packed blocks 1 1 1 {{.*}} stream 3 stack [[STACK]]
    scf.for %i = %c1 to %c4 step %c1 {
      %step = arith.index_cast %i : index to i32
      gpu.launch_func @kernels::@add blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
          args(%step : i32, %total : memref<i32>)
    }

    // CHECK:     launch add.packed blocks 2 1 1 threads 1 1 1 lds 0 stream 4
    // CHECK-NOT: synchronize
    // CHECK:     launch add.packed blocks 1 1 1 threads 1 1 1 lds 0 stream 4
    // CHECK:     synchronize 4
    %ten = arith.constant 10 : i32
    %first = gpu.launch_func async @kernels::@add blocks in (%c2, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%ten : i32, %total : memref<i32>)
    %second = gpu.launch_func async [%first] @kernels::@add blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%ten : i32, %total : memref<i32>)
    gpu.wait [%second]

    // CHECK:     launch add.packed blocks 1 1 1 threads 1 1 1 lds 10 stream 5
    // CHECK-NOT: synchronize
    %one = arith.constant 1 : i32
    %stream = llvm.call @mgpuStreamCreate() : () -> !llvm.ptr
    gpu.launch_func <%stream : !llvm.ptr> @kernels::@add blocks in (%one, %one, %one) threads in (%one, %one, %one)
        : i32 dynamic_shared_memory_size %ten args(%one : i32, %total : memref<i32>)

    // 1 + 2 + 3, then 2 * 20 + 10, then 1.
    // CHECK: {{^}}57
    %result = memref.load %total[] : memref<i32>
    vector.print %result : i32
    return
  }

  llvm.func @mgpuStreamCreate() -> !llvm.ptr
}
