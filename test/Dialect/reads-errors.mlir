// RUN: %verify

func.func @f() {
  // expected-error @below {{must be inside a kabi.kernel}}
  %0 = kabi.arg 0 : i32
  return
}

// -----

gpu.module @m {
  kabi.kernel @k(i32) {
    builtin.module {
      // expected-error @below {{must be inside a kabi.kernel}}
      %0 = kabi.read 0[0] : i32
    }
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i32) {
    // expected-error @below {{requires attribute 'index'}}
    %0 = "kabi.arg"() : () -> i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i32) {
    // expected-error @below {{attribute 'index' failed to satisfy constraint}}
    %0 = kabi.arg -1 : i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i32) {
    // expected-error @below {{reads argument 1, but the kernel has 1}}
    %0 = kabi.arg 1 : i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref i32) {
    // expected-error @below {{argument 0 is byref; read it with kabi.byref}}
    %0 = kabi.arg 0 : i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i32) {
    // expected-error @below {{argument 0 has type 'i32', not 'f32'}}
    %0 = kabi.arg 0 : f32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    // expected-error @below {{reads argument 0, but the kernel has 0}}
    %0 = kabi.byref 0 : !kabi.ref<i32>
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i32) {
    // expected-error @below {{argument 0 is not byref; read it with kabi.arg}}
    %0 = kabi.byref 0 : !kabi.ref<i32>
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref i32) {
    // expected-error @below {{argument 0 has type 'i32', not 'i64'}}
    %0 = kabi.byref 0 : !kabi.ref<i64>
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref i32) {
    // expected-error @below {{can be used only by kabi.field and kabi.address}}
    %0 = kabi.byref 0 : !kabi.ref<i32>
    // expected-note @below {{it is used by cf.br}}
    cf.br ^next(%0 : !kabi.ref<i32>)
    ^next(%1: !kabi.ref<i32>):
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i32) {
    // expected-error @below {{bytes 2 to 6 are not within argument 0}}
    %0 = kabi.read 0[2] : i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(memref<f32>) {
    // expected-error @below {{bytes 4 to 12 are not within argument 0, or one field of its descriptor}}
    %0 = kabi.read 0[4] : i64
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i64) {
    // expected-error @below {{result #0 must be LLVM dialect-compatible type}}
    %0 = kabi.read 0[0] : index
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i64) {
    // expected-error @below {{type '!llvm.void' cannot be passed to a kernel}}
    %0 = kabi.read 0[0] : !llvm.void
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref i32) {
    // expected-error @below {{bytes 0 to 5 are not within the 4 of argument 0}}
    %0 = kabi.span 0[0, 5]
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref i32) {
    // expected-error @below {{bytes 3 to 2 are not within the 4 of argument 0}}
    %0 = kabi.span 0[3, 2]
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(memref<f32>) {
    // expected-error @below {{the descriptor of a memref has no address}}
    %0 = kabi.span 0[0, 8]
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(i17) {
    // expected-error @below {{argument 0 is not an integer of at most 16 bits}}
    %0 = kabi.extended sext 0
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(byref i8) {
    // expected-error @below {{argument 0 is not an integer of at most 16 bits}}
    %0 = kabi.extended zext 0
    kabi.return
  }
}
