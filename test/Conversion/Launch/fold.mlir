// RUN: kabi-opt %s --split-input-file --kabi-fold-arguments --remarks-filter-missed=kabi 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark: < %t

// Only what every launch agrees on is folded, and the signature stays.
// CHECK-LABEL: kabi.kernel nested @agree(i32, i32, i32, i32, !llvm.ptr)
// CHECK-DAG:   %[[FIVE:.*]] = llvm.mlir.constant(5 : i32)
// CHECK-DAG:   %[[NULL:.*]] = llvm.mlir.zero : !llvm.ptr
// CHECK:       %[[B:.*]] = kabi.read 1[0]
// CHECK:       %[[C:.*]] = kabi.read 1[0]
// CHECK:       %[[D:.*]] = kabi.read 3[0]
// CHECK:       llvm.call @use(%[[FIVE]], %[[B]], %[[C]], %[[D]], %[[NULL]])
gpu.module @kernels {
  llvm.func @use(i32, i32, i32, i32, !llvm.ptr)
  kabi.kernel nested @agree(i32, i32, i32, i32, !llvm.ptr) {
    %a = kabi.arg 0 : i32
    %b = kabi.arg 1 : i32
    %c = kabi.arg 2 : i32
    %d = kabi.arg 3 : i32
    %p = kabi.arg 4 : !llvm.ptr
    llvm.call @use(%a, %b, %c, %d, %p) : (i32, i32, i32, i32, !llvm.ptr) -> ()
    kabi.return
  }
}
func.func @host(%n: index, %x: i32) {
  %five = arith.constant 5 : i32
  %also = llvm.mlir.constant(5 : index) : i32
  %six = arith.constant 6 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  kabi.launch @kernels::@agree blocks(%n, %n, %n) threads(%n, %n, %n) : index
      args(%five, %x, %x, %x, %null : i32, i32, i32, i32, !llvm.ptr)
  kabi.launch @kernels::@agree blocks(%n, %n, %n) threads(%n, %n, %n) : index
      args(%also, %six, %six, %five, %null : i32, i32, i32, i32, !llvm.ptr)
  return
}

// -----

// CHECK-LABEL: @pointers
// CHECK-NEXT:  kabi.read 0[0]
// CHECK-NEXT:  kabi.read 1[0]
// CHECK-NEXT:  kabi.read 0[0]
// CHECK-NEXT:  kabi.read 3[0]
// CHECK-NEXT:  kabi.read 4[0]
// REMARK: remark: {{.*}}argument 1 equals argument 0 at every launch in view, but their attributes differ
gpu.module @kernels {
  llvm.func @use(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr<3>, !llvm.ptr<3>)
  kabi.kernel private @pointers(!llvm.ptr {llvm.noalias}, !llvm.ptr, !llvm.ptr {llvm.noalias},
                                !llvm.ptr<3>, !llvm.ptr<3>) {
    %a = kabi.arg 0 : !llvm.ptr
    %b = kabi.arg 1 : !llvm.ptr
    %c = kabi.arg 2 : !llvm.ptr
    %d = kabi.arg 3 : !llvm.ptr<3>
    %e = kabi.arg 4 : !llvm.ptr<3>
    llvm.call @use(%a, %b, %c, %d, %e) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr<3>, !llvm.ptr<3>) -> ()
    kabi.return
  }
}
func.func @host(%n: index, %p: !llvm.ptr, %size: !llvm.ptr<3>) {
  kabi.launch @kernels::@pointers blocks(%n, %n, %n) threads(%n, %n, %n) : index
      args(%p, %p, %p, %size, %size : !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr<3>, !llvm.ptr<3>)
  return
}

// -----

// A constant that decides a branch leaves another argument unread.
// CHECK-LABEL: @branch
// CHECK-NEXT:  kabi.return
gpu.module @kernels {
  llvm.func @use(i32)
  kabi.kernel private @branch(i1, i32) {
    %enabled = kabi.arg 0 : i1
    %value = kabi.arg 1 : i32
    scf.if %enabled {
      llvm.call @use(%value) : (i32) -> ()
    }
    kabi.return
  }
}
func.func @host(%n: index, %x: i32) {
  %false = arith.constant false
  kabi.launch @kernels::@branch blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%false, %x : i1, i32)
  return
}

// -----

// CHECK-LABEL: @widened
// CHECK-NOT:   kabi.extended
// CHECK:       llvm.mlir.constant(-3 : i8)
gpu.module @kernels {
  llvm.func @use(i32)
  kabi.kernel private @widened(i8) {
    %value = kabi.extended sext 0
    llvm.call @use(%value) : (i32) -> ()
    kabi.return
  }
}
func.func @host(%n: index) {
  %value = arith.constant -3 : i8
  kabi.launch @kernels::@widened blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%value : i8)
  return
}

// -----

// CHECK-LABEL: @exposed
// CHECK-COUNT-4: kabi.arg 0
// REMARK: remark: {{.*}}argument 0 is one constant at every launch in view, but the kernel is public
// REMARK: remark: {{.*}}but something else refers to the kernel or its module
// REMARK: remark: {{.*}}but something else refers to the kernel or its module
gpu.module @exposed {
  kabi.kernel @public(i32) {
    %value = kabi.arg 0 : i32
    kabi.return
  }
  kabi.kernel private @named(i32) {
    %value = kabi.arg 0 : i32
    kabi.return
  }
  kabi.kernel private @never_launched(i32) {
    %value = kabi.arg 0 : i32
    kabi.return
  }
}
gpu.module @handed_on {
  kabi.kernel private @inside(i32) {
    %value = kabi.arg 0 : i32
    kabi.return
  }
}
func.func @host(%n: index) attributes {uses = [@exposed::@named, @handed_on]} {
  %five = arith.constant 5 : i32
  kabi.launch @exposed::@public blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%five : i32)
  kabi.launch @exposed::@named blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%five : i32)
  kabi.launch @handed_on::@inside blocks(%n, %n, %n) threads(%n, %n, %n) : index args(%five : i32)
  return
}
