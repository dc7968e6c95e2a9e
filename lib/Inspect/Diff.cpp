//===- Diff.cpp - Pair the kernels of two reports -------------------------===//

#include "Diff.h"

#include "Names.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>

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

std::vector<Figure> inspect::getCosts() {
  std::vector<Figure> costs;
  copy_if(getFigures(), std::back_inserter(costs), [](const Figure &figure) {
    return is_contained({"bytes", "loads", "insts", "flat", "scratch", "waves"},
                        figure.heading);
  });
  return costs;
}

std::vector<std::string> inspect::getRowNames(ArrayRef<Diff::Pair> pairs) {
  return getRowNames(
      map_to_vector(pairs, [](const Diff::Pair &pair) { return pair.after; }));
}

/// Adds up by what factor each cost moved, for better or worse.
static double measureChange(const Diff::Pair &pair, ArrayRef<Figure> costs) {
  double sum = 0;
  for (const Figure &figure : costs) {
    Figure::Value before = figure.get(*pair.before);
    Figure::Value after = figure.get(*pair.after);
    if (before && after)
      sum += std::abs(std::log((double(*before) + 1) / (double(*after) + 1)));
  }
  return sum;
}

static void sortByChange(std::vector<Diff::Pair> &pairs) {
  std::vector<Figure> costs = getCosts();
  DenseMap<const KernelReport *, double> sizes;
  for (const Diff::Pair &pair : pairs)
    sizes[pair.after] = measureChange(pair, costs);
  stable_sort(pairs, [&](const Diff::Pair &a, const Diff::Pair &b) {
    return sizes.at(a.after) > sizes.at(b.after);
  });
}

/// With -fgpu-rdc, clang ends the name of a static kernel in a hash of its
/// command line, which two builds do not share.
static StringRef getStableName(const KernelReport &kernel) {
  return kernel.getSourceName().split(".intern.").first;
}

static auto getLaunched(const Report &report) {
  return make_filter_range(report.getKernels(), [](const KernelReport &kernel) {
    return !kernel.hasTwin;
  });
}

Diff::Diff(const Report &before, const Report &after) {
  using Key = std::pair<StringRef, StringRef>;
  bool ignoreTarget = hasOneTarget(before) && hasOneTarget(after);
  auto getKey = [&](const KernelReport &kernel) {
    return Key(getStableName(kernel),
               ignoreTarget ? StringRef() : kernel.getTargetId());
  };
  // A library can hold a kernel many times; the copies pair up in order.
  DenseMap<Key, SmallVector<const KernelReport *, 1>> unpaired;
  for (const KernelReport &kernel : reverse(getLaunched(after)))
    unpaired[getKey(kernel)].push_back(&kernel);

  std::vector<const KernelReport *> pairedBefore, pairedAfter;
  DenseMap<Key, size_t> firstChange;
  for (const KernelReport &kernel : getLaunched(before)) {
    auto &candidates = unpaired[getKey(kernel)];
    if (candidates.empty()) {
      removed.push_back(&kernel);
      continue;
    }
    const KernelReport *partner = candidates.pop_back_val();
    pairedBefore.push_back(&kernel);
    pairedAfter.push_back(partner);
    twinCount += partner->isTwin;
    if (areAlike(kernel, *partner))
      continue;
    ++changedCount;
    auto [first, isNew] =
        firstChange.try_emplace(getKey(kernel), changed.size());
    if (!isNew && areAlike(kernel, *changed[first->second].before) &&
        areAlike(*partner, *changed[first->second].after))
      ++changed[first->second].copies;
    else
      changed.push_back({&kernel, partner});
  }
  sortByChange(changed);
  for (const auto &entry : unpaired)
    append_range(added, entry.second);
  // They point into one array, so this is the file's order.
  sort(added);
  pairCount = pairedBefore.size();
  totalsBefore = getTotals(pairedBefore);
  totalsAfter = getTotals(pairedAfter);
}

std::string Diff::describe() const {
  return countOf(pairCount, "kernel") + " in both, " +
         std::to_string(changedCount) + " changed; " +
         std::to_string(removed.size()) + " removed, " +
         std::to_string(added.size()) + " added" +
         (twinCount ? "; " + std::to_string(twinCount) + " with a twin" : "");
}
