// In `preserve`, all that stock LLVM says of the explicit arguments stays.
// DEFINE: %{clang} = clang -x cl -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib \
// DEFINE:   -cl-kernel-arg-info
// RUN: %{clang} -O3 -c -emit-llvm %s -DLEAF -o %t.bc
// RUN: clang -O3 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib %t.bc -o %t.stock
// RUN: kabi-compile %t.bc --chip=gfx942 -o %t.kabi
// RUN: llvm-readelf --notes %t.stock | sed -n '/\.args:/,/\.max_flat/p' > %t.stock.txt
// RUN: llvm-readelf --notes %t.kabi | sed -n '/\.args:/,/\.max_flat/p' > %t.kabi.txt
// RUN: FileCheck %s --check-prefix=ARGS < %t.kabi.txt
// RUN: diff %t.stock.txt %t.kabi.txt

// Unoptimised, and with built-ins that come from the device library.
// RUN: %{clang} -O0 -c -emit-llvm %s -o %t.O0.bc
// RUN: kabi-compile %t.O0.bc --chip=gfx942 --abi=pack --emit=kabi | FileCheck %s

// ARGS: .pointee_align: 4
// ARGS: .value_kind: image

typedef struct { long unused[20]; float scale; } Settings;

kernel void describe(global const float *restrict in, global volatile float *out, local int *tile,
                     constant char *text, read_only image2d_t image, sampler_t sampler, Settings settings,
                     char3 small) {
  *tile = *text + small.y;
  *out = *in * settings.scale;
}

#ifndef LEAF
// CHECK-LABEL: kabi.kernel @fill
// CHECK-SAME: <pack, size {{[23][0-9]}},
// CHECK-DAG: size 4 align 4 = arg 1[160] preloaded
// CHECK-DAG: = group_size_x preloaded
// CHECK-DAG: = global_offset_x preloaded
// CHECK: ]>
kernel void fill(global float *out, Settings settings) {
  out[get_global_id(0)] = tanh(settings.scale);
}
#endif
