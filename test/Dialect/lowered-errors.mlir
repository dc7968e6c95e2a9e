// RUN: %verify

// expected-error @below {{expects parent op 'gpu.module'}}
kabi.bitcode @b "BC\C0\DE"

// -----

gpu.module @m {
  // expected-error @below {{does not hold LLVM bitcode}}
  kabi.bitcode @b "define void @f()"
}

// -----

// expected-error @below {{a signature is an array of #kabi.argument}}
module attributes {test.a = #kabi.kernel_abi<"k", [i32], <pack, size 0, align 4, preload 0, []>>} {}

// -----

// expected-error @below {{'preserve' needs a slot for each of the 1 arguments}}
module attributes {test.a = #kabi.kernel_abi<"k", [#kabi.argument<i32>], <preserve, size 0, align 4, preload 0, []>>} {}

// -----

// expected-error @below {{the kernel has arguments of 1048577 bytes}}
module attributes {test.a = #kabi.kernel_abi<"k", [#kabi.argument<!llvm.array<1048576 x i8>>, #kabi.argument<i8>], <pack, size 0, align 4, preload 0, []>>} {}

// -----

// expected-error @below {{unknown attribute "kabi.other"}}
module attributes {kabi.other} {}

// -----

// expected-error @below {{"kabi.keep_flat" belongs on a gpu.module or an argument}}
module attributes {kabi.keep_flat} {}

// -----

// expected-error @below {{"kabi.keep_flat" cannot be false}}
gpu.module @m attributes {kabi.keep_flat = false} {}

// -----

// expected-error @below {{"kabi.uses" belongs on an llvm.func without a body}}
llvm.func @f() attributes {kabi.uses = #kabi.uses<none>} {
  llvm.return
}

// -----

// expected-error @below {{"kabi.uses" cannot be "stack"}}
llvm.func @f() attributes {kabi.uses = "stack"}

// -----

// expected-error @below {{"kabi.defined_in" cannot be @a::@b}}
llvm.func @f() attributes {kabi.defined_in = @a::@b}

// -----

// expected-error @below {{"kabi.abi" belongs on an llvm.func with a body}}
llvm.func @f() attributes {kabi.abi = #kabi.kernel_abi<"f", [], <pack, size 0, align 4, preload 0, []>>}

// -----

gpu.module @m {
  // expected-error @below {{"kabi.defined_in" names @nothing, which is no kabi.bitcode of this module}}
  llvm.func @f() attributes {kabi.defined_in = @nothing}
}

// -----

// expected-error @below {{"kabi.has_libraries" belongs on a kabi.bitcode}}
llvm.func @f() attributes {kabi.has_libraries}
