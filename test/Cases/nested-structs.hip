// clang-format off
// Two by-value structs, one nested, of which the kernel reads four fields.
// Source layout: sum@0, base@8, head@16 (24 bytes), delta@40, pair@48 (64 bytes); 112 bytes.
// Stock LLVM 22 on gfx942, asked to preload everything: 3 dwords preloaded, 5 kernarg loads left.
// Packed: seven values, at most 32 bytes, all preloaded, no kernarg load.
// base=10, head.total=100, delta=-3, pair.left.tag=-4, pair.right.tag=5
//   => *sum = 203 and pair.right.slots[2] = 105.
// clang-22 -x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx942 -O3 -S -emit-llvm
struct Node { int id; char tag; long total; int *slots; };
struct Pair { char kind; Node left; int weight; Node right; };

extern "C" __attribute__((global)) void nested(int *sum, int base, Node head, char delta, Pair pair) {
  *sum = 2 * head.total + base + delta + pair.left.tag;
  pair.right.slots[2] = head.total + pair.right.tag;
}

// RUN: clang -x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx942 -O3 -S -emit-llvm %s -o %t.ll
// RUN: %figures %t.ll | FileCheck %s
// CHECK: preserve nested: segment=112 {{.*}} args=(0+8 8+4 16+24 40+1 48+64)
// CHECK: reorder nested:
// CHECK: pack nested: segment=32 preloaded=8 loads=0 {{.*}} args=({{([^ ]+ ){6}[^ ]+}}){{$}}

// RUN: llc -O3 -mcpu=gfx942 -amdgpu-kernarg-preload-count=16 -filetype=obj %t.ll -o %t.o
// RUN: kabi-inspect %t.o | FileCheck %s --check-prefix=STOCK
// STOCK: preloaded dwords 3, kernarg loads 5

// RUN: %execute %t.ll -- 'i32[1]' 10 '{_, _, 100}' -3 '{_, {_, -4}, _, {_, 5, _, i32[3]} }' | FileCheck %s --check-prefix=VALUE
// VALUE: arg0 = {203}
// VALUE: arg4.3.3 = {0, 0, 105}
