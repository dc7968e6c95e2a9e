// A struct marked byval on a kernel means its bytes travel with the launch.
// On AMDGPU that is spelled byref in the constant address space, so it must be
// converted, or refused with a located diagnostic; it is never an 8-byte
// pointer. Layout: pair@0 (16 bytes), out@16; 24 bytes.
// pair = {7, 35} => *out = 42.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    llvm.func @sum(%pair: !llvm.ptr {llvm.byval = !llvm.struct<(i32, i64)>, llvm.align = 8 : i64}, %out: !llvm.ptr<1>) attributes {gpu.kernel, rocdl.kernel} {
      %a = llvm.load %pair : !llvm.ptr -> i32
      %at = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
      %b = llvm.load %at : !llvm.ptr -> i64
      %wide = llvm.sext %a : i32 to i64
      %sum = llvm.add %wide, %b : i64
      llvm.store %sum, %out : i64, !llvm.ptr<1>
      llvm.return
    }
  }
}

// RUN: %figures %s | FileCheck %s
// CHECK: preserve sum: segment=24 {{.*}} scratch=0 {{.*}} args=(0+16 16+8)
// CHECK: reorder sum: segment=24 {{.*}} scratch=0 {{.*}} args=({{[0-9]+}}+16 {{[0-9]+}}+8)
// CHECK: pack sum: segment=20 {{.*}} scratch=0

// RUN: %execute %s '{7, 35}' 'i64[1]' | FileCheck %s --check-prefix=VALUE
// VALUE: arg1 = {42}
