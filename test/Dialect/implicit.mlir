// RUN: %round-trip

gpu.module @m {
  kabi.kernel @k() {
    %0 = kabi.implicit block_count_x : i32 // CHECK: %block_count_x = kabi.implicit block_count_x : i32
    %1 = kabi.implicit block_count_y : i32 // CHECK: %block_count_y = kabi.implicit block_count_y : i32
    %2 = kabi.implicit block_count_z : i32 // CHECK: %block_count_z = kabi.implicit block_count_z : i32
    %3 = kabi.implicit group_size_x : i16 // CHECK: %group_size_x = kabi.implicit group_size_x : i16
    %4 = kabi.implicit group_size_y : i16 // CHECK: %group_size_y = kabi.implicit group_size_y : i16
    %5 = kabi.implicit group_size_z : i16 // CHECK: %group_size_z = kabi.implicit group_size_z : i16
    %6 = kabi.implicit remainder_x : i16 // CHECK: %remainder_x = kabi.implicit remainder_x : i16
    %7 = kabi.implicit remainder_y : i16 // CHECK: %remainder_y = kabi.implicit remainder_y : i16
    %8 = kabi.implicit remainder_z : i16 // CHECK: %remainder_z = kabi.implicit remainder_z : i16
    %9 = kabi.implicit global_offset_x : i64 // CHECK: %global_offset_x = kabi.implicit global_offset_x : i64
    %10 = kabi.implicit global_offset_y : i64 // CHECK: %global_offset_y = kabi.implicit global_offset_y : i64
    %11 = kabi.implicit global_offset_z : i64 // CHECK: %global_offset_z = kabi.implicit global_offset_z : i64
    %12 = kabi.implicit workgroup_size_x : i16 // CHECK: %workgroup_size_x = kabi.implicit workgroup_size_x : i16
    %13 = kabi.implicit workgroup_size_y : i16 // CHECK: %workgroup_size_y = kabi.implicit workgroup_size_y : i16
    %14 = kabi.implicit workgroup_size_z : i16 // CHECK: %workgroup_size_z = kabi.implicit workgroup_size_z : i16
    %15 = kabi.implicit grid_size_x : i32 // CHECK: %grid_size_x = kabi.implicit grid_size_x : i32
    %16 = kabi.implicit grid_size_y : i32 // CHECK: %grid_size_y = kabi.implicit grid_size_y : i32
    %17 = kabi.implicit grid_size_z : i32 // CHECK: %grid_size_z = kabi.implicit grid_size_z : i32
    %18 = kabi.implicit grid_dims : i16 // CHECK: %grid_dims = kabi.implicit grid_dims : i16
    %19 = kabi.implicit dynamic_lds_size : i32 // CHECK: %dynamic_lds_size = kabi.implicit dynamic_lds_size : i32
    %20 = kabi.implicit private_base : i32 // CHECK: %private_base = kabi.implicit private_base : i32
    %21 = kabi.implicit shared_base : i32 // CHECK: %shared_base = kabi.implicit shared_base : i32
    %22 = kabi.implicit dispatch_id : i64 // CHECK: %dispatch_id = kabi.implicit dispatch_id : i64
    %23 = kabi.implicit printf_buffer : !llvm.ptr<1> // CHECK: %printf_buffer = kabi.implicit printf_buffer : !llvm.ptr<1>
    %24 = kabi.implicit hostcall_buffer : !llvm.ptr<1> // CHECK: %hostcall_buffer = kabi.implicit hostcall_buffer : !llvm.ptr<1>
    %25 = kabi.implicit multigrid_sync_arg : !llvm.ptr<1> // CHECK: %multigrid_sync_arg = kabi.implicit multigrid_sync_arg : !llvm.ptr<1>
    %26 = kabi.implicit heap_v1 : !llvm.ptr<1> // CHECK: %heap_v1 = kabi.implicit heap_v1 : !llvm.ptr<1>
    %27 = kabi.implicit default_queue : !llvm.ptr<1> // CHECK: %default_queue = kabi.implicit default_queue : !llvm.ptr<1>
    %28 = kabi.implicit completion_action : !llvm.ptr<1> // CHECK: %completion_action = kabi.implicit completion_action : !llvm.ptr<1>
    %29 = kabi.implicit queue_ptr : !llvm.ptr<1> // CHECK: %queue_ptr = kabi.implicit queue_ptr : !llvm.ptr<1>
    %30 = kabi.implicit dispatch_ptr : !llvm.ptr<4> // CHECK: %dispatch_ptr = kabi.implicit dispatch_ptr : !llvm.ptr<4>
    %31 = kabi.implicit block_ptr : !llvm.ptr<4> // CHECK: %block_ptr = kabi.implicit block_ptr : !llvm.ptr<4>
    %32 = kabi.implicit segment_ptr : !llvm.ptr<4> // CHECK: %segment_ptr = kabi.implicit segment_ptr : !llvm.ptr<4>
    kabi.return
  }

  // CHECK:      llvm.func @callee
  // CHECK-NEXT:   kabi.implicit grid_dims : i16
  llvm.func @callee() -> i16 {
    %0 = kabi.implicit grid_dims : i16
    llvm.return %0 : i16
  }
}
