// Intrinsics that ggml uses, and that are newer than Debian's HIP 5.2.
#include <hip/hip_fp16.h>

#define __all_sync(mask, value) __all(value)
#define __any_sync(mask, value) __any(value)
#define __ballot_sync(mask, value) __ballot(value)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __syncwarp(...) __builtin_amdgcn_wave_barrier()

__device__ inline __half __hmax(__half x, __half y) {
  return __hlt(x, y) ? y : x;
}

__device__ inline __half2 __shfl_xor(__half2 value, int lanes,
                                     int width = warpSize) {
  union {
    __half2_raw halves;
    int bits;
  } word{value};
  word.bits = __shfl_xor(word.bits, lanes, width);
  return word.halves;
}
