//===- Bundle.h - Find the code objects in a file ---------------*- C++ -*-===//

#ifndef KABI_OBJECT_BUNDLE_H
#define KABI_OBJECT_BUNDLE_H

#include "kabi/Object/CodeObject.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace kabi::object {

struct FoundObjects {
  /// In the file's order. Each is named after its bundle entry, or is the file.
  std::vector<llvm::MemoryBufferRef> objects;
  /// Holds the objects that were compressed, escaped or among other data. The
  /// others point into the file.
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> storage;
  /// For each object in a bundle, the index of that bundle's first.
  llvm::DenseMap<size_t, size_t> firstInBundle;
};

/// The most that all compressed bundles of one file may expand to.
inline constexpr uint64_t defaultExpansionLimit = uint64_t(4) << 30;

/// Finds the code objects in `file`: a code object; a run of Clang offload
/// bundles, compressed or not; a 64-bit ELF library, executable or object with
/// such a run in its `.hip_fatbin` section, or else with objects among its
/// data; MLIR with `gpu.binary` operations; or a module that IREE has compiled.
/// Finding none is an error.
llvm::Expected<FoundObjects>
findCodeObjects(llvm::MemoryBufferRef file,
                uint64_t expansionLimit = defaultExpansionLimit);

struct ChosenObject {
  llvm::StringRef bytes;
  /// Objects with one number are the same source, built for several targets.
  size_t unit = 0;
  CodeObject object;
};

/// Reads the objects that run on `chip`, a processor or a target ID, or all if
/// it is empty. As in HIP, a generic target serves where a bundle has none for
/// the chip itself. Choosing none is an error.
llvm::Expected<std::vector<ChosenObject>>
readCodeObjects(const FoundObjects &found, llvm::StringRef chip);

/// Returns a bundle, which HIP loads, of code objects for distinct targets.
llvm::Expected<std::string> writeBundle(llvm::ArrayRef<std::string> objects);

} // namespace kabi::object

#endif // KABI_OBJECT_BUNDLE_H
