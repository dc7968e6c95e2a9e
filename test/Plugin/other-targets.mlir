// RUN: %stock-opt %s --mlir-print-local-scope -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx942 abi=pack})' > %t 2> %t.log
// RUN: grep warning %t.log | count 1
// RUN: grep -q 'warning: kabi leaves this module alone' %t.log
// RUN: FileCheck %s --check-prefixes=CHECK,OUTER < %t
// RUN: %stock-opt %t --mlir-print-local-scope -p 'builtin.module(builtin.module(kabi-lower-to-hsaco{chip=gfx90a abi=pack}))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,BOTH

module attributes {gpu.container_module} {
  // CHECK: gpu.binary @ours [#gpu.object<#rocdl.target<{{.*}}chip = "gfx942"
  gpu.module @ours {
    gpu.func @k(%unused: i32) kernel { gpu.return }
  }
  // A selector that named the old target must not miss the new object.
  // CHECK: gpu.binary @selected [#gpu.object
  gpu.module @selected <#gpu.select_object<#rocdl.target>> [#rocdl.target] {
    gpu.func @k(%unused: i32) kernel { gpu.return }
  }
  // CHECK:      gpu.module @nvidia [#nvvm.target]
  // CHECK-NEXT:   gpu.func @k(%{{.*}}: i32) kernel
  gpu.module @nvidia [#nvvm.target] {
    gpu.func @k(%unused: i32) kernel { gpu.return }
  }
  // CHECK:      gpu.module @shared [#rocdl.target, #nvvm.target]
  // CHECK-NEXT:   gpu.func @k(%{{.*}}: i32) kernel
  gpu.module @shared [#rocdl.target, #nvvm.target] {
    gpu.func @k(%unused: i32) kernel { gpu.return }
  }

  // CHECK-LABEL: func @host
  // CHECK-NEXT: gpu.launch_func @ours::@k.packed {{.*}} threads in (%arg0, %arg0, %arg0){{ *$}}
  // CHECK-NEXT: gpu.launch_func @nvidia::@k blocks {{.*}} args(%arg1 : i32)
  // CHECK-NEXT: gpu.launch_func @shared::@k blocks {{.*}} args(%arg1 : i32)
  func.func @host(%n: index, %x: i32) {
    gpu.launch_func @ours::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : i32)
    gpu.launch_func @nvidia::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : i32)
    gpu.launch_func @shared::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : i32)
    return
  }

  // A nested module has its own symbols, and its own pipeline.
  // OUTER: gpu.module @ours {
  // OUTER: gpu.launch_func @ours::@k blocks
  // BOTH:  gpu.binary @ours [#gpu.object<#rocdl.target<{{.*}}chip = "gfx90a"
  // BOTH:  gpu.launch_func @ours::@k.packed blocks
  module attributes {gpu.container_module} {
    gpu.module @ours {
      gpu.func @k(%unused: f32) kernel { gpu.return }
    }
    func.func @inner(%n: index, %x: f32) {
      gpu.launch_func @ours::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32)
      return
    }
  }
}
