// RUN: %verify
// RUN: sed '/^\/\/ -----/,$d' %s | kabi-opt --emit-bytecode | kabi-opt | FileCheck %s

// CHECK: at 0 size 4 align 4 = step 2
// CHECK: 0 = argument(0, 4) : 32,
// CHECK-NEXT: 1 = constant(3, 0) : 32,
// CHECK-NEXT: 2 = mul(0, 1) : 32
// CHECK: %[[A:.*]] = kabi.computed 2 : i32
// CHECK: %[[LOG:.*]] = kabi.log2 %[[A]] : i32
// CHECK: kabi.reciprocal %[[A]], %[[LOG]] : i32
// CHECK: kabi.guard %[[A]] if %[[A]], %[[LOG]] : i32, i32
gpu.module @m {
  kabi.kernel @k(i64) layout <precompute, size 4, align 4, preload 0, [at 0 size 4 align 4 = step 2]>
      attributes {kabi.steps = #kabi.steps<[0 = argument(0, 4) : 32, 1 = constant(3, 0) : 32, 2 = mul(0, 1) : 32]>} {
    %0 = kabi.computed 2 : i32
    %1 = kabi.log2 %0 : i32
    %2 = kabi.reciprocal %0, %1 : i32
    %3 = kabi.guard %0 if %0, %1 : i32, i32
    kabi.return
  }
}

// -----

// expected-error @below {{step 0 must have 1 to 64 bits}}
module attributes {test.a = #kabi.steps<[0 = constant(1, 0) : 65]>} {}

// -----

// expected-error @below {{step 1 must come after its operands}}
module attributes {test.a = #kabi.steps<[0 = constant(1, 0) : 8, 1 = add(0, 1) : 8]>} {}

// -----

// expected-error @below {{a computed slot has size 4 or 8}}
module attributes {test.a = #kabi.slot<at 0 size 2 align 2 = step 0>} {}

// -----

gpu.module @m {
  // expected-error @below {{has no integer of 64 bits at offset 0 of argument 0 for step 0}}
  kabi.kernel @pointer(!llvm.ptr) attributes {kabi.steps = #kabi.steps<[0 = argument(0, 0) : 64]>} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has no integer of 32 bits at offset 2 of argument 0 for step 0}}
  kabi.kernel @past(i32) attributes {kabi.steps = #kabi.steps<[0 = argument(0, 2) : 32]>} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has no step 0 that fits in 4 bytes}}
  kabi.kernel @wide(i64) layout <precompute, size 4, align 4, preload 0, [at 0 size 4 align 4 = step 0]>
      attributes {kabi.steps = #kabi.steps<[0 = argument(0, 0) : 64]>} {
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @other_width(i32) attributes {kabi.steps = #kabi.steps<[0 = argument(0, 0) : 32]>} {
    // expected-error @below {{needs a step 0 of type 'i64' in its kernel's kabi.steps}}
    %0 = kabi.computed 0 : i64
    kabi.return
  }
}
