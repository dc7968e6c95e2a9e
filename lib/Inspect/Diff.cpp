//===- Diff.cpp - Pair the kernels of two reports -------------------------===//

#include "Diff.h"

#include "Names.h"
#include "llvm/ADT/DenseMap.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;
using kabi::object::ArgumentEntry;

bool inspect::haveSameLayout(const KernelReport &a, const KernelReport &b) {
  auto getPlace = [](const ArgumentEntry &entry) {
    return std::tie(entry.offset, entry.size, entry.kind, entry.originalIndex,
                    entry.originalOffset, entry.extension);
  };
  auto getShape = [](const kabi::object::Kernel &kernel) {
    return std::tie(kernel.segmentSize, kernel.descriptor.preloadOffset,
                    kernel.descriptor.preloadLength);
  };
  return getShape(*a.kernel) == getShape(*b.kernel) &&
         std::equal(a.kernel->args.begin(), a.kernel->args.end(),
                    b.kernel->args.begin(), b.kernel->args.end(),
                    [&](const ArgumentEntry &x, const ArgumentEntry &y) {
                      return getPlace(x) == getPlace(y);
                    });
}

static bool areAlike(const KernelReport &a, const KernelReport &b) {
  return haveSameLayout(a, b) && getRemarks(a) == getRemarks(b) &&
         all_of(getFigures(), [&](const Figure &figure) {
           return figure.get(a) == figure.get(b);
         });
}

static bool hasOneTarget(const Report &report) {
  return all_equal(map_range(report.getKernels(), [](const KernelReport &k) {
    return k.getTargetId();
  }));
}

Diff::Diff(const Report &before, const Report &after) {
  bool ignoreTarget = hasOneTarget(before) && hasOneTarget(after);
  auto getKey = [&](const KernelReport &kernel) {
    return std::pair(kernel.getSourceName(),
                     ignoreTarget ? StringRef() : kernel.getTargetId());
  };
  // A library can hold a kernel many times; the copies pair up in order.
  DenseMap<std::pair<StringRef, StringRef>,
           SmallVector<const KernelReport *, 1>>
      unpaired;
  for (const KernelReport &kernel : reverse(after.getKernels()))
    unpaired[getKey(kernel)].push_back(&kernel);

  std::vector<const KernelReport *> pairedBefore, pairedAfter;
  for (const KernelReport &kernel : before.getKernels()) {
    auto &candidates = unpaired[getKey(kernel)];
    if (candidates.empty()) {
      removed.push_back(&kernel);
      continue;
    }
    const KernelReport *partner = candidates.pop_back_val();
    pairedBefore.push_back(&kernel);
    pairedAfter.push_back(partner);
    if (areAlike(kernel, *partner))
      ++unchangedCount;
    else
      changed.push_back({&kernel, partner});
  }
  for (const auto &entry : unpaired)
    append_range(added, entry.second);
  // They point into one array, so this is the file's order.
  sort(added);
  totalsBefore = getTotals(pairedBefore);
  totalsAfter = getTotals(pairedAfter);
}

std::string Diff::describe() const {
  return countOf(changed.size() + unchangedCount, "kernel") + " in both, " +
         std::to_string(changed.size()) + " changed; " +
         std::to_string(removed.size()) + " removed, " +
         std::to_string(added.size()) + " added";
}
