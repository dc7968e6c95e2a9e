// RUN: kabi-opt %s --kabi-promote-pointers --mlir-disable-threading --remarks-filter=kabi 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

gpu.module @kernels {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : i32

  // A list is followed to any depth, past stores, and without inbounds.
  // CHECK-LABEL: @list
  // CHECK: kabi.read 0[8] : !llvm.ptr<1>
  // CHECK: llvm.load %{{.*}} : !llvm.ptr -> !llvm.ptr<1>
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
  // CHECK: llvm.load %{{.*}} : !llvm.ptr -> !llvm.ptr{{$}}
  // REMARK: stays flat: the kernel may leave an LDS or scratch address in memory
  kabi.kernel @parks_lds(!llvm.ptr) {
    %table = kabi.arg 0 : !llvm.ptr
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %flat = llvm.addrspacecast %tile : !llvm.ptr<3> to !llvm.ptr
    llvm.store %flat, %table : !llvm.ptr, !llvm.ptr
    %row = llvm.load %table : !llvm.ptr -> !llvm.ptr
    llvm.store %table, %row : !llvm.ptr, !llvm.ptr
    kabi.return
  }

  llvm.func @park(%table: !llvm.ptr) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %local = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %local, %table : !llvm.ptr, !llvm.ptr
    llvm.return
  }

  // CHECK-LABEL: @callee_parks_scratch
  // CHECK: llvm.load %{{.*}} : !llvm.ptr -> !llvm.ptr{{$}}
  // REMARK: stays flat: the kernel may leave an LDS or scratch address in memory
  kabi.kernel @callee_parks_scratch(!llvm.ptr) {
    %table = kabi.arg 0 : !llvm.ptr
    llvm.call @park(%table) : (!llvm.ptr) -> ()
    %row = llvm.load %table : !llvm.ptr -> !llvm.ptr
    llvm.store %table, %row : !llvm.ptr, !llvm.ptr
    kabi.return
  }

  // CHECK-LABEL: @one_argument_opts_out
  // CHECK: llvm.load %{{.*}} : !llvm.ptr -> !llvm.ptr{{$}}
  // CHECK: llvm.load %{{.*}} : !llvm.ptr -> !llvm.ptr<1>
  // REMARK: stays flat: it is not reached by plain loads from promotable arguments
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
  // CHECK: llvm.load %{{.*}} : !llvm.ptr -> !llvm.ptr{{$}}
  kabi.kernel @module_opts_out(!llvm.ptr) {
    %a = kabi.arg 0 : !llvm.ptr
    %x = llvm.load %a : !llvm.ptr -> !llvm.ptr
    llvm.store %a, %x : !llvm.ptr, !llvm.ptr
    kabi.return
  }
}
