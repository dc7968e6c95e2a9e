// An attribution is where its keyword says, whatever its type leaves out.
// RUN: split-file %s %t
// RUN: kabi-compile %t/valid.mlir --chip=gfx942 --emit=asm | FileCheck %s --check-prefix=ASM
// RUN: kabi-run %t/valid.mlir --chip=gfx942 --kernel=unnamed --grid=2 --block=2 '[4]' | FileCheck %s --check-prefix=UNNAMED
// RUN: kabi-run %t/valid.mlir --chip=gfx942 --kernel=strided --block=3 '[3]' | FileCheck %s --check-prefix=STRIDED
// RUN: kabi-opt %t/invalid.mlir --kabi-raise --split-input-file --verify-diagnostics

// ASM-LABEL: {{^}}unnamed:
// ASM:       ds_write_b32
// ASM:       ds_read_b32
// ASM:       .amdhsa_group_segment_fixed_size 256
// ASM-LABEL: {{^}}strided:
// ASM:       .amdhsa_group_segment_fixed_size 52
// UNNAMED:   arg0 = {1, 0, 3, 2}
// STRIDED:   arg0 = {2, 2, 2}

//--- valid.mlir
!sparse = memref<3xi32, strided<[5], offset: 2>, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @unnamed(%out: memref<?xi32>) workgroup(%tile: memref<64xi32>) private(%own: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %id = gpu.global_id x
    %v = arith.index_cast %id : index to i32
    memref.store %v, %own[%c0] : memref<1xi32>
    gpu.barrier
    %mine = memref.load %own[%c0] : memref<1xi32>
    memref.store %mine, %tile[%t] : memref<64xi32>
    gpu.barrier
    %other = arith.xori %t, %c1 : index
    %w = memref.load %tile[%other] : memref<64xi32>
    memref.store %w, %out[%id] : memref<?xi32>
    gpu.return
  }

  gpu.func @strided(%out: memref<?xi32>) workgroup(%tile: !sparse) kernel {
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %v = arith.index_cast %t : index to i32
    memref.store %v, %tile[%t] : !sparse
    gpu.barrier
    %w = memref.load %tile[%c2] : !sparse
    memref.store %w, %out[%t] : memref<?xi32>
    gpu.return
  }
}

//--- invalid.mlir
gpu.module @kernels {
  // expected-error @below {{a workgroup attribution cannot be in the memory space of 'memref<4xi32, 1>'}}
  gpu.func @k() workgroup(%tile: memref<4xi32, 1>) kernel {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{a private attribution cannot be in the memory space of 'memref<4xi32, 3>'}}
  gpu.func @k() private(%own: memref<4xi32, 3>) kernel {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{an attribution needs a static shape and layout}}
  gpu.func @k() workgroup(%tile: memref<4xi32, strided<[?]>, 3>) kernel {
    gpu.return
  }
}
