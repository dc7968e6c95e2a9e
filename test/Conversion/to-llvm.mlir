// RUN: kabi-opt %s --split-input-file --kabi-convert-to-llvm --verify-diagnostics | FileCheck %s

gpu.module @kernels [#kabi.target<chip = "gfx942", abi = pack>] {
  // Narrow values are cut from dwords by the kernel, and carry no attribute. The facts of a
  // struct do not reach the pointer in it; those of a pointer argument stay.
  // CHECK-LABEL: llvm.func protected amdgpu_kernelcc @k.packed(
  // CHECK-SAME: %[[FIELD:[^:]*]]: !llvm.ptr<1> {llvm.inreg},
  // CHECK-SAME: %[[BYTES:[^:]*]]: i32 {llvm.inreg},
  // CHECK-SAME: !llvm.ptr<4> {llvm.byref = !llvm.array<12 x i8>},
  // CHECK-SAME: %[[OWN:[^:]*]]: !llvm.ptr<1> {llvm.noalias})
  // CHECK: "amdgpu-implicitarg-num-bytes", "0"
  // CHECK: llvm.load %{{.*}} invariant {alignment = 4 : i64} : !llvm.ptr<4> -> vector<4xi32>
  // CHECK-NOT: llvm.load
  // CHECK: %[[SHIFTED:.*]] = llvm.lshr %[[BYTES]]
  // CHECK: %[[BYTE:.*]] = llvm.trunc %[[SHIFTED]] : i32 to i8
  // CHECK: %[[WIDE:.*]] = llvm.sext %[[BYTE]] : i8 to i32
  // CHECK: llvm.store %[[WIDE]], %[[FIELD]]
  // CHECK: llvm.store %{{.*}}, %[[OWN]] : vector<3xf32>
  kabi.kernel @k(byref !llvm.struct<(ptr<1>)> {llvm.noalias, llvm.readonly}, i8 {llvm.signext},
                 vector<3xf32>, !llvm.ptr<1> {llvm.noalias})
      layout <pack, size 32, align 8, preload 3, [
        at 0 size 8 align 8 = arg 0[0] preloaded,
        at 9 size 1 align 1 = arg 1[0] preloaded,
        at 12 size 12 align 4 = arg 2[0],
        at 24 size 8 align 8 = arg 3[0]]> {
    %field = kabi.read 0[0] : !llvm.ptr<1>
    %wide = kabi.extended sext 1
    %vector = kabi.arg 2 : vector<3xf32>
    %own = kabi.arg 3 : !llvm.ptr<1>
    llvm.store %wide, %field : i32, !llvm.ptr<1>
    llvm.store %vector, %own : vector<3xf32>, !llvm.ptr<1>
    kabi.return
  }
}

// -----

gpu.module @kernels [#kabi.target<chip = "gfx942">] {
  // expected-error @below {{has no layout; run kabi-assign-layout first}}
  kabi.kernel @k() {
    kabi.return
  }
}

// -----

gpu.module @kernels [#kabi.target<chip = "gfx942">] {
  kabi.kernel @k(!llvm.ptr) layout <pack, size 4, align 4, preload 0, [at 0 size 4 align 4 = arg 0[0]]> {
    // expected-error @below {{reads bytes for which the layout has no slot}}
    %p = kabi.read 0[0] : !llvm.ptr
    llvm.store %p, %p : !llvm.ptr, !llvm.ptr
    kabi.return
  }
}

// -----

gpu.module @kernels [#kabi.target<chip = "gfx1100">] {
  // expected-error @below {{preloads 1 dwords, but has registers for 0}}
  kabi.kernel @k() layout <pack, size 4, align 4, preload 1, []> {
    kabi.return
  }
}
