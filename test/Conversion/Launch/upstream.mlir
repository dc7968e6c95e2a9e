// A program that starts as gpu.launch, with upstream's passes on either side.

// REQUIRES: mock-runtime
// DEFINE: %{pack} = kabi-lower-to-hsaco{chip=gfx942 abi=pack}
// DEFINE: %{bare} = gpu.module(convert-gpu-to-rocdl{use-bare-ptr-memref-call-conv=true})
// DEFINE: %{passes} =
// DEFINE: %{check} = mlir-opt --load-pass-plugin=%build/lib/libKABIPlugin.so %s \
// DEFINE:   -p 'builtin.module(gpu-kernel-outlining, %{passes}, reconcile-unrealized-casts)' | %run | FileCheck %s

// REDEFINE: %{passes} = %{pack}, gpu-to-llvm
// RUN: %{check}
// REDEFINE: %{passes} = gpu.module(convert-gpu-to-rocdl), %{pack}, gpu-to-llvm
// RUN: %{check}
// REDEFINE: %{passes} = gpu.module(convert-gpu-to-rocdl), gpu-to-llvm, %{pack}
// RUN: %{check}
// REDEFINE: %{passes} = %{bare}, %{pack}, gpu-to-llvm
// RUN: %{check}
// REDEFINE: %{passes} = %{bare}, gpu-to-llvm{use-bare-pointers-for-kernels=true}, %{pack}
// RUN: %{check}
// REDEFINE: %{passes} = rocdl-attach-target{chip=gfx942}, kabi-lower-to-hsaco{abi=reorder}, gpu-to-llvm
// RUN: %{check}
// REDEFINE: %{passes} = kabi-raise, canonicalize, cse, symbol-dce, %{pack}, gpu-to-llvm
// RUN: %{check}
// REDEFINE: %{passes} = kabi-attach-target{chip=gfx942 abi=reorder}, gpu-module-to-binary, gpu-to-llvm
// RUN: %{check}

// CHECK: launch main_kernel{{.*}} blocks 2 1 1 threads 3 1 1
// CHECK: [100, 101, 102, 103, 104, 105]
func.func private @printMemrefI32(memref<*xi32>)

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %base = arith.constant 100 : index
  %out = gpu.alloc host_shared () : memref<6xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %first = arith.muli %bx, %c3 : index
    %i = arith.addi %first, %tx : index
    %sum = arith.addi %base, %i : index
    %value = arith.index_cast %sum : index to i32
    memref.store %value, %out[%i] : memref<6xi32>
    gpu.terminator
  }
  %all = memref.cast %out : memref<6xi32> to memref<*xi32>
  call @printMemrefI32(%all) : (memref<*xi32>) -> ()
  return
}
