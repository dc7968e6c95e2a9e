// The code object states a kernel's known cluster size.
// RUN: kabi-compile %s --chip=gfx1250 --abi=pack --emit=asm | FileCheck %s
// RUN: kabi-run %s --chip=gfx1250 --grid=4 '[]' --check | FileCheck %s --check-prefix=VALUES

// CHECK:      .cluster_dims:
// CHECK-NEXT:   - 2
// CHECK-NEXT:   - 1
// CHECK-NEXT:   - 1
// VALUES: arg0 = {0, 1, 10, 11}
gpu.module @kernels {
  gpu.func @k(%out: memref<4xindex>) kernel attributes {known_cluster_size = array<i32: 2, 1, 1>} {
    %group = gpu.block_id x
    %cluster = gpu.cluster_id x
    %within = gpu.cluster_block_id x
    %both = affine.apply affine_map<(c, w) -> (10 * c + w)>(%cluster, %within)
    memref.store %both, %out[%group] : memref<4xindex>
    gpu.return
  }
}
