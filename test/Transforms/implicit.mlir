// DEFINE: %{options} = abi=preserve
// DEFINE: %{resolve} = kabi-opt %s --kabi-attach-target="chip=gfx942 %{options}" --kabi-resolve-implicit-arguments
// RUN: %{resolve} --remarks-filter=kabi 2> %t | FileCheck %s --check-prefixes=CHECK,V6,PRESERVE
// RUN: FileCheck %s --check-prefix=REMARK < %t
// REDEFINE: %{options} = abi=pack
// RUN: %{resolve} | FileCheck %s --check-prefixes=CHECK,V6,PACK
// REDEFINE: %{options} = abi=pack code-object-version=4
// RUN: %{resolve} | FileCheck %s --check-prefixes=CHECK,V4

gpu.module @kernels {
  llvm.func @use(i32) attributes {kabi.uses = #kabi.uses<none>}
  llvm.func @unknown()

  // A false claim is withdrawn.
  // CHECK-LABEL: @sizes
  // V6-SAME: "amdgpu-no-dispatch-ptr"
  // V6-NOT: "amdgpu-no-implicitarg-ptr"
  // V6: kabi.implicit group_size_y
  // V6: kabi.implicit block_count_z
  // V4-NOT: "amdgpu-no-dispatch-ptr"
  // V4-SAME: "amdgpu-no-implicitarg-ptr"
  // V4: kabi.implicit workgroup_size_y
  // V4: kabi.implicit grid_size_z
  // V4: llvm.udiv
  kabi.kernel @sizes() attributes {passthrough = ["amdgpu-no-implicitarg-ptr"]} {
    %size = gpu.block_dim y
    %count = rocdl.grid.dim.z : i32
    %narrow = arith.index_cast %size : index to i32
    llvm.call @use(%narrow) : (i32) -> ()
    llvm.call @use(%count) : (i32) -> ()
    kabi.return
  }

  // CHECK-LABEL: @partial_groups
  // V6-DAG: kabi.implicit block_count_x
  // V6-DAG: kabi.implicit remainder_x
  // V4: llvm.urem
  // CHECK: llvm.select
  kabi.kernel @partial_groups() attributes {rocdl.uniform_work_group_size = false} {
    %size = rocdl.workgroup.dim.x : i32
    llvm.call @use(%size) : (i32) -> ()
    kabi.return
  }

  // CHECK-LABEL: @declared_size
  // CHECK-NOT: kabi.implicit
  // CHECK: llvm.mlir.constant(8 : i{{16|32}})
  kabi.kernel @declared_size() attributes {gpu.known_block_size = array<i32: 32, 8, 1>} {
    %size = rocdl.workgroup.dim.y : i32
    llvm.call @use(%size) : (i32) -> ()
    kabi.return
  }

  // One load takes two fields of the packet.
  // CHECK-LABEL: @packet
  // PRESERVE: kabi.implicit workgroup_size_x
  // PRESERVE: kabi.implicit workgroup_size_y
  // PACK-SAME: "amdgpu-no-dispatch-ptr"
  // PACK: kabi.implicit group_size_x
  // PACK: kabi.implicit group_size_y
  kabi.kernel @packet() {
    %packet = llvm.call_intrinsic "llvm.amdgcn.dispatch.ptr"() : () -> !llvm.ptr<4>
    %at = llvm.getelementptr %packet[4] : (!llvm.ptr<4>) -> !llvm.ptr<4>, i8
    %both = llvm.load %at : !llvm.ptr<4> -> i32
    llvm.call @use(%both) : (i32) -> ()
    kabi.return
  }

  llvm.func @inner() {
    %buffer = kabi.implicit hostcall_buffer : !llvm.ptr<1>
    llvm.store %buffer, %buffer : !llvm.ptr<1>, !llvm.ptr<1>
    llvm.return
  }
  llvm.func @outer() {
    llvm.call @inner() : () -> ()
    llvm.return
  }

  // CHECK-LABEL: @through_calls
  // CHECK-SAME: "amdgpu-no-heap-ptr", "amdgpu-no-lds-kernel-id"
  kabi.kernel @through_calls() {
    llvm.call @outer() : () -> ()
    kabi.return
  }

  // CHECK-LABEL: @unknown_callee
  // CHECK-SAME: passthrough = []
  // REMARK: the whole implicit block stays: a callee is not known, or any field may be read
  kabi.kernel @unknown_callee() {
    llvm.call @unknown() : () -> ()
    kabi.return
  }
}
