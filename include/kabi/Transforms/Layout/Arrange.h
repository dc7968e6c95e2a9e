//===- Arrange.h - Placing items in a segment -------------------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_LAYOUT_ARRANGE_H
#define KABI_TRANSFORMS_LAYOUT_ARRANGE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace kabi {

/// Bytes that the kernel needs in registers. A lower rank is needed sooner.
struct Need {
  uint32_t offset;
  uint32_t size;
  unsigned rank;
};

/// Bytes that move as one.
struct Item {
  uint32_t size = 0;
  uint32_t align = 1;
  /// Offsets count from the start of the item.
  llvm::SmallVector<Need, 1> needs;
  uint64_t offset = 0;
};

/// Returns where the last item ends.
uint64_t getEnd(llvm::ArrayRef<Item> items);

/// Returns the dwords that hold the needs of `items`, in ascending order.
llvm::SmallVector<uint32_t> getNeededDwords(llvm::ArrayRef<Item> items);

/// Gives each item an offset. What is needed first goes into the first
/// `windowDwords`, and the other needs lie so that few loads fetch them. The
/// items end by `sizeLimit` if they do in the order given.
void arrange(llvm::MutableArrayRef<Item> items, unsigned windowDwords,
             uint64_t sizeLimit);

} // namespace kabi

#endif // KABI_TRANSFORMS_LAYOUT_ARRANGE_H
