//===- Hip.h - The part of HIP's ABI that the wrappers use ------*- C++ -*-===//
//
// kabi is built without HIP's headers. The functions are weak, since a build
// may give its flags to the link of a program that does not use HIP.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_HIP_HOST_HIP_H
#define KABI_LIB_HIP_HOST_HIP_H

#include <cstddef>
#include <cstdint>

namespace kabi::hip {

/// HIP's `hipError_t`. Success is 0.
using Status = int;

struct Dim3 {
  uint32_t x, y, z;
};

/// Those that are not addresses all belong to the current device.
enum class Stream : uintptr_t { Null, Legacy, PerThread };

/// A kernel on one device.
struct Function;

struct FatBinaryWrapper {
  static constexpr uint32_t bundleMagic = 0x48495046; // "HIPF"
  uint32_t magic, version;
  const char *bundle;
};

/// The first `hipDeviceProp_t`, which every release fills under the old name.
struct DeviceProperties {
  alignas(8) char before[396];
  char targetId[256];
  char after[140];
};

using RegisterFatBinary = void **(const FatBinaryWrapper *wrapper);
using UnregisterFatBinary = void(void **module);
using RegisterFunction = void(void **module, const void *handle,
                              const char *symbol, const char *name,
                              unsigned threadLimit, void *, void *, void *,
                              void *, void *);
using LaunchKernel = Status(const void *handle, Dim3 grid, Dim3 block,
                            void **arguments, size_t ldsBytes, Stream stream);

#define KABI_HIP_IMPORT(symbol) asm(symbol) __attribute__((weak))

RegisterFatBinary
    registerFatBinary KABI_HIP_IMPORT("__real___hipRegisterFatBinary");
RegisterFunction
    registerFunction KABI_HIP_IMPORT("__real___hipRegisterFunction");
UnregisterFatBinary
    unregisterFatBinary KABI_HIP_IMPORT("__real___hipUnregisterFatBinary");
LaunchKernel launchKernel KABI_HIP_IMPORT("__real_hipLaunchKernel");
LaunchKernel
    launchKernelPerThread KABI_HIP_IMPORT("__real_hipLaunchKernel_spt");

/// For the current device. HIP has this from 6.2 on.
Status getFunction(Function **function, const void *handle)
    KABI_HIP_IMPORT("hipGetFuncBySymbol");
Status launchFunction(Function *function, uint32_t gridX, uint32_t gridY,
                      uint32_t gridZ, uint32_t blockX, uint32_t blockY,
                      uint32_t blockZ, uint32_t ldsBytes, Stream stream,
                      void **arguments, void **extra)
    KABI_HIP_IMPORT("hipModuleLaunchKernel");

/// Returns null if `handle` is not registered.
const char *getKernelName(const void *handle, Stream stream)
    KABI_HIP_IMPORT("hipKernelNameRefByPtr");
Status getCaptureStatus(Stream stream, int *status)
    KABI_HIP_IMPORT("hipStreamIsCapturing");
/// Returns -1 for a stream that is not valid, and for the null stream in a
/// thread that has not called HIP yet.
int getStreamDevice(Stream stream) KABI_HIP_IMPORT("hipGetStreamDeviceId");
Status getDevice(int *device) KABI_HIP_IMPORT("hipGetDevice");
Status getDeviceCount(int *count) KABI_HIP_IMPORT("hipGetDeviceCount");
Status getDeviceProperties(DeviceProperties *properties, int device)
    KABI_HIP_IMPORT("hipGetDeviceProperties");

} // namespace kabi::hip

#endif // KABI_LIB_HIP_HOST_HIP_H
