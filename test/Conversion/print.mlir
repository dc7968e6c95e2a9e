// vector.print makes one call of the device's printf.
// RUN: kabi-opt %s -p 'builtin.module(kabi-attach-target{chip=gfx942}, kabi-raise, gpu.module(kabi-convert-bodies, kabi-extend-arguments))' | FileCheck %s
// RUN: kabi-compile %s --chip=gfx1100 -o %t

// CHECK-DAG: ("( ( %g, %g ), ( %g, %g ) )\0A\00")
// CHECK-DAG: ("%lld, \00")
// CHECK-DAG: ("%llu\0A\00")
// CHECK-DAG: ("100%% done\00")
// CHECK-LABEL: kabi.kernel @k
// CHECK-DAG: kabi.extended sext 1
// CHECK-DAG: kabi.extended zext 2
// CHECK-DAG: llvm.fpext %{{.*}} : f16 to f64
gpu.module @kernels {
  gpu.func @k(%v: vector<2x2xf16>, %n: i8, %flag: i1) kernel {
    vector.print %v : vector<2x2xf16>
    vector.print %n : i8 punctuation <comma>
    vector.print %flag : i1
    vector.print str "100% done"
    gpu.return
  }
}
