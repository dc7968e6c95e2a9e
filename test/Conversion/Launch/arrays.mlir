// The type of an operand does not grow with the length of an array.

// RUN: kabi-opt %s -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx942})' | FileCheck %s

!padded = !llvm.array<100 x struct<(i8, i32)>>
!plain = !llvm.array<100 x f32>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%padded: !padded, %plain: !plain) kernel { gpu.return }
  }
  // CHECK: args(%{{.*}} : !llvm.array<100 x struct<packed (i8, array<3 x i8>, i32)>>, %arg2 : !llvm.array<100 x f32>)
  func.func @host(%n: index, %padded: !padded, %plain: !plain) {
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%padded : !padded, %plain : !plain)
    return
  }
}
