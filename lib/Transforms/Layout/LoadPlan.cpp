//===- LoadPlan.cpp - Covering dwords with few scalar loads ---------------===//

#include "kabi/Transforms/Layout/LoadPlan.h"

using namespace llvm;
using namespace kabi;

/// Returns how many dwords may be fetched for nothing in order to save a load.
/// They take SGPRs, which begin to spill if many dwords are needed already.
static uint64_t getLoadCost(size_t numNeeded) {
  return numNeeded > maxRoomyDwords ? 3 : 16;
}

LoadPlan kabi::planLoads(ArrayRef<uint32_t> dwords, uint32_t segmentDwords,
                         uint32_t maxWidth) {
  uint64_t loadCost = getLoadCost(dwords.size());
  // best[i] is the cheapest way to cover dwords[i] and those after it.
  struct Choice {
    uint64_t cost = UINT64_MAX;
    SegmentLoad load = {};
    size_t next = 0;
  };
  SmallVector<Choice, 64> best(dwords.size() + 1);
  best.back().cost = 0;
  for (size_t i = dwords.size(); i-- > 0;) {
    size_t next = i;
    for (uint32_t width = 1; width <= std::min(maxWidth, segmentDwords);
         width *= 2) {
      uint32_t first = std::min(dwords[i], segmentDwords - width);
      while (next < dwords.size() && dwords[next] < first + width)
        ++next;
      uint64_t cost = loadCost + width - (next - i) + best[next].cost;
      if (cost <= best[i].cost)
        best[i] = {cost, {first, width}, next};
    }
  }

  LoadPlan plan;
  plan.cost = best.front().cost;
  for (size_t i = 0; i < dwords.size(); i = best[i].next)
    plan.loads.push_back(best[i].load);
  return plan;
}
