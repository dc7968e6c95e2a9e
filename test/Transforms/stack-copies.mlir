// RUN: kabi-opt %s --kabi-split-arguments --remarks-filter=kabi 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

!table = !llvm.array<16 x i32>
gpu.module @kernels {
  kabi.bitcode @unit bodies "BC\C0\DE"

  // CHECK-LABEL: @only_read
  // CHECK-NOT: llvm.alloca
  // CHECK: %[[SPAN:.*]] = kabi.span 0[0, 64]
  // CHECK: %[[FLAT:.*]] = llvm.addrspacecast %[[SPAN]]
  // CHECK: kabi.body "only_read" in @unit(%[[FLAT]] :
  // REMARK: bytes 0 to 64 of argument 0 stay in the segment: they are copied, or indexed at run time
  kabi.kernel @only_read(byref !table) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %size = llvm.mlir.constant(64 : i64) : i64
    %table = kabi.span 0[0, 64]
    %copy = llvm.alloca %one x !table {alignment = 4} : (i32) -> !llvm.ptr<5>
    "llvm.intr.memcpy"(%copy, %table, %size) <{isVolatile = false}> : (!llvm.ptr<5>, !llvm.ptr<4>, i64) -> ()
    %flat = llvm.addrspacecast %copy : !llvm.ptr<5> to !llvm.ptr
    kabi.body "only_read" in @unit(%flat : !llvm.ptr) uses <none> reads [#kabi.extent<0 from 0 to 64>]
    kabi.return
  }

  // CHECK-LABEL: @may_be_written
  // CHECK: llvm.alloca
  // REMARK: the stack copy of argument 0 stays: it is not known to be only read
  kabi.kernel @may_be_written(byref !table) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %size = llvm.mlir.constant(64 : i64) : i64
    %table = kabi.span 0[0, 64]
    %copy = llvm.alloca %one x !table {alignment = 4} : (i32) -> !llvm.ptr<5>
    "llvm.intr.memcpy"(%copy, %table, %size) <{isVolatile = false}> : (!llvm.ptr<5>, !llvm.ptr<4>, i64) -> ()
    %flat = llvm.addrspacecast %copy : !llvm.ptr<5> to !llvm.ptr
    kabi.body "may_be_written" in @unit(%flat : !llvm.ptr) uses <none>
    kabi.return
  }

  // CHECK-LABEL: @over_aligned
  // CHECK: llvm.alloca
  // REMARK: the stack copy of argument 0 stays: it is aligned more strictly than the argument
  kabi.kernel @over_aligned(byref !table) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %size = llvm.mlir.constant(64 : i64) : i64
    %table = kabi.span 0[0, 64]
    %copy = llvm.alloca %one x !table {alignment = 16} : (i32) -> !llvm.ptr<5>
    "llvm.intr.memcpy"(%copy, %table, %size) <{isVolatile = false}> : (!llvm.ptr<5>, !llvm.ptr<4>, i64) -> ()
    %flat = llvm.addrspacecast %copy : !llvm.ptr<5> to !llvm.ptr
    kabi.body "over_aligned" in @unit(%flat : !llvm.ptr) uses <none> reads [#kabi.extent<0 from 0 to 64>]
    kabi.return
  }

  // CHECK-LABEL: @partly_filled
  // CHECK: llvm.alloca
  // REMARK: the stack copy of argument 0 stays: it is larger than what is copied into it
  kabi.kernel @partly_filled(byref !table) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %size = llvm.mlir.constant(60 : i64) : i64
    %table = kabi.span 0[0, 64]
    %copy = llvm.alloca %one x !table {alignment = 4} : (i32) -> !llvm.ptr<5>
    "llvm.intr.memcpy"(%copy, %table, %size) <{isVolatile = false}> : (!llvm.ptr<5>, !llvm.ptr<4>, i64) -> ()
    %flat = llvm.addrspacecast %copy : !llvm.ptr<5> to !llvm.ptr
    kabi.body "partly_filled" in @unit(%flat : !llvm.ptr) uses <none> reads [#kabi.extent<0 from 0 to 64>]
    kabi.return
  }
}
