// RUN: kabi-opt %s --split-input-file --kabi-raise --verify-diagnostics | FileCheck %s

gpu.module @kernels {
  // CHECK: memref.global "private" @__wg_tiled_0 : memref<32xf32, #gpu.address_space<workgroup>>
  // CHECK: kabi.kernel @tiled(memref<?xf32>, i8 {llvm.signext}, index) max_preload 4
  // CHECK-SAME: gpu.known_block_size = array<i32: 32, 1, 1>
  // CHECK-DAG: kabi.arg 0 : memref<?xf32>
  // CHECK-DAG: memref.get_global @__wg_tiled_0
  // CHECK-DAG: memref.alloca() : memref<2xf32, #gpu.address_space<private>>
  // CHECK: kabi.return
  gpu.func @tiled(%data: memref<?xf32>, %bias: i8 {llvm.signext, llvm.inreg}, %i: index)
      workgroup(%tile: memref<32xf32, #gpu.address_space<workgroup>>)
      private(%mine: memref<2xf32, #gpu.address_space<private>>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, max_preload = 4} {
    %v = memref.load %data[%i] : memref<?xf32>
    memref.store %v, %tile[%i] : memref<32xf32, #gpu.address_space<workgroup>>
    memref.store %v, %mine[%i] : memref<2xf32, #gpu.address_space<private>>
    gpu.return
  }

  // The convention alone does not promise whole groups of at most 256.
  // CHECK: kabi.kernel @by_convention(byref i64 align 1)
  // CHECK-SAME: rocdl.flat_work_group_size = "1,1024", rocdl.uniform_work_group_size = false
  // CHECK-NEXT: %[[REF:.*]] = kabi.byref 0
  // CHECK-NEXT: kabi.address %[[REF]][]
  llvm.func amdgpu_kernelcc @by_convention(%p: !llvm.ptr<4> {llvm.byref = i64, llvm.align = 1}) {
    %v = llvm.load volatile %p {alignment = 1} : !llvm.ptr<4> -> i64
    llvm.return
  }

  // CHECK: gpu.func @helper
  gpu.func @helper() {
    gpu.return
  }
}

// CHECK: gpu.func @other_vendor
gpu.module @other [#nvvm.target] {
  gpu.func @other_vendor() kernel {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{argument 1 of kernel 'k': type 'tensor<4xf32>' cannot be passed to a kernel}}
  gpu.func @k(%i: i32, %t: tensor<4xf32>) kernel {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{argument 0 of kernel 'k': needs a pointer in address space 0 or 4}}
  llvm.func @k(%p: !llvm.ptr<1> {llvm.byref = i32}) attributes {rocdl.kernel} {
    llvm.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{a kernel has no results, and is not variadic}}
  llvm.func @k(%i: i32) -> i32 attributes {rocdl.kernel} {
    llvm.return %i : i32
  }
}
