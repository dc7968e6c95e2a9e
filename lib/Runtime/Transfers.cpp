//===- Transfers.cpp - What a packer has to do for a kernel ---------------===//

#include "kabi/Runtime/Transfers.h"

#include <algorithm>

using namespace kabi;
using namespace kabi::plan;

std::vector<uint32_t> plan::getSlotOrder(const Kernel &kernel) {
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < kernel.slots.size(); ++i)
    if (kernel.slots[i].size != 0)
      order.push_back(i);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return kernel.slots[a].offset < kernel.slots[b].offset;
  });
  return order;
}

std::vector<Entry> plan::getEntries(const Kernel &kernel) {
  std::vector<Entry> entries;
  for (const Slot &slot : kernel.slots)
    entries.push_back({slot.offset, slot.size, &slot});
  if (kernel.abi != Abi::Precompute)
    return entries;

  for (const ComputedSlot &slot : kernel.computedSlots)
    entries.push_back({slot.offset, slot.size, nullptr});
  std::sort(entries.begin(), entries.end(),
            [](const Entry &a, const Entry &b) { return a.offset < b.offset; });
  std::vector<uint32_t> breaks = {UINT32_MAX};
  for (const HiddenSlot &slot : kernel.hiddenSlots)
    breaks.push_back(slot.offset);
  std::sort(breaks.begin(), breaks.end());

  std::vector<Entry> runs;
  for (Entry entry : entries) {
    if (entry.size == 0)
      continue;
    // The runtime replaces an LDS pointer, so that keeps an entry of its own.
    const Argument *source =
        entry.slot ? &kernel.arguments[entry.slot->argument] : nullptr;
    if (!source || source->kind != ValueKind::Pointer || source->size != 4)
      entry.slot = nullptr;
    if (runs.empty() || entry.slot || runs.back().slot ||
        *std::lower_bound(breaks.begin(), breaks.end(), runs.back().offset) <
            entry.offset)
      runs.push_back(entry);
    else
      runs.back().size = entry.offset + entry.size - runs.back().offset;
  }
  return runs;
}

uint32_t plan::getExtraSize(const Kernel &kernel) {
  return getEntries(kernel).empty() ? 0 : std::max(kernel.segmentSize, 1u);
}

static bool continues(const Copy &first, const Copy &second) {
  return first.argument == second.argument &&
         first.offset + first.size == second.offset &&
         first.argumentOffset + first.size == second.argumentOffset;
}

Transfers plan::getTransfers(const Kernel &kernel) {
  Transfers transfers;
  std::vector<Range> covered = {{kernel.segmentSize, 0}};
  for (const ComputedSlot &slot : kernel.computedSlots)
    covered.push_back({slot.offset, slot.size});
  auto cover = [&](uint32_t offset, uint32_t size) {
    covered.push_back({offset, size});
  };
  auto addCopy = [&](Copy copy) {
    cover(copy.offset, copy.size);
    if (!transfers.copies.empty() && continues(transfers.copies.back(), copy))
      transfers.copies.back().size += copy.size;
    else
      transfers.copies.push_back(copy);
  };
  auto addConversion = [&](Copy where, uint32_t bits, bool isSigned) {
    cover(where.offset, where.size);
    transfers.conversions.push_back({where, bits, isSigned});
  };

  for (uint32_t index : getSlotOrder(kernel)) {
    const auto &[offset, size, argument, from, extension] = kernel.slots[index];
    uint32_t bits = kernel.arguments[argument].bits;
    if (extension != Extension::None) {
      addConversion({offset, size, argument, from}, bits,
                    extension == Extension::Sign);
      continue;
    }
    uint32_t wholeBytes = bits / 8;
    if (from < wholeBytes)
      addCopy({offset, std::min(size, wholeBytes - from), argument, from});
    if (bits % 8 != 0 && from <= wholeBytes && wholeBytes < from + size)
      addConversion({offset + wholeBytes - from, 1, argument, wholeBytes},
                    bits % 8, /*isSigned=*/false);
  }

  std::sort(covered.begin(), covered.end(),
            [](Range a, Range b) { return a.offset < b.offset; });
  uint32_t end = 0;
  for (auto [offset, size] : covered) {
    if (offset != end)
      transfers.zeros.push_back({end, offset - end});
    end = offset + size;
  }
  return transfers;
}
