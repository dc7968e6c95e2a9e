//===- Diff.h - Pair the kernels of two reports -----------------*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_DIFF_H
#define KABI_LIB_INSPECT_DIFF_H

#include "Figures.h"

namespace kabi::inspect {

struct Diff {
  Diff(const Report &before, const Report &after);

  struct Pair {
    const KernelReport *before, *after;
  };

  /// Returns a line such as "3 kernels in both, 2 changed; 1 added".
  std::string describe() const;

  /// The pairs that differ in a figure, a remark or their layout.
  std::vector<Pair> changed;
  size_t unchangedCount = 0;
  std::vector<const KernelReport *> removed, added;
  /// Over the kernels that both reports have.
  std::vector<Total> totalsBefore, totalsAfter;
};

/// Returns whether the two kernels' layout tables place the same bytes alike.
bool haveSameLayout(const KernelReport &a, const KernelReport &b);

} // namespace kabi::inspect

#endif // KABI_LIB_INSPECT_DIFF_H
