// Every way to launch gives the right values in every mode. In `pack`, ordinary
// launches reach the twin, which has at most an `.args` entry on each side of
// its one hidden field.

// UNSUPPORTED: sanitizers
// RUN: %each-mode %hip-build %s -O2 -o %t.MODE
// RUN: %each-mode %t.MODE
// RUN: %t.pack | FileCheck %s --implicit-check-not=dispatch
// RUN: %t.precompute | sed s/precomputed/packed/ \
// RUN:   | FileCheck %s --implicit-check-not=dispatch
// RUN: %t.preserve \
// RUN:   | FileCheck %s --check-prefix=PRESERVE --implicit-check-not=packed
// RUN: %if hip-device %{ %device-clang %pack %s -O2 -o %t.real %}
// RUN: %if hip-device %{ %hip-run %t.real %}

// PRESERVE: dispatch probe on gfx942: 3 entries

#include "Inputs/probe.h"

#include <pthread.h>
#include <string.h>

extern "C" KERNEL probe(Probe p, long unused, signed char bias) { p.run(bias); }

extern "C" KERNEL plain(int *out, int value) { *out = value; }

static const void *handle = (const void *)probe;

struct Arguments {
  explicit Arguments(int seed) : p(seed) {}
  Probe p;
  long unused = 0;
  signed char bias = -5;
  void *pointers[3] = {&p, &unused, &bias};
};

static void launchOrdinarily(hipStream_t stream) {
  // CHECK: dispatch probe.packed on gfx942: {{[12]}} entries
  // CHECK-NEXT: chevrons: right
  Arguments a(1);
  probe<<<2, 2>>>(a.p, 0, -5);
  a.p.check("chevrons", -5);

  // CHECK: dispatch probe.packed
  // CHECK-NEXT: hipLaunchKernel: right
  Arguments b(2);
  MUST(hipLaunchKernel(handle, 2, 2, b.pointers, 0, stream));
  b.p.check("hipLaunchKernel", -5, stream);

  // CHECK: dispatch probe.packed
  // CHECK-NEXT: per-thread stream: right
  Arguments c(3);
  MUST(hipLaunchKernel_spt(handle, 2, 2, c.pointers, 0, nullptr));
  c.p.check("per-thread stream", -5);

  // A twin would gain nothing here.
  // CHECK: dispatch plain on
  // CHECK-NEXT: plain: 42
  plain<<<1, 1>>>(c.p.out, 42);
  MUST(hipDeviceSynchronize());
  printf("plain: %d\n", *c.p.out);

  // CHECK: no arguments: refused
  if (hipLaunchKernel(handle, 2, 2, nullptr, 0, nullptr))
    puts("no arguments: refused");
}

static void launchOtherwise(hipStream_t stream) {
  // CHECK: dispatch probe on
  // CHECK-NEXT: extended: right
  Arguments a(4);
  MUST(hipExtLaunchKernel(handle, 2, 2, a.pointers, 0, stream, 0, 0, 0));
  a.p.check("extended", -5);

  // CHECK: dispatch probe on
  // CHECK-NEXT: cooperative: right
  Arguments b(5);
  MUST(hipLaunchCooperativeKernel(handle, 2, 2, b.pointers, 0, stream));
  b.p.check("cooperative", -5);

  // `reorder` is for callers that pass one pointer for each argument.
#ifndef IN_reorder
  // CHECK: dispatch probe on
  // CHECK-NEXT: extra: right
  Arguments c(6);
  hipFunction_t function;
  MUST(hipGetFuncBySymbol(&function, handle));
  size_t size = offsetof(Arguments, pointers);
  void *extra[] = {(void *)1, &c, (void *)2, &size, (void *)3};
  MUST(hipModuleLaunchKernel(function, 2, 1, 1, 2, 1, 1, 0, stream, 0, extra));
  c.p.check("extra", -5);
#endif
}

static void launchGraphs(hipStream_t stream) {
  // CHECK: dispatch probe on
  // CHECK-NEXT: captured: right
  Arguments a(7);
  hipGraph_t graph, executable;
  MUST(hipStreamBeginCapture(stream, 0));
  probe<<<2, 2, 0, stream>>>(a.p, 0, -5);
  MUST(hipStreamEndCapture(stream, &graph));
  MUST(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  MUST(hipGraphLaunch(executable, stream));
  a.p.check("captured", -5);

  // The node shows what the source passed, and takes other such arguments.
  // CHECK: dispatch probe on
  // CHECK-NEXT: updated: right
  Arguments b(8);
  hipGraphNode_t node;
  size_t count = 1;
  hipKernelNodeParams params;
  MUST(hipGraphGetNodes(graph, &node, &count));
  MUST(hipGraphKernelNodeGetParams(node, &params));
  MUST(params.function != handle);
  MUST(memcmp(params.arguments[0], &a.p, sizeof(Probe)));
  params.arguments = b.pointers;
  MUST(hipGraphExecKernelNodeSetParams(executable, node, &params));
  MUST(hipGraphLaunch(executable, stream));
  b.p.check("updated", -5);

  // CHECK: dispatch probe on
  // CHECK-NEXT: added: right
  Arguments c(9);
  params.arguments = c.pointers;
  MUST(hipGraphCreate(&graph, 0));
  MUST(hipGraphAddKernelNode(&node, graph, nullptr, 0, &params));
  MUST(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  MUST(hipGraphLaunch(executable, stream));
  c.p.check("added", -5);
}

// CHECK-COUNT-32: dispatch probe.packed
static void *launchOnThread(void *seed) {
  for (int i = 0; i < 8; ++i) {
    Probe p((long)seed + i);
    probe<<<2, 2>>>(p, 0, i);
    p.check("thread", i);
  }
  return nullptr;
}

int main() {
  hipStream_t stream;
  MUST(hipStreamCreate(&stream));
  launchOrdinarily(stream);
  launchOtherwise(stream);
  launchGraphs(stream);
  pthread_t threads[4];
  for (long i = 0; i < 4; ++i)
    pthread_create(&threads[i], nullptr, launchOnThread, (void *)(10 * i));
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
}
