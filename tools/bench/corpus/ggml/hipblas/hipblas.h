// What ggml's host code names. No kernel depends on it.
#pragma once

using hipblasHandle_t = struct BlasContext *;

enum hipblasStatus_t {
  HIPBLAS_STATUS_SUCCESS,
  HIPBLAS_STATUS_ALLOC_FAILED,
  HIPBLAS_STATUS_ARCH_MISMATCH,
  HIPBLAS_STATUS_EXECUTION_FAILED,
  HIPBLAS_STATUS_INTERNAL_ERROR,
  HIPBLAS_STATUS_INVALID_VALUE,
  HIPBLAS_STATUS_MAPPING_ERROR,
  HIPBLAS_STATUS_NOT_INITIALIZED,
  HIPBLAS_STATUS_NOT_SUPPORTED,
};

hipblasStatus_t hipblasCreate(hipblasHandle_t *);
hipblasStatus_t hipblasDestroy(hipblasHandle_t);
hipblasStatus_t hipblasSetStream(hipblasHandle_t, hipStream_t);
hipblasStatus_t hipblasSetWorkspace(hipblasHandle_t, void *, size_t);
