// Each device gets the layout of its own chip, whichever device is current.

// UNSUPPORTED: sanitizers
// DEFINE: %{devices} = env MOCK_HIP_DEVICES=gfx942:xnack-,gfx1100,gfx1201
// RUN: %each-mode %hip-build %s -O2 -o %t.MODE --offload-compress \
// RUN:   --offload-arch=gfx11-generic --offload-arch=gfx1201
// RUN: %each-mode %{devices} %t.MODE
// RUN: %{devices} %t.pack | FileCheck %s

// HIP can be told to load all symbols at once, and not every chip has each.
// RUN: %{devices} HIP_ENABLE_DEFERRED_LOADING=0 %t.pack \
// RUN:   | FileCheck %s --check-prefix=EAGER

// CHECK-COUNT-3: dispatch probe.packed on gfx942
// CHECK-COUNT-3: dispatch probe.packed on gfx11-generic
// CHECK-COUNT-3: dispatch probe on gfx1201
// EAGER-COUNT-9: dispatch probe on

#include "Inputs/probe.h"

extern "C" KERNEL probe(Probe p, int bias, int same) {
#if defined(__gfx1201__)
  // The segment's address keeps its layout, so a twin would gain nothing.
  asm volatile("" ::"s"(__builtin_amdgcn_kernarg_segment_ptr()));
  p.run(bias);
#elif defined(__gfx942__)
  p.run(bias);
#else
  p.run(same + p.fields[1] - p.fields[0] - 1);
#endif
}

static void launch(hipStream_t stream) {
  static int seed = 0;
  Probe p(++seed);
  probe<<<2, 2, 0, stream>>>(p, seed, seed);
  p.check("probe", seed, stream);
}

int main() {
  int count;
  MUST(hipGetDeviceCount(&count));
  for (int device = 0; device < count; ++device) {
    hipStream_t stream;
    MUST(hipSetDevice(device));
    MUST(hipStreamCreate(&stream));
    MUST(hipSetDevice((device + 1) % count));
    launch(stream);
    MUST(hipSetDevice(device));
    launch(nullptr);
    launch(stream);
  }
}
