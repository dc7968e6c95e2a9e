//===- Registry.h - The twins of a program's kernels ------------*- C++ -*-===//
//
// Each program or shared library has a registry of its own. Constructors add to
// it, one at a time, while any thread may read. Nothing is removed, since
// threads and destructors launch kernels while a program ends.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_HIP_HOST_REGISTRY_H
#define KABI_LIB_HIP_HOST_REGISTRY_H

#include "Hip.h"
#include "kabi-c/Runtime.h"
#include "kabi/Runtime/Transfers.h"

namespace kabi::hip {

/// HIP knows a twin by the address of this.
struct Twin {
  const KabiKernel *kernel;
  size_t numArguments;
  size_t segmentSize;
  /// The merged symbol, and its `.args` entries.
  std::string symbol;
  std::vector<plan::Range> entries;
};

/// Reads the plans of a fat binary that HIP has registered as `module`.
void addModule(void **module, const FatBinaryWrapper &wrapper);

/// Registers the twins of the kernel `name` with HIP, if it has any.
void addTwins(void **module, const void *handle, const char *name);

/// Returns the twin of a kernel on the device of `stream`, or null.
const Twin *findTwin(const void *handle, Stream stream);

} // namespace kabi::hip

#endif // KABI_LIB_HIP_HOST_REGISTRY_H
