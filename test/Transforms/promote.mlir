// RUN: kabi-opt %s --mlir-disable-threading --remarks-filter=kabi 2> %t \
// RUN:   -p 'builtin.module(kabi-attach-target{chip=gfx942}, kabi-raise, gpu.module(kabi-convert-bodies, kabi-optimize-bodies, kabi-split-arguments, kabi-promote-pointers))' \
// RUN:   | FileCheck %s
// RUN: kabi-compile %s --chip=gfx942 --emit=llvm | FileCheck %s --check-prefix=LLVM
// RUN: FileCheck %s --check-prefix=REMARK < %t

gpu.module @kernels {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : i32

  // A list is followed to any depth, past stores, and without inbounds.
  // CHECK-LABEL: @list
  // CHECK: kabi.read 0[8] : !llvm.ptr<1>
  // CHECK: kabi.body {{.*}} global [0]
  // LLVM-LABEL: @list.lowered(
  // LLVM: load ptr addrspace(1), ptr
  kabi.kernel @list(byref !llvm.struct<(i32, ptr)>) {
    %s = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, ptr)>>
    %head = kabi.field %s[1] : !kabi.ref<!llvm.struct<(i32, ptr)>> -> !llvm.ptr
    %null = llvm.mlir.zero : !llvm.ptr
    llvm.br ^loop(%head : !llvm.ptr)
  ^loop(%node: !llvm.ptr):
    llvm.store %head, %node : !llvm.ptr, !llvm.ptr
    %link = llvm.getelementptr %node[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
    %next = llvm.load %link : !llvm.ptr -> !llvm.ptr
    %done = llvm.icmp "eq" %next, %null : !llvm.ptr
    llvm.cond_br %done, ^end, ^loop(%next : !llvm.ptr)
  ^end:
    kabi.return
  }

  // CHECK-LABEL: @parks_lds
  // CHECK: kabi.read 0[0] : !llvm.ptr<1>
  // CHECK: kabi.body {{.*}} global []
  // REMARK: stay flat: the kernel may leave an LDS or scratch address in memory
  kabi.kernel @parks_lds(!llvm.ptr) {
    %table = kabi.arg 0 : !llvm.ptr
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %flat = llvm.addrspacecast %tile : !llvm.ptr<3> to !llvm.ptr
    llvm.store %flat, %table : !llvm.ptr, !llvm.ptr
    %other = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
    %row = llvm.load %other : !llvm.ptr -> !llvm.ptr
    llvm.store %table, %row : !llvm.ptr, !llvm.ptr
    kabi.return
  }

  llvm.func @park(%table: !llvm.ptr) attributes {no_inline} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %local = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %local, %table : !llvm.ptr, !llvm.ptr
    llvm.return
  }

  // CHECK-LABEL: @callee_parks_scratch
  // CHECK: kabi.body {{.*}} global []
  // REMARK: stay flat: the kernel may leave an LDS or scratch address in memory
  kabi.kernel @callee_parks_scratch(!llvm.ptr) {
    %table = kabi.arg 0 : !llvm.ptr
    llvm.call @park(%table) : (!llvm.ptr) -> ()
    %other = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
    %row = llvm.load %other : !llvm.ptr -> !llvm.ptr
    llvm.store %table, %row : !llvm.ptr, !llvm.ptr
    kabi.return
  }

  // CHECK-LABEL: @one_argument_opts_out
  // CHECK: kabi.body {{.*}} global [1]
  // LLVM-LABEL: @one_argument_opts_out.lowered(
  // LLVM: load ptr, ptr
  // LLVM: load ptr addrspace(1), ptr
  kabi.kernel @one_argument_opts_out(!llvm.ptr {kabi.keep_flat}, !llvm.ptr) {
    %a = kabi.arg 0 : !llvm.ptr
    %b = kabi.arg 1 : !llvm.ptr
    %x = llvm.load %a : !llvm.ptr -> !llvm.ptr
    %y = llvm.load %b : !llvm.ptr -> !llvm.ptr
    llvm.store %x, %y : !llvm.ptr, !llvm.ptr
    kabi.return
  }
}

gpu.module @opted_out attributes {kabi.keep_flat} {
  // CHECK-LABEL: @module_opts_out
  // CHECK: kabi.read 0[0] : !llvm.ptr<1>
  // CHECK: kabi.body {{.*}} global []
  kabi.kernel @module_opts_out(!llvm.ptr) {
    %a = kabi.arg 0 : !llvm.ptr
    %x = llvm.load %a : !llvm.ptr -> !llvm.ptr
    llvm.store %a, %x : !llvm.ptr, !llvm.ptr
    kabi.return
  }
}
