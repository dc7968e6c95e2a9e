// RUN: %verify

gpu.module @m {
  kabi.bitcode @unit bodies "BC\C0\DE"
  kabi.bitcode @library "BC\C0\DE"
  llvm.func @f() {
    %n = llvm.mlir.constant(1 : i32) : i32
    // expected-error @below {{must be inside a kernel}}
    kabi.body "k" in @unit()
    llvm.return
  }
}

// -----

gpu.module @m {
  kabi.bitcode @unit bodies "BC\C0\DE"
  kabi.bitcode @library "BC\C0\DE"
  kabi.kernel @k(i32) {
    %n = llvm.mlir.constant(1 : i32) : i32
    // expected-error @below {{is not the only body of its kernel}}
    kabi.body "k" in @unit()
    kabi.body "other" in @unit()
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.bitcode @unit bodies "BC\C0\DE"
  kabi.bitcode @library "BC\C0\DE"
  kabi.kernel @k(i32) {
    %n = llvm.mlir.constant(1 : i32) : i32
    // expected-error @below {{@nothing is not a kabi.bitcode of bodies}}
    kabi.body "k" in @nothing()
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.bitcode @unit bodies "BC\C0\DE"
  kabi.bitcode @library "BC\C0\DE"
  kabi.kernel @k(i32) {
    %n = llvm.mlir.constant(1 : i32) : i32
    // expected-error @below {{@library is not a kabi.bitcode of bodies}}
    kabi.body "k" in @library()
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.bitcode @unit bodies "BC\C0\DE"
  kabi.bitcode @library "BC\C0\DE"
  kabi.kernel @k(i32) {
    %n = llvm.mlir.constant(1 : i32) : i32
    // expected-error @below {{has no pointer as operand 0}}
    kabi.body "k" in @unit(%n : i32) reads [#kabi.extent<0 from 0 to 4>]
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.bitcode @unit bodies "BC\C0\DE"
  kabi.bitcode @library "BC\C0\DE"
  kabi.kernel @k(i32) {
    %n = llvm.mlir.constant(1 : i32) : i32
    // expected-error @below {{has no pointer as operand 1}}
    kabi.body "k" in @unit(%n : i32) global [1]
    kabi.return
  }
}
