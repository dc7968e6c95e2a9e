//===- Arrange.cpp - Placing items in a segment ---------------------------===//

#include "kabi/Transforms/Layout/Arrange.h"

#include "kabi/Transforms/Layout/LoadPlan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <tuple>

using namespace llvm;
using namespace kabi;

uint64_t kabi::getEnd(ArrayRef<Item> items) {
  uint64_t end = 0;
  for (const Item &item : items)
    end = std::max(end, item.offset + item.size);
  return end;
}

SmallVector<uint32_t> kabi::getNeededDwords(ArrayRef<Item> items) {
  SmallVector<uint32_t> dwords;
  for (const Item &item : items) {
    for (const Need &need : item.needs) {
      uint64_t begin = item.offset + need.offset;
      append_range(dwords,
                   seq<uint32_t>(begin / 4, divideCeil(begin + need.size, 4)));
    }
  }
  sort(dwords);
  dwords.erase(llvm::unique(dwords), dwords.end());
  return dwords;
}

static unsigned getRank(const Item &item) {
  unsigned rank = UINT_MAX;
  for (const Need &need : item.needs)
    rank = std::min(rank, need.rank);
  return rank;
}

namespace {
using Order = SmallVector<unsigned>;

class Arranger {
public:
  Arranger(MutableArrayRef<Item> items, unsigned windowDwords,
           uint64_t sizeLimit)
      : items(items), windowDwords(windowDwords), sizeLimit(sizeLimit) {}

  void run() {
    consider(getOrderByNeed());
    improveLargeItems();
    // The stock order fits the stock size, and descending alignment the least.
    auto order = to_vector(seq<unsigned>(items.size()));
    if (std::get<0>(bestCost))
      consider(order);
    if (std::get<0>(bestCost)) {
      stable_sort(order, [&](unsigned a, unsigned b) {
        return items[a].align > items[b].align;
      });
      consider(order);
    }
    place(best);
  }

private:
  /// Bytes past the limit, the cost of the loads, how soon the first of them is
  /// waited for, and the size.
  using Cost = std::tuple<uint64_t, uint64_t, unsigned, uint64_t>;

  /// Puts each item into the first gap that it fits, or at the end.
  void place(ArrayRef<unsigned> order) {
    // Looking at a bounded number of gaps keeps huge signatures linear.
    constexpr size_t maxGaps = 16;
    SmallVector<std::pair<uint64_t, uint64_t>> gaps = {{0, UINT64_MAX}};
    for (unsigned index : order) {
      Item &item = items[index];
      auto *gap = find_if(gaps, [&](auto &range) {
        return alignTo(range.first, item.align) + item.size <= range.second;
      });
      item.offset = item.size ? alignTo(gap->first, item.align) : 0;
      if (!item.size)
        continue;
      std::pair before(gap->first, item.offset);
      gap->first = item.offset + item.size;
      if (gap->first == gap->second)
        gap = gaps.erase(gap);
      if (before.first != before.second && gaps.size() < maxGaps)
        gaps.insert(gap, before);
    }
  }

  bool consider(ArrayRef<unsigned> order) {
    place(order);
    uint64_t size = alignTo(getEnd(items), 4);
    SmallVector<uint32_t> dwords = getNeededDwords(items);
    ArrayRef<uint32_t> loaded(lower_bound(dwords, windowDwords), dwords.end());
    unsigned firstLoaded = UINT_MAX;
    SmallVector<uint32_t> quads;
    for (const Item &item : items) {
      for (const Need &need : item.needs) {
        if (item.offset + need.offset + need.size <= 4 * windowDwords)
          continue;
        firstLoaded = std::min(firstLoaded, need.rank);
        appendQuads(item.offset + need.offset, need.size, quads);
      }
    }
    sort(quads);

    Cost cost(size - std::min(size, sizeLimit),
              planLoads(loaded, size / 4, quads).cost, UINT_MAX - firstLoaded,
              size);
    if (!best.empty() && cost >= bestCost)
      return false;
    best.assign(order);
    bestCost = cost;
    return true;
  }

  /// Fills the window with what is needed first. Within the window, and within
  /// what follows, descending alignment leaves no padding.
  Order getOrderByNeed() const {
    auto order = to_vector(seq<unsigned>(items.size()));
    auto ranks = to_vector(map_range(items, getRank));
    sort(order, [&](unsigned a, unsigned b) {
      return std::pair(ranks[a], a) < std::pair(ranks[b], b);
    });
    enum Group { Window, Loaded, Unneeded };
    SmallVector<Group> groups(items.size(), Unneeded);
    uint64_t room = 4 * windowDwords, loadedBytes = 0;
    for (unsigned index : order) {
      const Item &item = items[index];
      if (!item.needs.empty())
        groups[index] = item.size <= room ? Window : Loaded;
      if (groups[index] == Window)
        room -= item.size;
      if (groups[index] == Loaded)
        loadedBytes += item.size;
    }
    // Source order within an alignment lets the packer copy longer runs. Where
    // registers run short, what is needed last shares the wide loads instead,
    // or values that die early would leave holes in them that no pair fits.
    bool isCrowded = loadedBytes > 4 * maxRoomyDwords;
    auto getKey = [&](unsigned index) {
      bool goesByNeed = isCrowded && groups[index] == Loaded;
      return std::tuple(groups[index], ~items[index].align,
                        goesByNeed ? ~ranks[index] : 0, index);
    };
    sort(order, [&](unsigned a, unsigned b) { return getKey(a) < getKey(b); });
    return order;
  }

  /// A struct may be needed in part, or may best lie across the window's end.
  /// No rule finds its place, so each place is tried.
  void improveLargeItems() {
    constexpr size_t maxItems = 48, maxNeeds = 512, maxRounds = 2;
    // Planning the loads of a vector takes as long as those of its dwords.
    size_t numNeeds = 0;
    for (const Item &item : items)
      for (const Need &need : item.needs)
        numNeeds += need.size > 8 ? need.size / 4 : 1;
    if (items.size() > maxItems || numNeeds > maxNeeds)
      return;
    bool changed = true;
    for (size_t round = 0; changed && round < maxRounds; ++round) {
      changed = false;
      for (auto [index, item] : enumerate(items)) {
        if (item.size <= 8 || item.needs.empty())
          continue;
        Order others = best;
        erase(others, index);
        for (size_t position = 0; position <= others.size(); ++position) {
          Order order = others;
          order.insert(order.begin() + position, index);
          changed |= consider(order);
        }
      }
    }
  }

  MutableArrayRef<Item> items;
  unsigned windowDwords;
  uint64_t sizeLimit;
  Order best;
  Cost bestCost;
};
} // namespace

void kabi::arrange(MutableArrayRef<Item> items, unsigned windowDwords,
                   uint64_t sizeLimit) {
  // No load is worth more padding than a line of the cache.
  uint64_t affordable = 64;
  for (const Item &item : items)
    affordable += item.size;
  Arranger(items, windowDwords, std::min(sizeLimit, affordable)).run();
}
