// RUN: %round-trip

// CHECK: #kabi.slot<at 0 size 8 align 8 = arg 0[120] preloaded>
module attributes {test.a = #kabi.slot<at 0 size 8 align 8 = arg 0[120] preloaded>} {}

// CHECK: #kabi.slot<at 8 size 4 align 4 = arg 2[0] sext preloaded>
module attributes {test.a = #kabi.slot<at 8 size 4 align 4 = arg 2[0] sext preloaded>} {}

// CHECK: #kabi.slot<at 8 size 4 align 4 = arg 2[0] zext>
module attributes {test.a = #kabi.slot<at 8 size 4 align 4 = arg 2[0] zext>} {}

// CHECK: #kabi.slot<at 3 size 0 align 1 = arg 1[0]>
module attributes {test.a = #kabi.slot<at 3 size 0 align 1 = arg 1[0]>} {}

// CHECK: #kabi.slot<at 12 size 2 align 2 = group_size_x>
module attributes {test.a = #kabi.slot<at 12 size 2 align 2 = group_size_x>} {}

// CHECK: #kabi.layout<preserve, size 0, align 4, preload 0, []>
module attributes {test.a = #kabi.layout<preserve, size 0, align 4, preload 0, []>} {}

// CHECK:      #kabi.layout<reorder, size 24, align 8, preload 3, block 16, [
// CHECK-NEXT:   at 8 size 4 align 4 = arg 0[0] preloaded,
// CHECK-NEXT:   at 0 size 8 align 8 = arg 1[0] preloaded,
// CHECK-NEXT:   at 16 size 8 align 8 = hostcall_buffer
// CHECK-NEXT: ]>
module attributes {test.a = #kabi.layout<reorder, size 24, align 8, preload 3, block 16, [
  at 8 size 4 align 4 = arg 0[0] preloaded,
  at 0 size 8 align 8 = arg 1[0] preloaded,
  at 16 size 8 align 8 = hostcall_buffer
]>} {}
