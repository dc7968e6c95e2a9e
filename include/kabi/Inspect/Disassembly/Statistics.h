//===- Statistics.h - What a kernel's machine code does ---------*- C++ -*-===//

#ifndef KABI_INSPECT_DISASSEMBLY_STATISTICS_H
#define KABI_INSPECT_DISASSEMBLY_STATISTICS_H

#include "kabi/Object/CodeObject.h"

namespace kabi::disassembly {

/// Counts are static. They leave out the preload prologue and called functions.
struct Statistics {
  unsigned instructions = 0;
  /// Words that are no instruction. If there are any, the counts may be low.
  unsigned undecodedWords = 0;
  /// Scalar and vector loads whose address comes from the kernarg pointer.
  unsigned kernargLoads = 0;
  unsigned flatAccesses = 0;
  unsigned scratchAccesses = 0;
  /// In any memory. An atomic operation that became a loop shows up here.
  unsigned compareAndSwaps = 0;
  /// The waves per SIMD that registers and static LDS leave room for.
  unsigned occupancy = 0;
  /// Whether, in address order, the code waits for a kernarg load before its
  /// first access to device memory other than the segment, the dispatch packet
  /// and scratch.
  bool firstAccessWaits = false;
};

struct KernelCode {
  llvm::StringRef chip;
  const object::Kernel *kernel;
};

/// Disassembles `kernels` in parallel. Gives nothing for a kernel whose chip
/// LLVM cannot disassemble.
std::vector<std::optional<Statistics>>
computeStatistics(llvm::ArrayRef<KernelCode> kernels);

} // namespace kabi::disassembly

#endif // KABI_INSPECT_DISASSEMBLY_STATISTICS_H
