// RUN: %verify

gpu.module @m {
  kabi.kernel @k() {
    %n = arith.constant 1 : index
    // expected-error @below {{is host code, and cannot be in a gpu.module}}
    kabi.launch @k blocks(%n, %n, %n) threads(%n, %n, %n) : index
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{@m::@other is not a kabi.kernel}}
  kabi.launch @m::@other blocks(%n, %n, %n) threads(%n, %n, %n) : index
  return
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{@f is not a kabi.kernel}}
  kabi.launch @f blocks(%n, %n, %n) threads(%n, %n, %n) : index
  return
}

// -----

gpu.module @m {
  // expected-note @below {{the kernel is defined here}}
  kabi.kernel @k(i32, i32) {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{has no operand for argument 1}}
  kabi.launch @m::@k blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%i : i32)
  return
}

// -----

gpu.module @m {
  // expected-note @below {{the kernel is defined here}}
  kabi.kernel @k() {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{has 1 more operands than the kernel takes}}
  kabi.launch @m::@k blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%i : i32)
  return
}

// -----

gpu.module @m {
  // expected-note @below {{the kernel is defined here}}
  kabi.kernel @k(i16) {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{argument 0 has type 'i16', not 'i32'}}
  kabi.launch @m::@k blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%i : i32)
  return
}

// -----

gpu.module @m {
  // expected-note @below {{the kernel is defined here}}
  kabi.kernel @k(i64) {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{argument 0 has type 'i64', not '!llvm.ptr'}}
  kabi.launch @m::@k blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%p : !llvm.ptr)
  return
}

// -----

gpu.module @m {
  // expected-note @below {{the kernel is defined here}}
  kabi.kernel @k(memref<f32>) {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{argument 0 has type 'memref<f32>', not '!llvm.ptr'}}
  kabi.launch @m::@k blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%p, %p : !llvm.ptr, !llvm.ptr)
  return
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{needs a size for each of the three dimensions}}
  kabi.launch @m::@k blocks(%n) threads(%n, %n, %n) : index
  return
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{needs a size for each of the three dimensions}}
  kabi.launch @m::@k blocks(%n, %n, %n) threads() : index
  return
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{needs a size for each of the three dimensions}}
  kabi.launch @m::@k clusters(%n) blocks(%n, %n, %n) threads(%n, %n, %n) : index
  return
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    kabi.return
  }
}
func.func @f(%n: index, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{needs sizes that are all of one type}}
  "kabi.launch"(%n, %n, %n, %i, %i, %i) <{kernel = @m::@k, operandSegmentSizes = array<i32: 0, 0, 3, 3, 0, 0, 0>}> : (index, index, index, i32, i32, i32) -> ()
  return
}
