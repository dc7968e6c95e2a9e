//===- hip.c - The part of HIP that Triton calls, without a GPU -----------===//
//
// Loads and launches are handed to hip.py, through the callbacks below.
//
//===----------------------------------------------------------------------===//

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <string.h>

/// Returns a handle for the kernel `name` of a code object, or null.
void *(*onGetFunction)(const void *image, const char *name);

/// `shape` is the grid, the block and the bytes of LDS. Null ignores launches.
void (*onLaunch)(void *function, const unsigned *shape, int cooperative,
                 void **params);

hipError_t hipGetProcAddress(const char *symbol, void **function, int version,
                             uint64_t flags,
                             hipDriverProcAddressQueryResult *status) {
  // Triton asks for this function by the name that its header hides.
  if (strcmp(symbol, "hipGetDeviceProperties") == 0)
    *function = (void *)hipGetDeviceProperties;
  else
    *function = dlsym(RTLD_DEFAULT, symbol);
  return *function ? hipSuccess : hipErrorNotFound;
}

hipError_t hipDriverGetVersion(int *version) {
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipGetLastError(void) { return hipSuccess; }

const char *hipGetErrorString(hipError_t error) {
  return error == hipErrorNotFound ? "named symbol not found" : "not supported";
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  *properties = (hipDeviceProp_t){.gcnArchName = "gfx942",
                                  .sharedMemPerBlock = 65536,
                                  .warpSize = 64,
                                  .cooperativeLaunch = 1};
  return hipSuccess;
}

hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image,
                               unsigned numOptions, hipJitOption *options,
                               void **values) {
  *module = (hipModule_t)image;
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) { return hipSuccess; }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module,
                                const char *name) {
  *function = onGetFunction(module, name);
  return *function ? hipSuccess : hipErrorNotFound;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  *value = attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return hipSuccess;
}

/// Addresses below 64 KiB are the host's.
hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer) {
  *(hipDeviceptr_t *)data = pointer;
  return (uintptr_t)pointer >> 16 ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned lds,
                                 hipStream_t stream, void **params,
                                 void **extra) {
  const unsigned shape[] = {gridX, gridY, gridZ, blockX, blockY, blockZ, lds};
  if (onLaunch)
    onLaunch(function, shape, 0, params);
  return hipSuccess;
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function,
                                            unsigned gridX, unsigned gridY,
                                            unsigned gridZ, unsigned blockX,
                                            unsigned blockY, unsigned blockZ,
                                            unsigned lds, hipStream_t stream,
                                            void **params) {
  const unsigned shape[] = {gridX, gridY, gridZ, blockX, blockY, blockZ, lds};
  if (onLaunch)
    onLaunch(function, shape, 1, params);
  return hipSuccess;
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config,
                                hipFunction_t function, void **params,
                                void **extra) {
  return hipErrorNotSupported;
}
