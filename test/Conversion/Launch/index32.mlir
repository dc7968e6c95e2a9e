// The host's `index` has 64 bits, and the kernel's 32.
// REQUIRES: mock-runtime
// DEFINE: %{abi} = preserve
// DEFINE: %{launch} = kabi-opt %s -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx942 abi=%{abi}}, gpu-to-llvm, reconcile-unrealized-casts)' \
// DEFINE:   | %run | FileCheck %s
// RUN: %{launch}
// REDEFINE: %{abi} = pack
// RUN: %{launch}
// CHECK: [0, 0, 3]

module attributes {gpu.container_module} {
  gpu.module @kernels attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
    gpu.func @size(%zero: index, %at: index, %out: memref<?xi32>) kernel {
      %c0 = arith.constant 0 : index
      %size = memref.dim %out, %c0 : memref<?xi32>
      %sum = arith.addi %size, %zero : index
      %value = arith.index_cast %sum : index to i32
      memref.store %value, %out[%at] : memref<?xi32>
      gpu.return
    }
  }
  func.func private @printMemrefI32(memref<*xi32>)
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %buffer = gpu.alloc host_shared () : memref<3xi32>
    %out = memref.cast %buffer : memref<3xi32> to memref<?xi32>
    %any = memref.cast %buffer : memref<3xi32> to memref<*xi32>
    gpu.launch_func @kernels::@size blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%c0 : index, %c2 : index, %out : memref<?xi32>)
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    return
  }
}
