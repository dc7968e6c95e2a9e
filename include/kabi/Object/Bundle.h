//===- Bundle.h - Find the code objects in a file ---------------*- C++ -*-===//

#ifndef KABI_OBJECT_BUNDLE_H
#define KABI_OBJECT_BUNDLE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace kabi::object {

struct FoundObjects {
  /// In the file's order. Each is named after its bundle entry, or is the file.
  std::vector<llvm::MemoryBufferRef> objects;
  /// Holds the objects of compressed bundles. The others point into the file.
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> storage;
};

/// The most that all compressed bundles of one file may expand to.
inline constexpr uint64_t defaultExpansionLimit = uint64_t(4) << 30;

/// Finds the code objects in `file`: a code object, a run of Clang offload
/// bundles, compressed or not, or a 64-bit ELF library, executable or object
/// with such a run in its `.hip_fatbin` section; or a module that IREE has
/// compiled. Finding none is an error.
llvm::Expected<FoundObjects>
findCodeObjects(llvm::MemoryBufferRef file,
                uint64_t expansionLimit = defaultExpansionLimit);

} // namespace kabi::object

#endif // KABI_OBJECT_BUNDLE_H
