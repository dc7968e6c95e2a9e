// RUN: %round-trip

gpu.module @m {
  // CHECK:      kabi.kernel @empty() {
  // CHECK-NEXT:   kabi.return
  kabi.kernel @empty() {
    kabi.return
  }

  // CHECK: kabi.kernel private @"a b\22"(i32, "f32": f32, job: byref i64 align 16) max_preload 0 {
  kabi.kernel private @"a b\22"(i32, "f32": f32, job: byref i64 align 16) max_preload 0 {
    cf.br ^next
  ^next:
    kabi.return
  }

  // CHECK:      kabi.kernel @all(i8, memref<f32>) max_preload 8 layout <pack, size 16, align 8, preload 3, [
  // CHECK-NEXT:   at 0 size 8 align 8 = arg 1[8] preloaded,
  // CHECK-NEXT:   at 8 size 4 align 4 = arg 0[0] sext preloaded,
  // CHECK-NEXT:   at 12 size 2 align 2 = group_size_x
  // CHECK-NEXT: ]> attributes {passthrough = ["a", ["b", "c"]], rocdl.reqd_work_group_size = array<i32: 64, 4, 4>} {
  kabi.kernel @all(i8, memref<f32>) max_preload 8 layout <pack, size 16, align 8, preload 3, [
    at 0 size 8 align 8 = arg 1[8] preloaded,
    at 8 size 4 align 4 = arg 0[0] sext preloaded,
    at 12 size 2 align 2 = group_size_x
  ]> attributes {passthrough = ["a", ["b", "c"]], rocdl.reqd_work_group_size = array<i32: 64, 4, 4>} {
    kabi.return
  }
}
