// RUN: kabi-opt %s -p 'builtin.module(kabi-lower-to-hsaco{abi=reorder})' | FileCheck %s --implicit-check-not=gpu.binary

// The copies of a module leave nothing behind, and take no other module's name.
// CHECK: gpu.binary @kernels [{{.*}}chip = "gfx1100"{{.*}}chip = "gfx942"
// CHECK: gpu.binary @kernels_0 <#gpu.select_object<1 : i64>> [{{.*}}chip = "gfx90a"{{.*}}chip = "gfx950"
// CHECK: gpu.binary @single [{{.*}}chip = "gfx908"

// Only the second target reads the allocated pointer, so it must be the true one.
// CHECK: %[[ALLOCATED:.*]] = llvm.extractvalue %{{.*}}[0]
// CHECK: gpu.launch_func @kernels::@base {{.*}} args(%[[ALLOCATED]] : !llvm.ptr,
// CHECK: gpu.launch_func @kernels_0::@nothing
// CHECK: gpu.launch_func @single::@nothing
!descriptor = !llvm.struct<(ptr, ptr, i64)>
module attributes {gpu.container_module} {
  gpu.module @kernels [#rocdl.target<chip = "gfx1100">, #rocdl.target<chip = "gfx942">] {
    gpu.func @base(%out: memref<i64>) kernel {
      %fields = builtin.unrealized_conversion_cast %out : memref<i64> to !descriptor
      %allocated = llvm.extractvalue %fields[0] : !descriptor
      %address = llvm.ptrtoint %allocated : !llvm.ptr to i64
      %size = rocdl.wavefrontsize : i32
      %wide = arith.constant 64 : i32
      %is_wide = arith.cmpi eq, %size, %wide : i32
      scf.if %is_wide {
        memref.store %address, %out[] : memref<i64>
      }
      gpu.return
    }
  }
  gpu.module @kernels_0 <#gpu.select_object<#rocdl.target<chip = "gfx950">>>
      [#rocdl.target<chip = "gfx90a">, #rocdl.target<chip = "gfx950">] {
    gpu.func @nothing() kernel { gpu.return }
  }
  gpu.module @single [#rocdl.target<chip = "gfx908">] {
    gpu.func @nothing() kernel { gpu.return }
  }
  func.func @host(%n: index, %out: memref<i64>) {
    gpu.launch_func @kernels::@base blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%out : memref<i64>)
    gpu.launch_func @kernels_0::@nothing blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.launch_func @single::@nothing blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
