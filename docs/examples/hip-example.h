// What the two HIP examples share: the data that `scale` works on.

#ifndef HIP_EXAMPLE_H
#define HIP_EXAMPLE_H

#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { NumElements = 64 };

static inline void require(int condition, const char *otherwise) {
  if (condition)
    return;
  fprintf(stderr, "%s\n", otherwise);
  exit(1);
}

static inline void check(hipError_t error) {
  require(error == hipSuccess, hipGetErrorString(error));
}

/// Returns device memory that holds 0, 1, 2 and so on.
static inline void *createData(void) {
  float values[NumElements];
  for (int i = 0; i < NumElements; ++i)
    values[i] = (float)i;
  void *data;
  check(hipMalloc(&data, sizeof values));
  check(hipMemcpy(data, values, sizeof values, hipMemcpyHostToDevice));
  return data;
}

/// Frees `data`, and returns how many of its elements were not scaled.
static inline int countWrong(void *data, float factor) {
  float values[NumElements];
  check(hipMemcpy(values, data, sizeof values, hipMemcpyDeviceToHost));
  check(hipFree(data));
  int wrong = 0;
  for (int i = 0; i < NumElements; ++i)
    wrong += values[i] != factor * (float)i;
  printf("%d wrong, data[%d] = %g\n", wrong, NumElements - 1,
         values[NumElements - 1]);
  return wrong;
}

#endif // HIP_EXAMPLE_H
