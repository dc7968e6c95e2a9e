// One memref operand becomes 3 + 2*rank kernel arguments, and the host packer
// must expand it the same way. Here 7 + 1 arguments take 60 bytes, of which
// only the aligned pointer, the row stride and %value are read: 20 bytes.
// Shape 2x3, value=2.5, 2 blocks of 3 threads => all six elements are 2.5.
// Sizes and strides are 64-bit: a row stride of 3000000000 arrives unchanged.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%grid: memref<?x?xf32>, %value: f32) kernel {
      %row = gpu.block_id x
      %col = gpu.thread_id x
      memref.store %value, %grid[%row, %col] : memref<?x?xf32>
      gpu.return
    }
  }
}

// RUN: %figures %s | FileCheck %s
// CHECK: preserve fill: segment=60 {{.*}} args=(0+8 8+8 16+8 24+8 32+8 40+8 48+8 56+4)
// CHECK: reorder fill: segment=60
// CHECK: pack fill: segment=20 {{.*}} args=(0+8=arg1@0 8+8=arg5@0 16+4=arg7@0)

// RUN: %execute %s --grid=2 --block=3 '[2x3]' 2.5 | FileCheck %s --check-prefix=VALUE
// VALUE: arg0 = {2.5, 2.5, 2.5, 2.5, 2.5, 2.5}

// No buffer is that large, so the stride shows in where the second row is sought.
// DEFINE: %{far} = not kabi-run --chip=gfx942 %s --grid=2 '{null, f32[6], 0, {2, 3}, {3000000000, 1}}' 2.5
// RUN: %{far} --abi=preserve 2>&1 | FileCheck %s --check-prefix=FAR
// RUN: %{far} --abi=reorder 2>&1 | FileCheck %s --check-prefix=FAR
// RUN: %{far} --abi=pack 2>&1 | FileCheck %s --check-prefix=FAR
// The buffer is at 0x400180001000, and 4 * 3000000000 is 0x2cb417800.
// FAR: write of 4 bytes at address 0x40044b418800 is out of bounds
