// HIP sends gfx1250 a packet that has no grid size, and v4 has no other.
// RUN: kabi-opt %s --split-input-file --verify-diagnostics -o /dev/null \
// RUN:   -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx1250 code-object-version=4})'
// RUN: kabi-opt %s --split-input-file -o /dev/null -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx1250})'
// RUN: kabi-opt %s --split-input-file -o /dev/null \
// RUN:   -p 'builtin.module(kabi-lower-to-hsaco{chip=gfx1201 code-object-version=4})'

gpu.module @m {
  // expected-error @below {{needs the size of the grid, which code object v4 does not have on gfx1250}}
  kabi.kernel @k(!llvm.ptr<1>) {
    %out = kabi.arg 0 : !llvm.ptr<1>
    %value = kabi.implicit block_count_y : i32
    llvm.store %value, %out : i32, !llvm.ptr<1>
    kabi.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{needs grid_dims, which code object v4 does not have}}
  kabi.kernel @k(!llvm.ptr<1>) {
    %out = kabi.arg 0 : !llvm.ptr<1>
    %value = kabi.implicit grid_dims : i16
    llvm.store %value, %out : i16, !llvm.ptr<1>
    kabi.return
  }
}

// -----

gpu.module @m {
  kabi.kernel @k(!llvm.ptr<1>) {
    %out = kabi.arg 0 : !llvm.ptr<1>
    %value = kabi.implicit group_size_x : i16
    llvm.store %value, %out : i16, !llvm.ptr<1>
    kabi.return
  }
}
