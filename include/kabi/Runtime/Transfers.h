//===- Transfers.h - What a packer has to do for a kernel -------*- C++ -*-===//
//
// The runtime library and the generated header both start from this, so they
// write the same bytes.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUNTIME_TRANSFERS_H
#define KABI_RUNTIME_TRANSFERS_H

#include "kabi/Runtime/Plan.h"

namespace kabi::plan {

/// Bytes of an argument that reach the segment unchanged.
struct Copy {
  uint32_t offset;
  uint32_t size;
  uint32_t argument;
  uint32_t argumentOffset;
};

/// Takes `bits` bits, at most 16, from the start of a byte of an argument, and
/// extends them to `size` bytes: 1 for a last, partial byte, and otherwise 4.
struct Conversion : Copy {
  uint32_t bits;
  bool isSigned;
};

struct Range {
  uint32_t offset;
  uint32_t size;
};

/// Each list is in order of offset, and with the computed slots they cover each
/// byte of the segment once. No entry is empty, and neighbours are merged where
/// possible.
struct Transfers {
  std::vector<Copy> copies;
  std::vector<Conversion> conversions;
  std::vector<Range> zeros;
};

/// Expects a kernel of a verified plan.
Transfers getTransfers(const Kernel &kernel);

/// Returns the indices of the slots that are not empty, in order of offset.
std::vector<uint32_t> getSlotOrder(const Kernel &kernel);

} // namespace kabi::plan

#endif // KABI_RUNTIME_TRANSFERS_H
