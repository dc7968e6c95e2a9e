// Other rocPRIM instantiations than those that kabi was tuned on.
#include <hip/hip_runtime.h>
#include <rocprim/rocprim.hpp>
namespace r = rocprim;

struct Clamp {
  __host__ __device__ double operator()(double x) const {
    return x < low ? low : x > high ? high : x;
  }
  double low, high;
};
struct Within {
  __host__ __device__ bool operator()(short x) const {
    return x >= low && x < high;
  }
  short low, high;
};

void instantiate(void *temp, size_t &bytes, double *in, double *out,
                 short *keys, short *keysOut, unsigned *counts,
                 unsigned char *flags, size_t n) {
  auto clamped = r::make_transform_iterator(in, Clamp{0, 1});
  r::reduce(temp, bytes, clamped, out, 0.0, n, r::maximum<double>());
  r::exclusive_scan(temp, bytes, clamped, out, 1.0, n, r::multiplies<double>());
  r::transform(r::make_counting_iterator(1), out, n, Clamp{2, 9});
  r::partition(temp, bytes, keys, keysOut, counts, n, Within{3, 40});
  r::select(temp, bytes, in, flags, out, counts, n);
  r::unique(temp, bytes, keys, keysOut, counts, n);
  r::run_length_encode(temp, bytes, keys, n, keysOut, counts, counts + 1);
  r::upper_bound(temp, bytes, in, clamped, counts, n, n);
  r::histogram_range(temp, bytes, in, n, counts, 33, out);
  r::segmented_exclusive_scan(temp, bytes, in, out, n, counts, counts + 1, 0.0);
  r::radix_sort_keys_desc(temp, bytes, keys, keysOut, n);
}
