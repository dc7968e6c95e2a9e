// RUN: kabi-opt %s --kabi-raise | kabi-opt | FileCheck %s --check-prefix=RAISED
// RUN: kabi-opt %s -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx1250 abi=pack})' | FileCheck %s
// RUN: kabi-opt %s -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx1250 abi=pack}, gpu-to-llvm, reconcile-unrealized-casts)' \
// RUN:   | mlir-translate --mlir-to-llvmir | opt -S | FileCheck %s --check-prefix=HOST

// RUN: sed 's/host_shared//' %source/docs/examples/fill.mlir | kabi-opt -p 'builtin.module(gpu-kernel-outlining, kabi-raise, \
// RUN:   func.func(gpu-async-region), kabi-lower-to-hsaco{chip=gfx942 abi=pack}, gpu-to-llvm)' | FileCheck %s --check-prefix=ASYNC
// ASYNC: %[[STREAM:.*]] = llvm.call @mgpuStreamCreate
// ASYNC: gpu.launch_func <%[[STREAM]] : !llvm.ptr> @main_kernel::@main_kernel.packed
// ASYNC: llvm.call @mgpuStreamSynchronize(%[[STREAM]])

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @store(%unused: i64, %value: f32, %out: memref<f32>) kernel {
      memref.store %value, %out[] : memref<f32>
      gpu.return
    }
    gpu.func @keep(%in: memref<f32>, %out: !llvm.ptr) kernel {
      %descriptor = builtin.unrealized_conversion_cast %in : memref<f32> to !llvm.struct<(ptr, ptr, i64)>
      %allocated = llvm.extractvalue %descriptor[0] : !llvm.struct<(ptr, ptr, i64)>
      llvm.store %allocated, %out : !llvm.ptr, !llvm.ptr
      gpu.return
    }
  }

  // RAISED-LABEL: func @clusters
  // RAISED: kabi.launch async{{ ?}}[%{{.*}}] @kernels::@store clusters(%arg1, %arg0, %arg0) blocks(%arg0, %arg1, %arg0)
  // RAISED-SAME: dynamic_lds %arg2 args(%arg3, %arg4, %arg5 : i64, f32, memref<f32>) {note}
  // CHECK-LABEL: func @clusters
  // CHECK: %[[ADDRESS:.*]] = memref.extract_aligned_pointer_as_index %arg5
  // CHECK: %[[BITS:.*]] = arith.index_cast %[[ADDRESS]]
  // CHECK: %[[OUT:.*]] = llvm.inttoptr %[[BITS]]
  // CHECK-NEXT: %[[DONE:.*]] = gpu.launch_func async [%{{.*}}] @kernels::@store.packed clusters in (%arg1, %arg0, %arg0)
  // CHECK-SAME: dynamic_shared_memory_size %arg2 args(%arg4 : f32, %[[OUT]] : !llvm.ptr) {note}
  // CHECK-NEXT: gpu.wait [%[[DONE]]]
  // HOST: call void @mgpuLaunchClusterKernel
  func.func @clusters(%n: index, %m: index, %lds: i32, %unused: i64, %value: f32, %out: memref<f32>) {
    %ready = gpu.wait async
    %done = gpu.launch_func async [%ready] @kernels::@store clusters in (%m, %n, %n)
        blocks in (%n, %m, %n) threads in (%n, %n, %m) dynamic_shared_memory_size %lds
        args(%unused : i64, %value : f32, %out : memref<f32>) {note}
    gpu.wait [%done]
    return
  }

  // CHECK-LABEL: func @allocated
  // CHECK: %[[DESCRIPTOR:.*]] = builtin.unrealized_conversion_cast %arg1
  // CHECK: %[[ALLOCATED:.*]] = llvm.extractvalue %[[DESCRIPTOR]][0]
  // CHECK: gpu.launch_func @kernels::@keep.packed {{.*}}%[[ALLOCATED]] : !llvm.ptr
  func.func @allocated(%n: index, %in: memref<f32>, %out: !llvm.ptr) {
    gpu.launch_func @kernels::@keep blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%in : memref<f32>, %out : !llvm.ptr)
    return
  }
}
