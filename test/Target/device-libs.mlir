// RUN: rm -rf %t && split-file %s %t

// Sizes need no library.
// RUN: mkdir -p %t/none
// RUN: kabi-compile %t/sizes.mlir --chip=gfx942 --device-libs=%t/none -o %t/out.hsaco

// What the library's printf reads is known, so it alone takes space.
// RUN: kabi-compile %t/print.mlir --chip=gfx942 --abi=pack -o %t/out.hsaco
// RUN: kabi-inspect --json %t/out.hsaco | FileCheck %s --check-prefix=PRINT
// PRINT: "kernarg_size": 12,
// PRINT: "kind": "hidden_hostcall_buffer"
// RUN: not kabi-compile %t/print.mlir --chip=gfx942 --device-libs=%t/none -o %t/out.hsaco 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// MISSING: print.mlir:3:5: error: undefined function '__ockl_printf_begin': it is not in the input, and there is no device library (ocml.bc) in {{.*}}none

// RUN: not kabi-compile %t/call.mlir --chip=gfx942 -o %t/out.hsaco 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// UNDEFINED: call.mlir:4:10: error: undefined function 'answer'
// RUN: llvm-as %t/answer.ll -o %t/answer.bc
// RUN: kabi-compile %t/call.mlir --chip=gfx942 --link=%t/answer.bc --emit=llvm | FileCheck %s --check-prefix=LINKED
// LINKED: store i32 42

//--- sizes.mlir
gpu.module @kernels {
  gpu.func @k(%out: memref<?xindex>) kernel {
    %i = gpu.global_id x
    %n = gpu.grid_dim y
    memref.store %n, %out[%i] : memref<?xindex>
    gpu.return
  }
}

//--- print.mlir
gpu.module @kernels {
  gpu.func @k(%x: i32) kernel {
    gpu.printf "%d\n", %x : i32
    gpu.return
  }
}

//--- call.mlir
gpu.module @kernels {
  func.func private @answer() -> i32
  gpu.func @k(%out: memref<i32>) kernel {
    %v = func.call @answer() : () -> i32
    memref.store %v, %out[] : memref<i32>
    gpu.return
  }
}

//--- answer.ll
target triple = "amdgcn-amd-amdhsa"
define i32 @answer() {
  ret i32 42
}
