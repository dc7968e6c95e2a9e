// RUN: %verify

func.func @f(%r: !kabi.ref<i32>) {
  // expected-error @below {{needs a reference straight from kabi.byref}}
  %0 = kabi.field %r[] : !kabi.ref<i32> -> i32
  return
}

// -----

func.func @f(%r: !kabi.ref<i32>) {
  // expected-error @below {{needs a reference straight from kabi.byref}}
  %0 = kabi.address %r[] : !kabi.ref<i32>
  return
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{index 2 is out of range for '!llvm.struct}}
    %0 = kabi.field %r[2] : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>> -> i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{index 4 is out of range for '!llvm.array<4 x f32>'}}
    %0 = kabi.address %r[1, 4] : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{index -1 is out of range}}
    %0 = kabi.field %r[1, -1] : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>> -> f32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{index 0 is out of range for 'i32'}}
    %0 = kabi.field %r[0, 0] : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>> -> i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{only an array takes a run-time index, not '!llvm.struct}}
    %0 = kabi.field %r[%i : i32] : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>> -> i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{the field has type 'i32', not 'f32'}}
    %0 = kabi.field %r[0] : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>> -> f32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{needs one operand for each run-time index}}
    %0 = "kabi.field"(%r, %i) <{path = array<i64: 0>}> : (!kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>, i32) -> i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref !llvm.struct<(i32, array<4 x f32>)>, i32) {
    %r = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    %i = kabi.arg 1 : i32
    // expected-error @below {{requires attribute 'path'}}
    %0 = "kabi.field"(%r) : (!kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>) -> i32
    kabi.return
  }
}
