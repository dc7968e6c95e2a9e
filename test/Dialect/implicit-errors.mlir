// RUN: %verify

gpu.module @m {
  kabi.kernel @k() {
    // expected-error @below {{group_size_x has type 'i16', not 'i32'}}
    %0 = kabi.implicit group_size_x : i32
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    // expected-error @below {{heap_v1 has type '!llvm.ptr<1>', not '!llvm.ptr'}}
    %0 = kabi.implicit heap_v1 : !llvm.ptr
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k() {
    // expected-error @below {{requires attribute 'field'}}
    %0 = "kabi.implicit"() : () -> i16
    kabi.return
  }
}
