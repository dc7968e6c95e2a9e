//===- Diff.h - Pair the kernels of two reports -----------------*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_DIFF_H
#define KABI_LIB_INSPECT_DIFF_H

#include "Figures.h"

namespace kabi::inspect {

struct Diff {
  Diff(const Report &before, const Report &after);

  struct Pair {
    const KernelReport *before, *after;
    /// How many code objects of the files hold this same pair.
    size_t copies = 1;
  };

  /// Returns a line such as "3 kernels in both, 2 changed; 1 added".
  std::string describe() const;

  /// The pairs that differ in a figure, a remark or their layout, from the one
  /// that changed most. A kernel's twin takes its place.
  std::vector<Pair> changed;
  size_t pairCount = 0, changedCount = 0, twinCount = 0;
  std::vector<const KernelReport *> removed, added;
  /// Over the kernels that both reports have.
  std::vector<Total> totalsBefore, totalsAfter;
};

/// Returns the figures by which changes are ranked.
std::vector<Figure> getCosts();

/// Returns a printable name for the row of each pair.
std::vector<std::string> getRowNames(llvm::ArrayRef<Diff::Pair> pairs);

/// Returns whether the two kernels' layout tables place the same bytes alike.
bool haveSameLayout(const KernelReport &a, const KernelReport &b);

} // namespace kabi::inspect

#endif // KABI_LIB_INSPECT_DIFF_H
