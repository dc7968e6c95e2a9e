//===- Mgpu.cpp - What MLIR's host code calls, on HIP ---------------------===//
//
// That code cannot see an error, and would go on to a wrong result. So an error
// ends the program.
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

using Handle = void *;

// These are the same in HIP 5 to 7, so building needs none of its headers.
extern "C" {
const char *hipGetErrorString(int);
int hipGetDevice(int *);
int hipSetDevice(int);
int hipModuleLoadData(Handle *, const void *);
int hipModuleUnload(Handle);
int hipModuleGetFunction(Handle *, Handle, const char *);
int hipModuleLaunchKernel(Handle, unsigned, unsigned, unsigned, unsigned,
                          unsigned, unsigned, unsigned, Handle, void **,
                          void **);
int hipStreamCreate(Handle *);
int hipStreamSynchronize(Handle);
int hipStreamWaitEvent(Handle, Handle, unsigned);
int hipEventCreateWithFlags(Handle *, unsigned);
int hipEventDestroy(Handle);
int hipEventRecord(Handle, Handle);
int hipEventSynchronize(Handle);
int hipMalloc(void **, size_t);
int hipMallocManaged(void **, size_t, unsigned);
int hipFree(void *);
int hipMemcpyAsync(void *, const void *, size_t, int, Handle);
int hipMemsetD16Async(void *, unsigned short, size_t, Handle);
int hipMemsetD32Async(void *, int, size_t, Handle);
int hipPointerGetAttribute(void *, int, void *);
int hipHostRegister(void *, size_t, unsigned);
int hipHostUnregister(void *);
int hipHostGetDevicePointer(void **, void *, unsigned);
}
static constexpr unsigned hipEventDisableTiming = 2, hipMemAttachGlobal = 1;
static constexpr int hipMemcpyDefault = 4, hipPointerIsManaged = 8;

[[noreturn]] static void fail(const char *what, const char *why) {
  std::fprintf(stderr, "kabi-mgpu: %s: %s\n", what, why);
  std::fflush(nullptr);
  // Destructors would call HIP again.
  std::_Exit(EXIT_FAILURE);
}

static void check(const char *what, int status) {
  if (status)
    fail(what, hipGetErrorString(status));
}

#define CALL(function, ...) check(#function, function(__VA_ARGS__))

static int getDevice() {
  int device = 0;
  CALL(hipGetDevice, &device);
  return device;
}

/// Devices reach such memory as it is. If it were registered, HIP would keep
/// that record after it is freed, and apply it to the next allocation.
static bool isManaged(void *address) {
  unsigned answer = 0;
  return !hipPointerGetAttribute(&answer, hipPointerIsManaged, address) &&
         answer;
}

namespace {
/// HIP ties a module to one device, but MLIR loads it before the program can
/// choose one. So each device loads it at its first launch.
class Module {
public:
  Module(const char *bytes, size_t size) : image(bytes, bytes + size) {}

  /// This runs as the program ends, when HIP may have shut down.
  ~Module() {
    for (auto [device, module] : loaded)
      hipModuleUnload(module);
  }

  Handle load() {
    std::lock_guard<std::mutex> lock(mutex);
    Handle &module = loaded[getDevice()];
    if (!module)
      check("cannot load the kernels; is there a GPU of their chip?",
            hipModuleLoadData(&module, image.data()));
    return module;
  }

private:
  std::mutex mutex;
  std::vector<char> image;
  std::map<int, Handle> loaded;
};

/// MLIR makes a stream for each launch, which takes HIP longer than the launch.
class StreamPool {
public:
  Handle take() {
    int device = getDevice();
    std::lock_guard<std::mutex> lock(mutex);
    Handle stream = nullptr;
    if (idle[device].empty()) {
      CALL(hipStreamCreate, &stream);
      devices[stream] = device;
    } else {
      stream = idle[device].back();
      idle[device].pop_back();
    }
    return stream;
  }

  void giveBack(Handle stream) {
    std::lock_guard<std::mutex> lock(mutex);
    idle[devices[stream]].push_back(stream);
  }

private:
  std::mutex mutex;
  std::map<int, std::vector<Handle>> idle;
  std::map<Handle, int> devices;
};

/// MLIR's descriptor of a memref of rank 1. With more dimensions, all sizes
/// come before all strides.
struct MemRef {
  char *allocated, *aligned;
  int64_t offset, size, stride;
};
} // namespace

/// A program's destructors may still launch, so the pool is never destroyed.
static StreamPool &getStreams() {
  static auto *pool = new StreamPool;
  return *pool;
}

static MemRef getDeviceView(MemRef host) {
  // Only the memref's own bytes were registered, and an empty one has none.
  if (!host.size)
    return host;
  void *address = nullptr;
  // Both element types take 4.
  CALL(hipHostGetDevicePointer, &address, host.aligned + 4 * host.offset, 0);
  host.allocated = host.aligned =
      static_cast<char *>(address) - 4 * host.offset;
  return host;
}

// NOLINTBEGIN(misc-use-internal-linkage, readability-identifier-naming,
// bugprone-reserved-identifier)
extern "C" {

void mgpuSetDefaultDevice(int32_t device) { CALL(hipSetDevice, device); }

Handle mgpuModuleLoad(const char *bytes, size_t size) {
  return new Module(bytes, size);
}

void mgpuModuleUnload(Handle module) { delete static_cast<Module *>(module); }

Handle mgpuModuleGetFunction(Handle module, const char *name) {
  Handle function = nullptr;
  check(name, hipModuleGetFunction(
                  &function, static_cast<Module *>(module)->load(), name));
  return function;
}

void mgpuLaunchKernel(Handle function, uintptr_t gridX, uintptr_t gridY,
                      uintptr_t gridZ, uintptr_t blockX, uintptr_t blockY,
                      uintptr_t blockZ, int32_t lds, Handle stream,
                      void **parameters, void **extra, size_t) {
  // HIP takes an empty grid for an error.
  if (!gridX || !gridY || !gridZ)
    return;
  if (std::max({gridX, gridY, gridZ, blockX, blockY, blockZ}) > UINT32_MAX ||
      std::max({gridX * blockX, gridY * blockY, gridZ * blockZ}) > UINT32_MAX)
    fail("cannot launch",
         "a grid must have fewer than 2^32 work-items in each dimension");
  CALL(hipModuleLaunchKernel, function, gridX, gridY, gridZ, blockX, blockY,
       blockZ, lds, stream, parameters, extra);
}

Handle mgpuStreamCreate() { return getStreams().take(); }

void mgpuStreamDestroy(Handle stream) { getStreams().giveBack(stream); }

void mgpuStreamSynchronize(Handle stream) {
  CALL(hipStreamSynchronize, stream);
}

void mgpuStreamWaitEvent(Handle stream, Handle event) {
  CALL(hipStreamWaitEvent, stream, event, 0);
}

Handle mgpuEventCreate() {
  Handle event = nullptr;
  CALL(hipEventCreateWithFlags, &event, hipEventDisableTiming);
  return event;
}

void mgpuEventDestroy(Handle event) { CALL(hipEventDestroy, event); }

void mgpuEventRecord(Handle event, Handle stream) {
  CALL(hipEventRecord, event, stream);
}

void mgpuEventSynchronize(Handle event) { CALL(hipEventSynchronize, event); }

void *mgpuMemAlloc(uint64_t size, Handle, bool isHostShared) {
  void *address = nullptr;
  if (isHostShared)
    CALL(hipMallocManaged, &address, std::max<uint64_t>(size, 1),
         hipMemAttachGlobal);
  else
    CALL(hipMalloc, &address, size);
  return address;
}

void mgpuMemFree(void *address, Handle) { CALL(hipFree, address); }

/// `memref.alloc` and `memref.dealloc`, under `use-generic-functions`.
void *_mlir_memref_to_llvm_alloc(uint64_t size) {
  return mgpuMemAlloc(size, nullptr, /*isHostShared=*/true);
}

void _mlir_memref_to_llvm_free(void *address) { mgpuMemFree(address, nullptr); }

void mgpuMemcpy(void *to, const void *from, size_t size, Handle stream) {
  CALL(hipMemcpyAsync, to, from, size, hipMemcpyDefault, stream);
}

void mgpuMemset16(void *to, unsigned short value, size_t count, Handle stream) {
  CALL(hipMemsetD16Async, to, value, count, stream);
}

void mgpuMemset32(void *to, int32_t value, size_t count, Handle stream) {
  CALL(hipMemsetD32Async, to, value, count, stream);
}

void mgpuMemHostRegister(void *address, uint64_t size) {
  if (!isManaged(address))
    CALL(hipHostRegister, address, size, 0);
}

void mgpuMemHostUnregister(void *address) {
  if (!isManaged(address))
    CALL(hipHostUnregister, address);
}

void mgpuMemHostRegisterMemRef(int64_t rank, const MemRef *memref,
                               int64_t elementSize) {
  const int64_t *sizes = &memref->size, *strides = sizes + rank;
  int64_t extent = 1;
  for (int64_t d = 0; d < rank; ++d) {
    if (!sizes[d])
      return;
    if (strides[d] < 0)
      fail("cannot register a memref", "it has a negative stride");
    extent += (sizes[d] - 1) * strides[d];
  }
  mgpuMemHostRegister(memref->aligned + memref->offset * elementSize,
                      extent * elementSize);
}

void mgpuMemHostUnregisterMemRef(int64_t rank, const MemRef *memref,
                                 int64_t elementSize) {
  if (!std::count(&memref->size, &memref->size + rank, 0))
    mgpuMemHostUnregister(memref->aligned + memref->offset * elementSize);
}

MemRef mgpuMemGetDeviceMemRef1dFloat(char *allocated, char *aligned,
                                     int64_t offset, int64_t size,
                                     int64_t stride) {
  return getDeviceView({allocated, aligned, offset, size, stride});
}

MemRef mgpuMemGetDeviceMemRef1dInt32(char *allocated, char *aligned,
                                     int64_t offset, int64_t size,
                                     int64_t stride) {
  return getDeviceView({allocated, aligned, offset, size, stride});
}
}
// NOLINTEND(misc-use-internal-linkage, readability-identifier-naming,
// bugprone-reserved-identifier)
