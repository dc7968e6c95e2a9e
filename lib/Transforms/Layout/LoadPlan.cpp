//===- LoadPlan.cpp - Covering dwords with few scalar loads ---------------===//

#include "kabi/Transforms/Layout/LoadPlan.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace kabi;

/// Returns how many dwords may be fetched for nothing in order to save a load.
/// They take SGPRs, which begin to spill if many dwords are needed already.
static uint64_t getLoadCost(size_t numNeeded) {
  return numNeeded > maxRoomyDwords ? 3 : 16;
}

void kabi::appendQuads(uint64_t offset, uint64_t size,
                       SmallVectorImpl<uint32_t> &quads) {
  for (uint64_t done = 0; done + 8 < size; done += 16)
    quads.push_back((offset + done) / 4);
}

/// Returns how many registers must be copied after `load`, for the quads that
/// begin at `from` or later.
static uint64_t countCopies(SegmentLoad load, uint32_t from,
                            ArrayRef<uint32_t> quads) {
  ArrayRef<uint32_t> inside(
      lower_bound(quads, from),
      lower_bound(quads, load.firstDword + load.numDwords));
  return 4 * count_if(inside, [&](uint32_t quad) {
           return load.numDwords < 4 || (quad - load.firstDword) % 4;
         });
}

LoadPlan kabi::planLoads(ArrayRef<uint32_t> dwords, uint32_t segmentDwords,
                         ArrayRef<uint32_t> quads, uint32_t maxWidth) {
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
    size_t end = i;
    for (uint32_t width = 1; width <= std::min(maxWidth, segmentDwords);
         width *= 2) {
      uint32_t latest = std::min(dwords[i], segmentDwords - width);
      while (end < dwords.size() && dwords[end] < latest + width)
        ++end;
      // An earlier start may bring quads into line.
      uint32_t maxLead = quads.empty() ? 0 : std::min(latest, 3U);
      size_t next = end;
      for (uint32_t lead = 0; lead <= maxLead; ++lead) {
        SegmentLoad load{latest - lead, width};
        if (dwords[next - 1] >= load.firstDword + width && --next == i)
          break;
        uint64_t cost = loadCost + width - (next - i) +
                        countCopies(load, dwords[i], quads) + best[next].cost;
        if (cost <= best[i].cost)
          best[i] = {cost, load, next};
      }
    }
  }

  LoadPlan plan;
  plan.cost = best.front().cost;
  for (size_t i = 0; i < dwords.size(); i = best[i].next)
    plan.loads.push_back(best[i].load);
  return plan;
}
