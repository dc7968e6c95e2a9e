// clang-format off
// A second round of the optimiser would unroll these loops again.
#ifdef LIBRARY
#define __builtin_amdgcn_workitem_id_x() get_local_id(0)
#endif
kernel void tri(global float *out, int n) {
  local float m[32][32], v[32];
  int t = __builtin_amdgcn_workitem_id_x();
  for (int i = 0; i < n; ++i) m[t][i] = out[t + i * n];
  __builtin_amdgcn_s_barrier();
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) v[i] -= m[i][j] * v[j];
    v[i] /= m[i][i];
  }
  out[t] = v[t];
}

// DEFINE: %{clang} = clang --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O3 -w %s
// DEFINE: %{no-worse} = %python %source/test/Target/Inputs/no_worse.py %t.stock
// RUN: %{clang} -nogpulib -o %t.stock
// RUN: %{clang} -nogpulib -c -emit-llvm -o %t.bc && %{no-worse} %t.bc
// RUN: %{clang} -nogpulib -c -flto -o %t.bc && %{no-worse} %t.bc

// These still need the optimiser, or the part of it that has not run.
// RUN: %{clang} -nogpulib -c -emit-llvm -Xclang -disable-llvm-passes -o %t.bc && %{no-worse} %t.bc
// RUN: %{clang} -nogpulib -c -flto=thin -o %t.bc && %{no-worse} %t.bc
// RUN: %{clang} -nogpulib -c -emit-llvm -DLIBRARY -o %t.bc && %{no-worse} %t.bc
// RUN: %{no-worse} %s
