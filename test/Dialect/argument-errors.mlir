// RUN: %verify

// expected-error @below {{expected a type}}
module attributes {test.a = #kabi.argument<name: >} {}

// -----

// expected-error @below {{expected ':'}}
module attributes {test.a = #kabi.argument<name i32>} {}

// -----

// expected-error @below {{type 'tensor<4xf32>' cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<tensor<4xf32>>} {}

// -----

// expected-error @below {{type '() -> ()' cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<() -> ()>} {}

// -----

// expected-error @below {{type 'i0' cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<i0>} {}

// -----

// expected-error @below {{type 'f80' cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<f80>} {}

// -----

// expected-error @below {{type '!kabi.ref<i32>' cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<!kabi.ref<i32>>} {}

// -----

// expected-error @below {{is unranked, so its descriptor stays on the host}}
module attributes {test.a = #kabi.argument<memref<*xf32>>} {}

// -----

// expected-error @below {{has no strided layout}}
module attributes {test.a = #kabi.argument<memref<4xf32, affine_map<(i) -> (i mod 2)>>>} {}

// -----

// expected-error @below {{is in an unknown memory space}}
module attributes {test.a = #kabi.argument<memref<4xf32, "far">>} {}

// -----

// expected-error @below {{cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<tuple<i32>>} {}

// -----

// expected-error @below {{has no fixed size}}
module attributes {test.a = #kabi.argument<vector<[4]xf32>>} {}

// -----

// expected-error @below {{is opaque}}
module attributes {test.a = #kabi.argument<!llvm.struct<"s", opaque>>} {}

// -----

// expected-error @below {{type 'index' is no LLVM type, so no struct or array can hold it}}
module attributes {test.a = #kabi.argument<!llvm.struct<(i32, index)>>} {}

// -----

// expected-error @below {{type 'memref<f32>' is no LLVM type}}
module attributes {test.a = #kabi.argument<!llvm.array<2 x memref<f32>>>} {}

// -----

// expected-error @below {{a pointer in address space 9 cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<!llvm.ptr<9>>} {}

// -----

// expected-error @below {{a pointer in address space 9 cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<byref !llvm.struct<(array<2 x ptr<9>>)>>} {}

// -----

// expected-error @below {{a pointer in address space 9 cannot be passed to a kernel}}
module attributes {test.a = #kabi.argument<memref<4xf32, 9>>} {}

// -----

// expected-error @below {{exceeds the nesting limit of 256}}
module attributes {test.a = #kabi.argument<!llvm.struct<"s", (struct<"s">)>>} {}

// -----

// expected-error @below {{exceeds the limit of 1048576 bytes}}
module attributes {test.a = #kabi.argument<!llvm.array<1048577 x i8>>} {}

// -----

// expected-error @below {{exceeds the limit of 1048576 bytes}}
module attributes {test.a = #kabi.argument<!llvm.array<4611686018427387904 x i32>>} {}

// -----

// expected-error @below {{exceeds the limit of 1048576 bytes}}
module attributes {test.a = #kabi.argument<!llvm.struct<(array<1048576 x i8>, i8)>>} {}

// -----

// expected-error @below {{exceeds the limit of 1048576 bytes}}
module attributes {test.a = #kabi.argument<vector<4294967296xf32>>} {}

// -----

// expected-error @below {{only a byref argument has an alignment}}
module attributes {test.a = #kabi.argument<i32 align 4>} {}

// -----

// expected-error @below {{alignment 3 is not a power of two}}
module attributes {test.a = #kabi.argument<byref i32 align 3>} {}

// -----

// expected-error @below {{alignment 2097152 exceeds the limit of 1048576}}
module attributes {test.a = #kabi.argument<byref i32 align 2097152>} {}

// -----

// expected-error @below {{a memref cannot be byref}}
module attributes {test.a = #kabi.argument<byref memref<4xf32>>} {}

// -----

// expected-error @below {{llvm.align must be a power of two of at most 2^32, not "8"}}
module attributes {test.a = #kabi.argument<!llvm.ptr {llvm.align = "8"}>} {}

// -----

// expected-error @below {{llvm.align must be a power of two of at most 2^32, not 12}}
module attributes {test.a = #kabi.argument<!llvm.ptr {llvm.align = 12}>} {}

// -----

// expected-error @below {{llvm.dereferenceable must be a number of bytes, not -1}}
module attributes {test.a = #kabi.argument<!llvm.ptr {llvm.dereferenceable = -1}>} {}

// -----

// expected-error @below {{llvm.noalias must be a unit attribute, not false}}
module attributes {test.a = #kabi.argument<!llvm.ptr {llvm.noalias = false}>} {}

// -----

// expected-error @below {{write 'byref <type> align <bytes>', not llvm.byref}}
module attributes {test.a = #kabi.argument<!llvm.ptr<4> {llvm.byref = i32}>} {}

// -----

// expected-error @below {{write 'byref <type> align <bytes>', not llvm.align}}
module attributes {test.a = #kabi.argument<byref i32 {llvm.align = 16}>} {}

// -----

// expected-error @below {{cannot be both signext and zeroext}}
module attributes {test.a = #kabi.argument<i8 {llvm.signext, llvm.zeroext}>} {}

// -----

// expected-error @below {{kabi.metadata must be a dictionary}}
module attributes {test.a = #kabi.argument<i32 {kabi.metadata}>} {}

// -----

// expected-error @below {{kabi.metadata cannot hold offset = "8"}}
module attributes {test.a = #kabi.argument<i32 {kabi.metadata = {offset = "8"}}>} {}

// -----

// expected-error @below {{kabi.metadata cannot hold value_kind = "hidden_none"}}
module attributes {test.a = #kabi.argument<i32 {kabi.metadata = {value_kind = "hidden_none"}}>} {}

// -----

// expected-error @below {{unknown attribute "kabi.keepflat"}}
module attributes {test.a = #kabi.argument<!llvm.ptr {kabi.keepflat}>} {}
