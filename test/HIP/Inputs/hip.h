// What the tests use of HIP, so that they need neither its headers nor the time
// to parse them. The mock and the real runtime both have these.

#ifndef KABI_TEST_HIP_INPUTS_HIP_H
#define KABI_TEST_HIP_INPUTS_HIP_H

#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  unsigned x, y, z;
};

struct hipKernelNodeParams {
  dim3 block;
  void **extra;
  const void *function;
  dim3 grid;
  void **arguments;
  unsigned ldsBytes;
};

using hipStream_t = struct ihipStream_t *;
using hipGraph_t = struct ihipGraph *;
using hipGraphNode_t = struct hipGraphNode *;
using hipFunction_t = struct ihipModuleSymbol_t *;

#pragma GCC visibility push(default)
extern "C" {
int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t ldsBytes = 0,
                               hipStream_t stream = nullptr);
int hipLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments,
                    size_t ldsBytes, hipStream_t stream);
int hipLaunchKernel_spt(const void *handle, dim3 grid, dim3 block,
                        void **arguments, size_t ldsBytes, hipStream_t stream);
int hipExtLaunchKernel(const void *handle, dim3 grid, dim3 block,
                       void **arguments, size_t ldsBytes, hipStream_t stream,
                       void *startEvent, void *stopEvent, int flags);
int hipLaunchCooperativeKernel(const void *handle, dim3 grid, dim3 block,
                               void **arguments, unsigned ldsBytes,
                               hipStream_t stream);
/// HIP has this from 6.2 on, and the tests may link an older one than they run.
[[gnu::weak]] int hipGetFuncBySymbol(hipFunction_t *function,
                                     const void *handle);
int hipModuleLaunchKernel(hipFunction_t function, unsigned gridX,
                          unsigned gridY, unsigned gridZ, unsigned blockX,
                          unsigned blockY, unsigned blockZ, unsigned ldsBytes,
                          hipStream_t stream, void **arguments, void **extra);

int hipHostMalloc(void **pointer, size_t size, unsigned flags);
int hipGetDeviceCount(int *count);
int hipSetDevice(int device);
int hipDeviceSynchronize();
int hipStreamCreate(hipStream_t *stream);
int hipStreamSynchronize(hipStream_t stream);

int hipStreamBeginCapture(hipStream_t stream, int mode);
int hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph);
int hipGraphCreate(hipGraph_t *graph, unsigned flags);
int hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                          const hipGraphNode_t *after, size_t numAfter,
                          const hipKernelNodeParams *params);
int hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);
int hipGraphKernelNodeGetParams(hipGraphNode_t node,
                                hipKernelNodeParams *params);
int hipGraphInstantiate(hipGraph_t *executable, hipGraph_t graph, void *,
                        void *, size_t);
int hipGraphExecKernelNodeSetParams(hipGraph_t executable, hipGraphNode_t node,
                                    const hipKernelNodeParams *params);
int hipGraphLaunch(hipGraph_t executable, hipStream_t stream);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#endif // KABI_TEST_HIP_INPUTS_HIP_H
