// RUN: %verify

// expected-error @below {{expects parent op 'gpu.module'}}
kabi.kernel @k() {
  kabi.return
}

// -----

func.func @f() {
  // expected-error @below {{expects parent op 'kabi.kernel'}}
  kabi.return
}

// -----

gpu.module @m {
  // expected-error @below {{region with at least 1 blocks}}
  kabi.kernel @k() {}
}

// -----

gpu.module @m {
  // expected-error @below {{requires attribute 'signature'}}
  "kabi.kernel"() <{sym_name = "k"}> ({
    kabi.return
  }) : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{requires attribute 'sym_name'}}
  "kabi.kernel"() <{signature = []}> ({
    kabi.return
  }) : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{attribute 'signature' failed to satisfy constraint}}
  "kabi.kernel"() <{sym_name = "k", signature = [i32]}> ({
    kabi.return
  }) : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{entry block must have 0 arguments}}
  "kabi.kernel"() <{sym_name = "k", signature = [#kabi.argument<i32>]}> ({
  ^entry(%a: i32):
    kabi.return
  }) : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{attribute 'max_preload' failed to satisfy constraint}}
  kabi.kernel @k() max_preload -1 {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has arguments of 1048577 bytes, which exceeds the limit of 1048576 bytes}}
  kabi.kernel @k(!llvm.array<1048576 x i8>, i8) {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{needs a name that is not empty and has no NUL}}
  "kabi.kernel"() <{sym_name = "", signature = []}> ({
    kabi.return
  }) : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{needs a name that is not empty and has no NUL}}
  kabi.kernel @"a\00b"() {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{cannot have the attribute 'function_type', which lowering sets}}
  kabi.kernel @k() attributes {function_type = i32} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{attribute 'passthrough' failed to satisfy constraint}}
  kabi.kernel @k() attributes {passthrough = "a"} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{passthrough holds strings and pairs of strings, not ["a", 1]}}
  kabi.kernel @k() attributes {passthrough = [["a", 1]]} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{amdgpu-implicitarg-num-bytes must be a number of bytes, not 'all'}}
  kabi.kernel @k() attributes {passthrough = [["amdgpu-implicitarg-num-bytes", "all"]]} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{rocdl.reqd_work_group_size must be three sizes}}
  kabi.kernel @k() attributes {rocdl.reqd_work_group_size = array<i32: 64>} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{gpu.known_block_size must be three sizes of a group of at most 1024 work-items}}
  kabi.kernel @k() attributes {gpu.known_block_size = array<i32: 64, 64, 1>} {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: 4 bytes at offset 0 are not within argument 1}}
  kabi.kernel @k(i32) layout <pack, size 32, align 8, preload 0, [at 0 size 4 align 4 = arg 1[0]]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: 4 bytes at offset 2 are not within argument 0}}
  kabi.kernel @k(i32) layout <pack, size 32, align 8, preload 0, [at 0 size 4 align 4 = arg 0[2]]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: 16 bytes at offset 0 are not within argument 0, or one field of its descriptor}}
  kabi.kernel @k(memref<f32>) layout <pack, size 32, align 8, preload 0, [at 0 size 16 align 8 = arg 0[0]]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: only a whole integer of at most 16 bits can be extended}}
  kabi.kernel @k(f16) layout <pack, size 32, align 8, preload 0, [at 0 size 4 align 4 = arg 0[0] zext]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: only a whole integer of at most 16 bits can be extended}}
  kabi.kernel @k(i16) layout <pack, size 32, align 8, preload 0, [at 0 size 4 align 4 = arg 0[1] zext]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: 'reorder' keeps arguments whole, aligned and in order}}
  kabi.kernel @k(i64) layout <reorder, size 32, align 8, preload 0, [at 0 size 4 align 8 = arg 0[0]]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: 'reorder' keeps arguments whole, aligned and in order}}
  kabi.kernel @k(i32, i32) layout <reorder, size 32, align 8, preload 0, [at 0 size 4 align 4 = arg 1[0], at 4 size 4 align 4 = arg 0[0]]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{'reorder' needs a slot for each of the 2 arguments, but there are 1}}
  kabi.kernel @k(i32, i32) layout <reorder, size 32, align 8, preload 0, [at 0 size 4 align 4 = arg 0[0]]> {
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{slot 0: 'preserve' keeps it at offset 0, not 4}}
  kabi.kernel @k(i32) layout <preserve, size 32, align 8, preload 0, [at 4 size 4 align 4 = arg 0[0]]> {
    kabi.return
  }
}
