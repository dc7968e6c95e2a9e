// RUN: %round-trip

// CHECK: gpu.module @m attributes {kabi.keep_flat}
gpu.module @m attributes {kabi.keep_flat} {
  // CHECK: kabi.bitcode @unit bodies "BC\C0\DE\00\22"
  kabi.bitcode @unit bodies "BC\C0\DE\00\22"
  // CHECK: kabi.bitcode @library "BC\C0\DE" {test.a}
  kabi.bitcode @library "BC\C0\DE" {test.a}

  // CHECK: {kabi.defined_in = @library, kabi.uses = #kabi.uses<hostcall_buffer, segment_ptr, stack, local_address>}
  llvm.func @body(!llvm.ptr) attributes {kabi.defined_in = @library, kabi.uses = #kabi.uses<stack, local_address, segment_ptr, hostcall_buffer>}
  // CHECK: #kabi.uses<none>
  llvm.func @plain() attributes {kabi.uses = #kabi.uses<none>}

  // CHECK:      kabi.abi = #kabi.kernel_abi<"k", [#kabi.argument<p: !llvm.ptr>], <pack, size 8, align 8, preload 0, [
  // CHECK-NEXT:   at 0 size 8 align 8 = arg 0[0]
  // CHECK-NEXT: ]>>
  llvm.func @k.packed(%p: !llvm.ptr) attributes {
    kabi.abi = #kabi.kernel_abi<"k", [#kabi.argument<p: !llvm.ptr>],
                                <pack, size 8, align 8, preload 0, [at 0 size 8 align 8 = arg 0[0]]>>
  } {
    // CHECK: kabi.body "k" in @unit(%{{.*}} : !llvm.ptr) uses <stack> reads [#kabi.extent<0 from -4 to 32>] global [0]
    kabi.body "k" in @unit(%p : !llvm.ptr) uses <stack> reads [#kabi.extent<0 from -4 to 32>] global [0]
    llvm.return
  }
}
