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

static bool continues(const Copy &first, const Copy &second) {
  return first.argument == second.argument &&
         first.offset + first.size == second.offset &&
         first.argumentOffset + first.size == second.argumentOffset;
}

Transfers plan::getTransfers(const Kernel &kernel) {
  Transfers transfers;
  uint32_t end = 0;
  auto cover = [&](uint32_t offset, uint32_t size) {
    if (offset != end)
      transfers.zeros.push_back({end, offset - end});
    end = offset + size;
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
  cover(kernel.segmentSize, 0);
  return transfers;
}
