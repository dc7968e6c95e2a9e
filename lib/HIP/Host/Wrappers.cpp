//===- Wrappers.cpp - The calls to HIP that the linker sends to kabi ------===//

#include "Registry.h"

#include <alloca.h>

using namespace kabi::hip;

/// A graph shows the function and the arguments of what it has captured, and
/// lets the program replace either one.
static bool isCaptured(Stream stream) {
  int status = 0;
  return stream > Stream::Legacy &&
         (getCaptureStatus(stream, &status) || status);
}

static Status launch(const void *handle, Dim3 grid, Dim3 block,
                     void **arguments, size_t ldsBytes, Stream stream,
                     LaunchKernel *next) {
  auto [twin, function] = findTwin(handle, stream);
  if (!twin || (!arguments && twin->numArguments) || isCaptured(stream))
    return next(handle, grid, block, arguments, ldsBytes, stream);

  // HIP copies the bytes before it returns.
  size_t count = twin->entries.size();
  auto **params =
      static_cast<void **>(alloca(count * sizeof(void *) + twin->segmentSize));
  char *segment = reinterpret_cast<char *>(params + count);
  kabiKernelPack(twin->kernel, arguments, twin->numArguments, segment,
                 twin->segmentSize);
  for (size_t i = 0; i < count; ++i)
    params[i] = segment + twin->entries[i].offset;
  // This route is shorter, but has other limits, and other codes for errors.
  if (function && grid.x <= INT32_MAX && (grid.y | grid.z) <= UINT16_MAX &&
      ldsBytes <= UINT32_MAX &&
      launchFunction(function, grid.x, grid.y, grid.z, block.x, block.y,
                     block.z, ldsBytes, stream, params, nullptr) == 0)
    return 0;
  return next(twin, grid, block, params, ldsBytes, stream);
}

#define KABI_HIP_WRAPPER(symbol)                                               \
  asm("__wrap_" symbol) __attribute__((weak, visibility("hidden")))

// NOLINTBEGIN(misc-use-internal-linkage)
RegisterFatBinary
    wrapRegisterFatBinary KABI_HIP_WRAPPER("__hipRegisterFatBinary");
UnregisterFatBinary
    wrapUnregisterFatBinary KABI_HIP_WRAPPER("__hipUnregisterFatBinary");
RegisterFunction wrapRegisterFunction KABI_HIP_WRAPPER("__hipRegisterFunction");
LaunchKernel wrapLaunchKernel KABI_HIP_WRAPPER("hipLaunchKernel");
LaunchKernel wrapLaunchKernelPerThread KABI_HIP_WRAPPER("hipLaunchKernel_spt");
// NOLINTEND(misc-use-internal-linkage)

void **wrapRegisterFatBinary(const FatBinaryWrapper *wrapper) {
  void **module = registerFatBinary(wrapper);
  if (module)
    addModule(module, *wrapper);
  return module;
}

void wrapUnregisterFatBinary(void **module) {
  removeModule(module);
  unregisterFatBinary(module);
}

void wrapRegisterFunction(void **module, const void *handle, const char *symbol,
                          const char *name, unsigned threadLimit, void *thread,
                          void *group, void *block, void *grid, void *wave) {
  // Each file that instantiates a template registers its handle, and HIP keeps
  // the first. The twin must be that file's too, to see the same variables.
  bool isFirst = !getKernelName || !getKernelName(handle, Stream::Null);
  registerFunction(module, handle, symbol, name, threadLimit, thread, group,
                   block, grid, wave);
  if (isFirst)
    addTwins(module, handle, name);
}

Status wrapLaunchKernel(const void *handle, Dim3 grid, Dim3 block,
                        void **arguments, size_t ldsBytes, Stream stream) {
  return launch(handle, grid, block, arguments, ldsBytes, stream, launchKernel);
}

Status wrapLaunchKernelPerThread(const void *handle, Dim3 grid, Dim3 block,
                                 void **arguments, size_t ldsBytes,
                                 Stream stream) {
  return launch(handle, grid, block, arguments, ldsBytes,
                stream <= Stream::Legacy ? Stream::PerThread : stream,
                launchKernelPerThread);
}
