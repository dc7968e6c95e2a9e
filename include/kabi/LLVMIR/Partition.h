//===- Partition.h - Splitting a module for threads -------------*- C++ -*-===//

#ifndef KABI_LLVMIR_PARTITION_H
#define KABI_LLVMIR_PARTITION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <functional>
#include <optional>

namespace kabi {

/// A function or global of a module, in whichever IR.
struct SymbolNode {
  enum Kind {
    /// Each unit that refers to it gets a copy.
    Copyable,
    /// A variable that one unit defines, and that the others declare.
    Shared,
    /// All that refer to it share a unit.
    Unique,
    /// Unique, and kept though nothing refers to it.
    Exported,
    /// Exported, and already as large as a unit should be.
    Unit,
  };
  Kind kind = Copyable;
  /// Roughly, its instructions.
  uint64_t weight = 0;
  llvm::SmallVector<unsigned, 2> references;
  /// The references that are calls.
  llvm::SmallVector<unsigned, 2> callees;
};

/// Beside its instructions, compiling a kernel costs as much as this many.
inline constexpr uint64_t kernelWeight = 60;

/// Returns a function that calls itself, through others or not, and that an
/// exported symbol leads to.
std::optional<unsigned> findRecursion(llvm::ArrayRef<SymbolNode> nodes);

/// Whether a word of inline assembly is a symbol's name. That symbol can be
/// neither renamed nor left to another unit.
bool mentionsSymbol(llvm::StringRef assembly,
                    llvm::function_ref<bool(llvm::StringRef)> isSymbol);

struct Partition {
  /// The nodes of each unit, in ascending order; the heaviest unit comes first.
  llvm::SmallVector<llvm::SmallVector<unsigned, 0>> units;
  /// For each `Shared` node that is in several units, the one that defines it.
  llvm::DenseMap<unsigned, unsigned> owners;
};

/// The units depend on the module alone, not on the number of threads, so the
/// output does not either.
Partition partitionSymbols(llvm::ArrayRef<SymbolNode> nodes, bool keepWhole);

/// Told that `done` of `total` units of a stage are. Calls do not overlap.
using ProgressCallback =
    std::function<void(llvm::StringRef stage, size_t done, size_t total)>;

} // namespace kabi

#endif // KABI_LLVMIR_PARTITION_H
