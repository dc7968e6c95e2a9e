// RUN: %round-trip

// Types.

// CHECK: #kabi.argument<i1>
module attributes {test.a = #kabi.argument<i1>} {}

// CHECK: #kabi.argument<si7>
module attributes {test.a = #kabi.argument<si7>} {}

// CHECK: #kabi.argument<index>
module attributes {test.a = #kabi.argument<index>} {}

// CHECK: #kabi.argument<bf16>
module attributes {test.a = #kabi.argument<bf16>} {}

// CHECK: #kabi.argument<f8E4M3FN>
module attributes {test.a = #kabi.argument<f8E4M3FN>} {}

// CHECK: #kabi.argument<complex<f32>>
module attributes {test.a = #kabi.argument<complex<f32>>} {}

// CHECK: #kabi.argument<vector<3xf16>>
module attributes {test.a = #kabi.argument<vector<3xf16>>} {}

// CHECK: #kabi.argument<vector<2x3xf32>>
module attributes {test.a = #kabi.argument<vector<2x3xf32>>} {}

// CHECK: #kabi.argument<!llvm.ptr<3>>
module attributes {test.a = #kabi.argument<!llvm.ptr<3>>} {}

// CHECK: #kabi.argument<memref<?x4xf32, strided<[?, 1], offset: ?>>>
module attributes {test.a = #kabi.argument<memref<?x4xf32, strided<[?, 1], offset: ?>>>} {}

// CHECK: #kabi.argument<memref<f32, #gpu.address_space<global>>>
module attributes {test.a = #kabi.argument<memref<f32, #gpu.address_space<global>>>} {}

// CHECK: #kabi.argument<!llvm.struct<packed (i8, array<0 x i32>)>>
module attributes {test.a = #kabi.argument<!llvm.struct<packed (i8, array<0 x i32>)>>} {}

// CHECK: #kabi.argument<byref i64 align 1>
module attributes {test.a = #kabi.argument<byref i64 align 1>} {}

// CHECK: #kabi.argument<job: byref !llvm.struct<(i32, ptr)> align 16 {llvm.noundef}>
module attributes {test.a = #kabi.argument<job: byref !llvm.struct<(i32, ptr)> align 16 {llvm.noundef}>} {}

// CHECK: #kabi.argument<i8 {llvm.signext}>
module attributes {test.a = #kabi.argument<i8 {llvm.signext}>} {}

// CHECK: #kabi.argument<p: !llvm.ptr {kabi.keep_flat, llvm.align = 16 : i64, llvm.noalias, other.fact = "kept"}>
module attributes {test.a = #kabi.argument<p: !llvm.ptr {kabi.keep_flat, llvm.align = 16 : i64, llvm.noalias, other.fact = "kept"}>} {}

// CHECK: #kabi.argument<!llvm.ptr<1> {kabi.metadata = {access = "read_only", is_const, type_name = "image2d_t", value_kind = "image"}}>
module attributes {test.a = #kabi.argument<!llvm.ptr<1> {kabi.metadata = {access = "read_only", is_const, type_name = "image2d_t", value_kind = "image"}}>} {}

// Names are quoted only where they could be taken for something else.

// CHECK: #kabi.argument<align: i32>
module attributes {test.a = #kabi.argument<align: i32>} {}

// CHECK: #kabi.argument<true: i32>
module attributes {test.a = #kabi.argument<true: i32>} {}

// CHECK: #kabi.argument<a.b$c: i32>
module attributes {test.a = #kabi.argument<a.b$c: i32>} {}

// CHECK: #kabi.argument<_0: i32>
module attributes {test.a = #kabi.argument<_0: i32>} {}

// CHECK: #kabi.argument<index2: i32>
module attributes {test.a = #kabi.argument<index2: i32>} {}

// CHECK: #kabi.argument<i32x: i32>
module attributes {test.a = #kabi.argument<i32x: i32>} {}

// CHECK: #kabi.argument<"i32": i32>
module attributes {test.a = #kabi.argument<"i32": i32>} {}

// CHECK: #kabi.argument<"ui8": i32>
module attributes {test.a = #kabi.argument<"ui8": i32>} {}

// CHECK: #kabi.argument<"f32": i32>
module attributes {test.a = #kabi.argument<"f32": i32>} {}

// CHECK: #kabi.argument<"tf32": i32>
module attributes {test.a = #kabi.argument<"tf32": i32>} {}

// CHECK: #kabi.argument<"f8E5M2": i32>
module attributes {test.a = #kabi.argument<"f8E5M2": i32>} {}

// CHECK: #kabi.argument<"byref": i32>
module attributes {test.a = #kabi.argument<"byref": i32>} {}

// CHECK: #kabi.argument<"memref": i32>
module attributes {test.a = #kabi.argument<"memref": i32>} {}

// CHECK: #kabi.argument<"none": i32>
module attributes {test.a = #kabi.argument<"none": i32>} {}

// CHECK: #kabi.argument<"index": i32>
module attributes {test.a = #kabi.argument<"index": i32>} {}

// CHECK: #kabi.argument<"0": i32>
module attributes {test.a = #kabi.argument<"0": i32>} {}

// CHECK: #kabi.argument<"two words": i32>
module attributes {test.a = #kabi.argument<"two words": i32>} {}

// CHECK: #kabi.argument<"": i32>
module attributes {test.a = #kabi.argument<"": i32>} {}

// CHECK: #kabi.argument<"quote\22 slash\\ line\0A": i32>
module attributes {test.a = #kabi.argument<"quote\22 slash\\ line\0A": i32>} {}

// CHECK: #kabi.argument<"\E5\90\8D": i32>
module attributes {test.a = #kabi.argument<"\E5\90\8D": i32>} {}

// CHECK: #kabi.argument<"byref": byref i32>
module attributes {test.a = #kabi.argument<"byref": byref i32>} {}
