//===- Registry.h - The twins of a program's kernels ------------*- C++ -*-===//
//
// Each program or shared library has a registry of its own. Constructors add to
// it, one at a time, while any thread may read. Nothing is freed, since
// threads and destructors launch kernels while a program ends.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_HIP_HOST_REGISTRY_H
#define KABI_LIB_HIP_HOST_REGISTRY_H

#include "Hip.h"
#include "kabi-c/Runtime.h"
#include "kabi/Runtime/Plan.h"

namespace kabi::hip {

/// HIP knows a twin by the address of this.
struct Twin {
  const KabiKernel *kernel;
  size_t numArguments;
  size_t segmentSize;
  /// The merged symbol, and its `.args` entries.
  std::string symbol;
  std::vector<plan::Entry> entries;
};

/// Reads the plans of a fat binary that HIP has registered as `module`.
void addModule(void **module, const FatBinaryWrapper &wrapper);

void removeModule(void **module);

/// Registers the twins of the kernel `name` with HIP, if it has any.
void addTwins(void **module, const void *handle, const char *name);

struct FoundTwin {
  const Twin *twin = nullptr;
  /// If known, it saves HIP the search for the handle.
  Function *function = nullptr;
};

/// Returns the twin, if any, of a kernel on the device of `stream`.
FoundTwin findTwin(const void *handle, Stream stream);

} // namespace kabi::hip

#endif // KABI_LIB_HIP_HOST_REGISTRY_H
