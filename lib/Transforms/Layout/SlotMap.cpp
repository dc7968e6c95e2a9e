//===- SlotMap.cpp - Finding accessed bytes in a layout -------------------===//

#include "kabi/Transforms/Layout/SlotMap.h"

using namespace mlir;
using namespace kabi;

static std::pair<uint32_t, uint32_t> getSource(SlotAttr slot) {
  return {slot.getArgument(), slot.getArgumentOffset()};
}

static uint32_t getSourceEnd(SlotAttr slot) {
  return slot.getArgumentOffset() + slot.getSize();
}

SlotMap::SlotMap(LayoutAttr layout, ArrayAttr signature)
    : signature(signature) {
  for (SlotAttr slot : layout.getSlots())
    (slot.getSource().isArgument() ? slots : others).push_back(slot);
  llvm::stable_sort(slots, [](SlotAttr a, SlotAttr b) {
    return getSource(a) < getSource(b);
  });
  for (auto [i, slot] : llvm::enumerate(slots)) {
    bool continues = i && slots[i - 1].getArgument() == slot.getArgument();
    reach.push_back(std::max(continues ? reach.back() : 0, getSourceEnd(slot)));
  }
}

std::optional<SlotMap::Place> SlotMap::locate(const Access &access) const {
  if (!access.isArgument()) {
    for (SlotAttr slot : others)
      if (slot.getSource() == access && slot.getSize() == access.size)
        return Place{slot.getOffset(), false};
    return std::nullopt;
  }
  if (!access.size)
    return Place{0, false};

  uint64_t spanAlign =
      access.isSpan()
          ? cast<ArgumentAttr>(signature[access.argument]).getByteAlignment()
          : 1;
  // Several slots may hold the bytes. Overlapping spans must agree, so they
  // take the largest; a value takes the one nearest to the window.
  auto getRank = [&](SlotAttr slot) -> int64_t {
    return access.isSpan()
               ? -int64_t(slot.getSize())
               : int64_t(slot.getOffset()) - slot.getArgumentOffset();
  };
  uint32_t end = access.offset + access.size;
  size_t next =
      llvm::partition_point(slots,
                            [&](SlotAttr slot) {
                              return getSource(slot) <=
                                     std::pair(access.argument, access.offset);
                            }) -
      slots.begin();
  SlotAttr best;
  while (next-- && slots[next].getArgument() == access.argument &&
         reach[next] >= end) {
    SlotAttr slot = slots[next];
    if (getSourceEnd(slot) >= end && slot.getAlign() >= spanAlign &&
        slot.getArgumentOffset() % spanAlign == 0 &&
        (!slot.getExtension() || slot.getExtension() == access.extension) &&
        (!best || getRank(slot) < getRank(best)))
      best = slot;
  }
  if (!best)
    return std::nullopt;
  return Place{best.getOffset() + access.offset - best.getArgumentOffset(),
               best.getExtension().has_value()};
}
