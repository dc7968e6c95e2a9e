// RUN: %stock-opt %s -p 'builtin.module(gpu-module-to-binary)' > %t
// RUN: FileCheck %s < %t
// RUN: grep gpu.binary %t > %t.binary
// RUN: %stock-opt %s -p 'builtin.module(kabi-lower-to-hsaco)' | grep gpu.binary | diff - %t.binary

// The result needs no plugin, and the second object is the one embedded.
// RUN: mlir-opt %t --gpu-to-llvm | mlir-translate --mlir-to-llvmir \
// RUN:   | FileCheck %s --check-prefix=HOST --implicit-check-not=gfx90a
// HOST: @kernels_binary = {{.*}}gfx942

// RUN: %stock-opt %s -p 'builtin.module(gpu-module-to-binary{format=isa section=.kernels})' \
// RUN:   | FileCheck %s --check-prefix=ISA
// ISA: properties = {section = ".kernels"}, assembly = "{{.*}}.amdhsa_kernel store
// RUN: not %stock-opt %s -p 'builtin.module(gpu-module-to-binary{format=llvm})' 2>&1 | FileCheck %s --check-prefix=BITCODE
// BITCODE: error: format=llvm cannot hold a kernel's layout
// RUN: not %stock-opt %S/Inputs/calls-out.mlir -p 'builtin.module(gpu-module-to-binary)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNDEFINED
// UNDEFINED: error: {{.*}}answer
// RUN: echo 'target triple = "amdgcn-amd-amdhsa" define i32 @answer() { ret i32 4242 }' | llvm-as -o %t.bc
// RUN: %stock-opt %S/Inputs/calls-out.mlir -p 'builtin.module(gpu-module-to-binary{format=isa l=%t.bc})' \
// RUN:   | FileCheck %s --check-prefix=LINKED
// LINKED: 0x1092

// The width of an index may come from the module around the kernels.
// RUN: sed 's/i8/index/g; s/gpu.container_module/&, dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>/; /^  func.func @host/,/^  }/d' %s \
// RUN:   | %stock-opt -p 'builtin.module(gpu-module-to-binary)' | kabi-inspect --plan --chip=gfx942 - \
// RUN:   | FileCheck %s --check-prefix=INDEX
// INDEX: "type": "i32"

// CHECK: gpu.binary @kernels <#gpu.select_object<1 : i64>>
// CHECK-SAME: chip = "gfx90a"
// CHECK-SAME: chip = "gfx942"
// CHECK: gpu.launch_func @kernels::@store blocks {{.*}} args(%arg1 : i8, %arg2 : memref<i8>)
#second = #kabi.target<chip = "gfx942", abi = reorder>
module attributes {gpu.container_module} {
  gpu.module @kernels <#gpu.select_object<#second>> [#kabi.target<chip = "gfx90a">, #second] {
    gpu.func @store(%value: i8, %out: memref<i8>) kernel {
      memref.store %value, %out[] : memref<i8>
      gpu.return
    }
  }
  func.func @host(%n: index, %value: i8, %out: memref<i8>) {
    gpu.launch_func @kernels::@store blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%value : i8, %out : memref<i8>)
    return
  }
}
