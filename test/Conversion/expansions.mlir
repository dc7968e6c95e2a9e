// Operations for which upstream has no lowering that works on a device.
// RUN: kabi-run %s --chip=gfx942 --abi=pack --kernel=copy 'f32[2x3]{1, 2, ...}' 'f32[3x2]' \
// RUN:   | FileCheck %s --check-prefix=COPY
// RUN: kabi-run %s --chip=gfx942 --abi=pack --kernel=rows 'f32[2x3]{1, 2, ...}' | FileCheck %s --check-prefix=ROWS
// RUN: kabi-run %s --chip=gfx942 --abi=pack --kernel=product --block=3 'f32[1]{1}' | FileCheck %s --check-prefix=PRODUCT
// RUN: kabi-run %s --chip=gfx942 --abi=pack --kernel=loops --block=65 'index[3]' | FileCheck %s --check-prefix=LOOPS

// COPY: 2, 3,{{.*}}5, 6,{{.*}}0, 0
// ROWS: 1, 1, 4,{{.*}}4, 16, 25
// PRODUCT: 27
// LOOPS: 2, 2, 3

gpu.module @kernels {
  gpu.func @copy(%from: memref<?x?xf32>, %to: memref<3x2xf32>) kernel {
    %source = memref.subview %from[0, 1] [2, 2] [1, 1]
        : memref<?x?xf32> to memref<2x2xf32, strided<[?, 1], offset: 1>>
    %target = memref.subview %to[0, 0] [2, 2] [1, 1] : memref<3x2xf32> to memref<2x2xf32, strided<[2, 1]>>
    memref.copy %source, %target : memref<2x2xf32, strided<[?, 1], offset: 1>> to memref<2x2xf32, strided<[2, 1]>>
    gpu.return
  }

  gpu.func @rows(%m: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tile = vector.load %m[%c0, %c0] : memref<?x?xf32>, vector<2x2xf32>
    %squares = arith.mulf %tile, %tile : vector<2x2xf32>
    vector.store %squares, %m[%c0, %c1] : memref<?x?xf32>, vector<2x2xf32>
    gpu.return
  }

  gpu.func @product(%m: memref<1xf32>) kernel {
    %c0 = arith.constant 0 : index
    %three = arith.constant 3.0 : f32
    %old = memref.atomic_rmw mulf %three, %m[%c0] : (f32, memref<1xf32>) -> f32
    gpu.return
  }

  gpu.func @loops(%m: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %n = memref.dim %m, %c0 : memref<?xindex>
    %waves = gpu.num_subgroups : index
    scf.forall (%i) in (%n) {
      memref.store %waves, %m[%i] : memref<?xindex>
    }
    %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
      scf.reduce(%i : index) {
      ^bb0(%a: index, %b: index):
        %both = arith.addi %a, %b : index
        scf.reduce.return %both : index
      }
    }
    memref.store %sum, %m[%c2] : memref<?xindex>
    gpu.return
  }
}
