// Kernels in each of the dialects that a body may use compile for each chip.
// RUN: kabi-compile %s --chip=gfx942 --abi=pack --emit=asm | FileCheck %s
// RUN: kabi-compile %s --chip=gfx908 --code-object-version=4 -o %t
// RUN: kabi-compile %s --chip=gfx90a --abi=reorder -o %t
// RUN: kabi-compile %s --chip=gfx950 -o %t
// RUN: kabi-compile %s --chip=gfx1030 --code-object-version=5 -o %t
// RUN: kabi-compile %s --chip=gfx1100 --wave-size=64 -o %t
// RUN: kabi-compile %s --chip=gfx1201 --abi=pack -o %t
// RUN: kabi-compile %s --chip=gfx1250 --abi=pack -o %t

!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>
!shared = memref<?xi8, #gpu.address_space<workgroup>>
!fat = memref<?xf32, #amdgpu.address_space<fat_raw_buffer>>
gpu.module @kernels {
  memref.global "private" constant @weights : memref<4xf32> = dense<[1.0, 2.0, 3.0, 5.0]>

  func.func @scaled(%m: !strided, %i: index, %by: f32) -> f32 {
    %v = memref.load %m[%i, %i] : !strided
    %r = arith.mulf %v, %by : f32
    return %r : f32
  }

  // CHECK-LABEL: {{^}}loops.packed:
  // CHECK-NOT: flat_
  // CHECK: global_store_dword
  gpu.func @loops(%in: !strided, %out: memref<8x8xf32>, %n: index) kernel {
    %weights = memref.get_global @weights : memref<4xf32>
    affine.for %i = 0 to %n {
      affine.if affine_set<(d) : (7 - d >= 0)>(%i) {
        %j = affine.apply affine_map<(d) -> (d mod 4)>(%i)
        %w = memref.load %weights[%j] : memref<4xf32>
        %row:2 = affine.delinearize_index %i into (2, 4) : index, index
        %v = func.call @scaled(%in, %row#1, %w) : (!strided, index, f32) -> f32
        affine.store %v, %out[%i, 1] : memref<8x8xf32>
      }
    }
    gpu.return
  }

  // CHECK-LABEL: {{^}}branches.packed:
  // CHECK: s_trap
  gpu.func @branches(%out: memref<?xi32, 1>, %n: i32, %z: complex<f32>) kernel {
    %zero = arith.constant 0 : i32
    %three = arith.constant 3 : i32
    %ok = arith.cmpi sge, %n, %zero : i32
    cf.assert %ok, "negative"
    %last = scf.while (%k = %n) : (i32) -> i32 {
      %more = arith.cmpi sgt, %k, %three : i32
      scf.condition(%more) %k : i32
    } do {
    ^bb0(%k: i32):
      %next = arith.ceildivsi %k, %three : i32
      scf.yield %next : i32
    }
    %i = index.casts %last : i32 to index
    cf.br ^store(%i : index)
  ^store(%at: index):
    %re = complex.re %z : complex<f32>
    %bits = arith.bitcast %re : f32 to i32
    %old = memref.atomic_rmw addi %bits, %out[%at] : (i32, memref<?xi32, 1>) -> i32
    gpu.return
  }

  // CHECK-LABEL: {{^}}vectors.packed:
  // CHECK: s_load_dwordx4
  gpu.func @vectors(%m: memref<?x?xf32>, %rows: vector<2x4xf32>, %i: index) kernel {
    %pad = arith.constant 0.0 : f32
    %view = memref.subview %m[%i, 0] [2, 4] [1, 1]
        : memref<?x?xf32> to memref<2x4xf32, strided<[?, 1], offset: ?>>
    %c0 = arith.constant 0 : index
    %tile = vector.transfer_read %view[%c0, %c0], %pad {in_bounds = [true, true]}
        : memref<2x4xf32, strided<[?, 1], offset: ?>>, vector<2x4xf32>
    %edge = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<2x4xf32>
    %sum = vector.fma %tile, %rows, %edge : vector<2x4xf32>
    %turned = vector.transpose %sum, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %start = vector.broadcast %pad : f32 to vector<4xf32>
    %folded = vector.multi_reduction <add>, %turned, %start [1] : vector<4x2xf32> to vector<4xf32>
    vector.store %folded, %m[%c0, %c0] : memref<?x?xf32>, vector<4xf32>
    gpu.return
  }

  // CHECK-LABEL: {{^}}groups.packed:
  // CHECK: s_barrier
  gpu.func @groups(%out: memref<?xf32>, %x: f32) kernel {
    %lane = gpu.lane_id
    %wave = gpu.subgroup_id : index
    %count = gpu.grid_dim x
    %c0 = arith.constant 0 : index
    %bytes = gpu.dynamic_shared_memory : !shared
    %tile = memref.view %bytes[%c0][] : !shared to memref<64xf32, #gpu.address_space<workgroup>>
    %mine = memref.alloca() : memref<4xf32>
    memref.store %x, %mine[%wave] : memref<4xf32>
    %y = memref.load %mine[%count] : memref<4xf32>
    %partial = gpu.subgroup_reduce add %y : (f32) -> f32
    memref.store %partial, %tile[%lane] : memref<64xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %z = memref.load %tile[%wave] : memref<64xf32, #gpu.address_space<workgroup>>
    %total = gpu.all_reduce add %z uniform {} : (f32) -> f32
    memref.store %total, %out[%count] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: {{^}}buffers.packed:
  // CHECK: buffer_load_dword
  // CHECK: buffer_store_dword
  gpu.func @buffers(%in: memref<?xf32>, %out: !fat) kernel {
    %lane = rocdl.workitem.id.x : i32
    %i = gpu.thread_id x
    %v = amdgpu.raw_buffer_load %in[%lane] : memref<?xf32>, i32 -> f32
    amdgpu.lds_barrier
    memref.store %v, %out[%i] : !fat
    gpu.return
  }

  // CHECK-LABEL: {{^}}library.packed:
  // CHECK-NOT: s_swappc
  // CHECK: v_exp_f32
  gpu.func @library(%out: memref<f64>, %x: f32, %h: vector<2xf16>, %d: f64) kernel {
    %a = math.tanh %x : f32
    %b = math.erf %a : f32
    %c = math.sqrt %b : f32
    %hs = math.sin %h : vector<2xf16>
    %h1 = vector.extract %hs[1] : f16 from vector<2xf16>
    %e = arith.extf %c : f32 to f64
    %f = arith.extf %h1 : f16 to f64
    %p = math.powf %e, %d : f64
    %r = arith.remf %p, %f : f64
    memref.store %r, %out[] : memref<f64>
    gpu.return
  }
}
