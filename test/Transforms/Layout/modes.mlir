// DEFINE: %{options} = abi=preserve
// DEFINE: %{lay_out} = kabi-opt %s --kabi-attach-target="chip=gfx942 %{options}" --kabi-assign-layout
// RUN: %{lay_out} | FileCheck %s --check-prefixes=CHECK,PRESERVE
// REDEFINE: %{options} = abi=reorder
// RUN: %{lay_out} | FileCheck %s --check-prefixes=CHECK,REORDER
// REDEFINE: %{options} = abi=pack
// RUN: %{lay_out} | FileCheck %s --check-prefixes=CHECK,PACK

!job = !llvm.struct<(array<14 x i64>, i32, ptr)>
gpu.module @kernels {
  // CHECK-LABEL: @job
  // PRESERVE-SAME: <preserve, size 400, align 8, preload 0, [
  // PRESERVE-NEXT: at 0 size 128 align 8 = arg 0[0],
  // PRESERVE-NEXT: at 128 size 8 align 8 = arg 1[0],
  // PRESERVE-NEXT: at 136 size 4 align 4 = arg 2[0],
  // PRESERVE-NEXT: at 144 size 4 align 4 = block_count_x,
  // PRESERVE: at 208 size 2 align 2 = grid_dims{{$}}
  // REORDER-SAME: <reorder, size 144, align 8, preload 2, [
  // REORDER-NEXT: size 128 align 8 = arg 0[0],
  // REORDER-NEXT: size 8 align 8 = arg 1[0],
  // REORDER-NEXT: at 0 size 4 align 4 = arg 2[0] preloaded,
  // REORDER-NEXT: at 4 size 2 align 2 = group_size_x preloaded
  // PACK-SAME: <pack, size 20, align 8, preload 5, [
  // PACK-NEXT: at 8 size 4 align 4 = arg 0[112] preloaded,
  // PACK-NEXT: at 0 size 8 align 8 = arg 0[120] preloaded,
  // PACK-NEXT: at 12 size 4 align 4 = arg 2[0] preloaded,
  // PACK-NEXT: at 16 size 2 align 2 = group_size_x preloaded
  kabi.kernel @job(byref !job, i64, i32) {
    %count = kabi.read 0[112] : i32
    %out = kabi.read 0[120] : !llvm.ptr
    %add = kabi.arg 2 : i32
    %size = kabi.implicit group_size_x : i16
    llvm.store volatile %add, %out : i32, !llvm.ptr
    llvm.store volatile %size, %out : i16, !llvm.ptr
    llvm.store volatile %count, %out : i32, !llvm.ptr
    kabi.return
  }

  // What is needed first is preloaded, wherever it is declared.
  // CHECK-LABEL: @by_need
  // PACK-NEXT: at 8 size 8 align 8 = arg 0[0],
  // PACK-NEXT: at 0 size 8 align 8 = arg 1[0] preloaded
  kabi.kernel @by_need(!llvm.ptr, !llvm.ptr) max_preload 2 {
    %late = kabi.arg 0 : !llvm.ptr
    %early = kabi.arg 1 : !llvm.ptr
    %v = llvm.load %early : !llvm.ptr -> i32
    llvm.store %v, %late : i32, !llvm.ptr
    kabi.return
  }

  // Overlapping reads share a slot. A span keeps its alignment, and a field within it is
  // passed again, to be preloaded.
  // CHECK-LABEL: @spans
  // PACK-NEXT: size 6 align 4 = arg 0[0] preloaded,
  // PACK-NEXT: at {{16|32}} size 80 align 16 = arg 0[32],
  // PACK-NEXT: at 0 size 8 align 8 = arg 0[96] preloaded
  kabi.kernel @spans(byref !job align 16) {
    %a = kabi.read 0[0] : i32
    %b = kabi.read 0[2] : i32
    %span = kabi.span 0[40, 112]
    %out = kabi.read 0[96] : !llvm.ptr
    llvm.store volatile %a, %out : i32, !llvm.ptr
    llvm.store volatile %b, %out : i32, !llvm.ptr
    llvm.store volatile %span, %out : !llvm.ptr<4>, !llvm.ptr
    kabi.return
  }

  llvm.func @reads_field(%out: !llvm.ptr) {
    %dims = kabi.implicit grid_dims : i16
    llvm.store %dims, %out : i16, !llvm.ptr
    llvm.return
  }

  // CHECK-LABEL: @callee_field
  // PRESERVE-SAME: size 264, align 8, preload 2, block 8
  // PACK-SAME: size 12, align 8, preload 2, block 8
  // PACK: at 8 size 2 align 2 = grid_dims{{$}}
  kabi.kernel @callee_field(!llvm.ptr) {
    %out = kabi.arg 0 : !llvm.ptr
    llvm.call @reads_field(%out) : (!llvm.ptr) -> ()
    kabi.return
  }

  // No entry lies outside a trimmed block.
  // CHECK-LABEL: @trimmed
  // PRESERVE-SAME: size 24,
  // PRESERVE: at 22 size 2 align 2 = group_size_y{{( preloaded)?$}}
  kabi.kernel @trimmed(!llvm.ptr) attributes {passthrough = [["amdgpu-implicitarg-num-bytes", "16"]]} {
    %out = kabi.arg 0 : !llvm.ptr
    %size = kabi.implicit group_size_x : i16
    llvm.store %size, %out : i16, !llvm.ptr
    kabi.return
  }
}

gpu.module @addressed {
  // CHECK-LABEL: @takes_segment
  // CHECK-NEXT: at 0 size 1 align 1 = arg 0[0]
  // CHECK-NEXT: at 8 size 8 align 8 = arg 1[0]
  kabi.kernel @takes_segment(i8, !llvm.ptr) {
    %out = kabi.arg 1 : !llvm.ptr
    %segment = kabi.implicit segment_ptr : !llvm.ptr<4>
    llvm.store %segment, %out : !llvm.ptr<4>, !llvm.ptr
    kabi.return
  }

  // CHECK-LABEL: @takes_block
  // CHECK-SAME: size 264, align 8, preload 2, block 8
  // CHECK: at 88 size 8 align 8 = hostcall_buffer
  kabi.kernel @takes_block(!llvm.ptr) {
    %out = kabi.arg 0 : !llvm.ptr
    %block = kabi.implicit block_ptr : !llvm.ptr<4>
    llvm.store %block, %out : !llvm.ptr<4>, !llvm.ptr
    kabi.return
  }
}
