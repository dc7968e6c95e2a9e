// RUN: kabi-opt %s --kabi-raise --kabi-split-arguments | FileCheck %s
// RUN: kabi-opt %s --kabi-raise --kabi-split-arguments --remarks-filter=kabi -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK

!table = !llvm.array<16 x i32>
gpu.module @kernels {
  llvm.func @reader(%table: !llvm.ptr, %i: i32) -> i32 {
    %at = llvm.getelementptr %table[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    %v = llvm.load %at : !llvm.ptr -> i32
    llvm.return %v : i32
  }
  llvm.func @writer(%table: !llvm.ptr, %i: i32) {
    llvm.store %i, %table : i32, !llvm.ptr
    llvm.return
  }
  llvm.func @unknown(!llvm.ptr)

  // CHECK-LABEL: @read_by_callee
  // CHECK-NOT: llvm.alloca
  // CHECK: %[[SPAN:.*]] = kabi.span 0[0, 64]
  // CHECK: %[[FLAT:.*]] = llvm.addrspacecast %[[SPAN]]
  // CHECK: llvm.call @reader(%[[FLAT]],
  // REMARK: bytes 0 to 64 of argument 0 stay in the segment: they are copied, or indexed at run time
  llvm.func @read_by_callee(%table: !llvm.ptr {llvm.byval = !table}, %i: i32) attributes {rocdl.kernel} {
    %v = llvm.call @reader(%table, %i) : (!llvm.ptr, i32) -> i32
    llvm.return
  }

  // CHECK-LABEL: @stored_value
  // CHECK-NOT: llvm.alloca
  // CHECK: kabi.read 0[20] : i32
  llvm.func @stored_value(%table: !table, %out: !llvm.ptr) attributes {rocdl.kernel} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %copy = llvm.alloca %one x !table : (i32) -> !llvm.ptr<5>
    llvm.intr.lifetime.start %copy : !llvm.ptr<5>
    llvm.store %table, %copy : !table, !llvm.ptr<5>
    %at = llvm.getelementptr %copy[5] : (!llvm.ptr<5>) -> !llvm.ptr<5>, i32
    %v = llvm.load %at : !llvm.ptr<5> -> i32
    llvm.store %v, %out : i32, !llvm.ptr
    llvm.return
  }

  // CHECK-LABEL: @written_by_callee
  // CHECK: llvm.alloca
  // REMARK: the stack copy of argument 0 stays: 'llvm.store' may write to it
  llvm.func @written_by_callee(%table: !llvm.ptr {llvm.byval = !table}, %i: i32) attributes {rocdl.kernel} {
    llvm.call @writer(%table, %i) : (!llvm.ptr, i32) -> ()
    llvm.return
  }

  // CHECK-LABEL: @escapes
  // CHECK: llvm.alloca
  // REMARK: the stack copy of argument 0 stays: 'llvm.call' may keep its address
  llvm.func @escapes(%table: !llvm.ptr {llvm.byval = !table}) attributes {rocdl.kernel} {
    llvm.call @unknown(%table) : (!llvm.ptr) -> ()
    llvm.return
  }

  // CHECK-LABEL: @over_aligned
  // CHECK: llvm.alloca
  // REMARK: the stack copy of argument 0 stays: it is aligned more strictly than the argument
  llvm.func @over_aligned(%table: !table, %i: i32) attributes {rocdl.kernel} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %copy = llvm.alloca %one x !table {alignment = 16} : (i32) -> !llvm.ptr
    llvm.store %table, %copy : !table, !llvm.ptr
    %v = llvm.call @reader(%copy, %i) : (!llvm.ptr, i32) -> i32
    llvm.return
  }

  // CHECK-LABEL: @partly_filled
  // CHECK: llvm.alloca
  // REMARK: the stack copy of argument 0 stays: it is larger than what is copied into it
  llvm.func @partly_filled(%i: i32) attributes {rocdl.kernel} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %copy = llvm.alloca %one x !table : (i32) -> !llvm.ptr
    llvm.store %i, %copy : i32, !llvm.ptr
    %v = llvm.call @reader(%copy, %i) : (!llvm.ptr, i32) -> i32
    llvm.return
  }
}
