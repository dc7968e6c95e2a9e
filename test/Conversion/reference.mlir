// Where upstream's lowering is wrong, the reference of --check is not: it agrees
// with the right values, which are pinned here, or there is none.
// RUN: split-file %s %t
// DEFINE: %{run} = kabi-run %t/checked.mlir --check --max-printed=6
// RUN: %{run} --chip=gfx942 --kernel=group --block=192 '[192]{1, ...}' | FileCheck %s --check-prefixes=GROUP,MATCH
// RUN: %{run} --chip=gfx1100 --kernel=group --block=8,8,3 '[192]{1, ...}' | FileCheck %s --check-prefixes=GROUP,MATCH
// RUN: %{run} --chip=gfx942 --kernel=wave --block=35 '[35]{5, 6, ...}' | FileCheck %s --check-prefixes=WAVE,MATCH
// RUN: %{run} --chip=gfx942 --kernel=shuffle --block=64 '[64]' | FileCheck %s --check-prefixes=SHUFFLE,MATCH
// RUN: %{run} --chip=gfx942 --kernel=divide '{3e30, 4e30}' '{0, 2e30}' '[]' | FileCheck %s --check-prefixes=DIVIDE,MATCH
// RUN: %{run} --chip=gfx942 --kernel=fp8 --block=3 '[3]{1.07, -200, 300}' | FileCheck %s --check-prefixes=FP8,MATCH
// RUN: %{run} --chip=gfx90a --kernel=fp8 --block=3 '[3]{1.07, -200, 300}' | FileCheck %s --check-prefixes=FP8,MATCH
// RUN: %{run} --chip=gfx942 --kernel=partial --block=4 --work-items=6 '[6]' | FileCheck %s --check-prefixes=PARTIAL,MATCH
// RUN: %{run} --chip=gfx942 --kernel=count --block=4 --work-items=6 '[6]' | FileCheck %s --check-prefixes=COUNT,MATCH
// RUN: not kabi-run %t/unchecked.mlir --chip=gfx942 --check '[2]' '[2]' 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not kabi-run %t/crash.mlir --chip=gfx942 --check '[4]' 2 2>&1 | FileCheck %s --check-prefix=CRASH

// GROUP:   arg0 = {192, 192, 192, 192, 192, 192, and 186 more}
// WAVE:    arg0 = {5, 5, 5, 5, 5, 5, and 29 more}
// SHUFFLE: arg0 = {0, 0, 0, 1, 1, 1, and 58 more}
// DIVIDE:  arg2 = {5e+30, 2, -1.5}
// FP8:     arg0 = {1.125, -192, NaN}
// PARTIAL: arg0 = {0, 1, 2, 3, 4, 5}
// COUNT:   arg0 = {4, 4, 4, 4, 2, 2}
// MATCH:   matches its source
// NONE:    there is no reference to check against: 'vector.load' op has no lowering that is both right and not kabi's
// CRASH:   there is no reference to check against

//--- checked.mlir
gpu.module @kernels {
  gpu.func @group(%data: memref<?xi32>) kernel {
    %wave = gpu.subgroup_id : index
    %size = gpu.subgroup_size : index
    %lane = gpu.lane_id
    %i = affine.apply affine_map<(w, l)[s] -> (w * s + l)>(%wave, %lane)[%size]
    %v = memref.load %data[%i] : memref<?xi32>
    %r = gpu.all_reduce add %v uniform {} : (i32) -> i32
    memref.store %r, %data[%i] : memref<?xi32>
    gpu.return
  }

  gpu.func @wave(%data: memref<?xf64>) kernel {
    %t = gpu.thread_id x
    %v = memref.load %data[%t] : memref<?xf64>
    %r = gpu.subgroup_reduce minimumf %v : (f64) -> f64
    memref.store %r, %data[%t] : memref<?xf64>
    gpu.return
  }

  gpu.func @shuffle(%out: memref<?xi32>) kernel {
    %t = gpu.thread_id x
    %offset = arith.constant 3 : i32
    %width = arith.constant 64 : i32
    %moved, %valid = gpu.shuffle up %offset, %offset, %width : i32
    %r = arith.extui %valid : i1 to i32
    memref.store %r, %out[%t] : memref<?xi32>
    gpu.return
  }

  gpu.func @divide(%z: complex<f32>, %w: complex<f32>, %out: memref<3xf32>) kernel {
    %size = complex.abs %z : complex<f32>
    %q = complex.div %z, %w : complex<f32>
    %re = complex.re %q : complex<f32>
    %im = complex.im %q : complex<f32>
    affine.store %size, %out[0] : memref<3xf32>
    affine.store %re, %out[1] : memref<3xf32>
    affine.store %im, %out[2] : memref<3xf32>
    gpu.return
  }

  gpu.func @fp8(%data: memref<?xf32>) kernel {
    %t = gpu.thread_id x
    %v = memref.load %data[%t] : memref<?xf32>
    %q = arith.truncf %v : f32 to f8E4M3FNUZ
    %r = arith.extf %q : f8E4M3FNUZ to f32
    memref.store %r, %data[%t] : memref<?xf32>
    gpu.return
  }

  gpu.func @partial(%out: memref<?xindex>) kernel attributes {rocdl.uniform_work_group_size = false} {
    %id = gpu.global_id x
    memref.store %id, %out[%id] : memref<?xindex>
    gpu.return
  }

  gpu.func @count(%out: memref<?xi32>) kernel attributes {rocdl.uniform_work_group_size = false} {
    %id = gpu.global_id x
    %one = arith.constant 1 : i32
    %r = gpu.all_reduce add %one {} : (i32) -> i32
    memref.store %r, %out[%id] : memref<?xi32>
    gpu.return
  }
}

//--- unchecked.mlir
gpu.module @kernels {
  gpu.func @k(%in: memref<?xi1>, %out: memref<?xi1>) kernel {
    %c0 = arith.constant 0 : index
    %v = vector.load %in[%c0] : memref<?xi1>, vector<2xi1>
    vector.store %v, %out[%c0] : memref<?xi1>, vector<2xi1>
    gpu.return
  }
}

//--- crash.mlir
gpu.module @kernels {
  gpu.func @k(%data: memref<?xindex>, %n: index) kernel {
    %square = memref.expand_shape %data [[0, 1]] output_shape [%n, %n] : memref<?xindex> into memref<?x?xindex>
    affine.store %n, %square[1, 1] : memref<?x?xindex>
    gpu.return
  }
}
