// The part of a newer HIP's header that ggml uses. Only chips that convert
// 8-bit floats in hardware come here.
#pragma once

struct __hip_fp8_e4m3 {
  __hip_fp8_e4m3() = default;
  __device__ __hip_fp8_e4m3(float wide) {
    __x = __builtin_amdgcn_cvt_pk_fp8_f32(wide, wide, 0, false);
  }
  __device__ operator float() const {
    return __builtin_amdgcn_cvt_f32_fp8(__x, 0);
  }

  unsigned char __x;
};

using __hip_fp8_e4m3_fnuz = __hip_fp8_e4m3;
