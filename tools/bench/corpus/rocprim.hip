// Instantiates rocPRIM device algorithms; the kernels are rocPRIM's.
#include <hip/hip_runtime.h>
#include <rocprim/rocprim.hpp>
namespace r = rocprim;
struct Pos {
  __host__ __device__ bool operator()(float x) const { return x > t; }
  float t;
};
struct Axpy {
  __host__ __device__ float operator()(float x, float y) const {
    return a * x + y;
  }
  float a;
};
void go(void *t, size_t &s, float *a, float *b, float *c, int *k, int *k2,
        unsigned *u, size_t n) {
  r::reduce(t, s, a, b, 0.f, n, r::plus<float>());
  r::inclusive_scan(t, s, a, b, n, r::plus<float>());
  r::transform(a, b, c, n, Axpy{2});
  r::select(t, s, a, b, u, n, Pos{0});
  r::merge(t, s, k, k2, k, a, b, c, n, n);
  r::lower_bound(t, s, a, b, u, n, n);
  r::histogram_even(t, s, a, n, k, 257, 0.f, 1.f);
  r::segmented_reduce(t, s, a, b, n, k, k + 1, r::plus<float>(), 0.f);
  r::segmented_inclusive_scan(t, s, a, b, n, k, k + 1, r::plus<float>());
  r::reduce_by_key(t, s, k, a, n, k2, b, u);
  r::adjacent_difference(t, s, a, b, n);
  r::inclusive_scan_by_key(t, s, k, a, b, n);
  r::merge_sort(t, s, k, k2, a, b, n);
  r::radix_sort_pairs(t, s, k, k2, a, b, n);
}
