// The part of a newer HIP's header that ggml uses, on the compiler's own type.
#pragma once

#include <hip/hip_fp16.h>

#define KABI_ANYWHERE __host__ __device__ inline

class __hip_bfloat16 {
  __bf16 value;

public:
  __hip_bfloat16() = default;
  KABI_ANYWHERE __hip_bfloat16(float wide) : value(wide) {}
  KABI_ANYWHERE operator float() const { return value; }
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;
};

KABI_ANYWHERE __hip_bfloat16 __float2bfloat16(float value) { return value; }
KABI_ANYWHERE float __bfloat162float(__hip_bfloat16 value) { return value; }
KABI_ANYWHERE auto __low2bfloat16(__hip_bfloat162 pair) { return pair.x; }
KABI_ANYWHERE auto __high2bfloat16(__hip_bfloat162 pair) { return pair.y; }
KABI_ANYWHERE auto __bfloat1622float2(__hip_bfloat162 pair) {
  return float2(float(pair.x), float(pair.y));
}
KABI_ANYWHERE auto __float22bfloat162_rn(float2 pair) {
  return __hip_bfloat162{pair.x, pair.y};
}
