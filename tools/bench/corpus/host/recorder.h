// Stands in for the HIP runtime, and hands each launch to a callback.
#include <hip/hip_runtime_api.h>

#include <cstring>
#include <map>

using Callback = void (*)(const char *kernel, dim3 *grid, dim3 *block,
                          void **arguments);

static Callback callback;
static dim3 pendingGrid, pendingBlock;

static std::map<const void *, const char *> &getNames() {
  static std::map<const void *, const char *> names;
  return names;
}

extern "C" {
void launchAll();

void record(Callback onLaunch) {
  callback = onLaunch;
  launchAll();
}

void *__hipRegisterFatBinary() { return &callback; }
void __hipUnregisterFatBinary() {}
void __hipRegisterVar() {}
void __hipRegisterFunction(void *, const void *stub, const char *name) {
  getNames()[stub] = name;
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t,
                                      hipStream_t) {
  pendingGrid = grid;
  pendingBlock = block;
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *,
                                     hipStream_t *) {
  *grid = pendingGrid;
  *block = pendingBlock;
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void *stub, dim3 grid, dim3 block,
                           void **arguments, size_t, hipStream_t) {
  callback(getNames().at(stub), &grid, &block, arguments);
  return hipSuccess;
}

// Those of an MI300X.
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int) {
  *properties = {};
  std::strcpy(properties->gcnArchName, "gfx942");
  properties->major = 9;
  properties->warpSize = 64;
  properties->multiProcessorCount = 304;
  properties->maxThreadsPerBlock = 1024;
  properties->maxThreadsPerMultiProcessor = 2048;
  properties->sharedMemPerBlock = 1 << 16;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
  *count = 1;
  return hipSuccess;
}

hipError_t hipGetDevice(int *device) {
  *device = 0;
  return hipSuccess;
}

hipError_t hipMalloc(void **pointer, size_t) {
  static size_t count;
  *pointer = reinterpret_cast<void *>(++count << 32 | size_t(1) << 40);
  return hipSuccess;
}

const char *hipGetErrorString(hipError_t) { return ""; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig) {
  return hipSuccess;
}
hipError_t hipFree(void *) { return hipSuccess; }
hipError_t hipSetDevice(int) { return hipSuccess; }
hipError_t hipGetLastError() { return hipSuccess; }
hipError_t hipMemsetAsync(void *, int, size_t, hipStream_t) {
  return hipSuccess;
}
hipError_t hipMemcpyAsync(void *, const void *, size_t, hipMemcpyKind,
                          hipStream_t) {
  return hipSuccess;
}
}

// Becomes a new pointer of any type, at which nothing can be read or written.
inline struct {
  template <typename Element>
  operator Element *() const {
    void *pointer;
    (void)hipMalloc(&pointer, 0);
    return static_cast<Element *>(pointer);
  }
} fresh;
