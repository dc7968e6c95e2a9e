// An offset that may be negative is not said to be unsigned.
// RUN: kabi-opt %s -p 'builtin.module(kabi-attach-target{chip=gfx942}, kabi-raise, gpu.module(kabi-convert-bodies))' | FileCheck %s
// RUN: kabi-run %s --chip=gfx942 --block=3 '[3]{1, 2, 3}' '[3]' -- -1 | FileCheck %s --check-prefix=VALUES

// CHECK:      %[[FROM:.*]] = llvm.getelementptr inbounds %
// CHECK-NEXT: llvm.load %[[FROM]]
// CHECK:      %[[TO:.*]] = llvm.getelementptr inbounds|nuw %
// CHECK-NEXT: llvm.store %{{.*}}, %[[TO]]
// VALUES: arg1 = {3, 2, 1}
!backward = memref<3xi32, strided<[?], offset: 2>>
gpu.module @kernels attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
  gpu.func @reverse(%in: memref<3xi32>, %out: memref<3xi32>, %step: index) kernel {
    %t = gpu.thread_id x
    %view = memref.subview %in[2] [3] [%step] : memref<3xi32> to !backward
    %v = memref.load %view[%t] : !backward
    memref.store %v, %out[%t] : memref<3xi32>
    gpu.return
  }
}
