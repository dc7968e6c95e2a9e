// RUN: kabi-opt %s -p 'builtin.module(kabi-raise, gpu.module(kabi-convert-bodies, kabi-optimize-bodies))' -o %t
// RUN: FileCheck %s < %t

// A second run finds nothing to do.
// RUN: kabi-opt %t -p 'builtin.module(gpu.module(kabi-optimize-bodies))' | diff - %t

!table = !llvm.array<64 x i32>
gpu.module @m [#kabi.target<chip = "gfx942", abi = pack>] {
  // Arithmetic on arguments is raised, but not a division, which may trap.
  // CHECK-LABEL: kabi.kernel @arithmetic(i32, i32, !llvm.ptr<1> {llvm.writeonly})
  // CHECK-DAG: %[[A:.*]] = kabi.read 0[0]
  // CHECK-DAG: %[[B:.*]] = kabi.read 1[0]
  // CHECK-DAG: %[[OUT:.*]] = kabi.read 2[0]
  // CHECK: %[[PRODUCT:.*]] = llvm.mul {{.*}} overflow<nsw>
  // CHECK: %[[SUM:.*]] = llvm.add {{.*}}%[[PRODUCT]]
  // CHECK-NEXT: kabi.body "arithmetic" in @{{.*}}(%[[SUM]], %[[B]], %[[OUT]] : {{.*}}) uses <none>{{$}}
  gpu.func @arithmetic(%a: i32, %b: i32, %out: !llvm.ptr<1>) kernel {
    %one = arith.constant 1 : i32
    %product = arith.muli %a, %b overflow<nsw> : i32
    %sum = arith.addi %product, %one : i32
    %quotient = arith.divui %sum, %b : i32
    llvm.store %quotient, %out : i32, !llvm.ptr<1>
    gpu.return
  }

  // The span is whole, and the facts are left for the rewrites to use.
  // CHECK-LABEL: kabi.kernel @facts(
  // CHECK: kabi.span 0[0, 256]
  // CHECK: kabi.body "facts" {{.*}} reads [#kabi.extent<{{[0-9]}} from 0 to 32>] global []
  gpu.func @facts(%table: !llvm.ptr<4> {llvm.byref = !table}, %rows: !llvm.ptr {kabi.keep_flat}) kernel {
    %eight = arith.constant 8 : i32
    %lane = rocdl.workitem.id.x : i32
    %inside = arith.cmpi ult, %lane, %eight : i32
    scf.if %inside {
      %at = llvm.getelementptr inbounds %table[0, %lane] : (!llvm.ptr<4>, i32) -> !llvm.ptr<4>, !table
      %v = llvm.load %at : !llvm.ptr<4> -> i32
      %row = llvm.load %rows : !llvm.ptr -> !llvm.ptr
      llvm.store %v, %row : i32, !llvm.ptr
    }
    gpu.return
  }
}
