// A kernel argument that packing changes much, and a check of what it gives.

#ifndef KABI_TEST_HIP_INPUTS_PROBE_H
#define KABI_TEST_HIP_INPUTS_PROBE_H

#include "hip.h"

#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((global)) void
#define DEVICE __attribute__((device))

#define MUST(call)                                                             \
  if (int status = (call))                                                     \
  printf("%s gave %d\n", #call, status), exit(1)

/// Holds 100 * seed + i in field i.
struct Probe {
  explicit Probe(int seed) {
    for (int i = 0; i < 40; ++i)
      fields[i] = 100 * seed + i;
    MUST(hipHostMalloc((void **)&out, 4 * sizeof(int), 0));
    out[0] = out[1] = out[2] = out[3] = 0;
  }

  /// Takes 2 groups of 2, and stores fields 7 and 30 with `bias`.
  DEVICE void run(int bias) const {
    unsigned i = __builtin_amdgcn_workgroup_id_x() *
                     __builtin_amdgcn_workgroup_size_x() +
                 __builtin_amdgcn_workitem_id_x();
    out[i] = (fields[7] << 16) + fields[30] + bias + i;
  }

  /// Ends the program unless `run` has run.
  void check(const char *route, int bias, hipStream_t stream = nullptr) const {
    MUST(stream ? hipStreamSynchronize(stream) : hipDeviceSynchronize());
    for (int i = 0; i < 4; ++i)
      if (out[i] != (fields[7] << 16) + fields[30] + bias + i)
        printf("%s: out[%d] is %#x\n", route, i, out[i]), exit(1);
    printf("%s: right\n", route);
    fflush(stdout);
  }

  int fields[40];
  int *out;
};

#endif // KABI_TEST_HIP_INPUTS_PROBE_H
