//===- SlotMap.h - Finding accessed bytes in a layout -----------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_LAYOUT_SLOTMAP_H
#define KABI_TRANSFORMS_LAYOUT_SLOTMAP_H

#include "kabi/Transforms/Analysis/Accesses.h"

namespace kabi {

class SlotMap {
public:
  SlotMap(LayoutAttr layout, mlir::ArrayAttr signature);

  struct Place {
    /// Where the bytes start in the segment.
    uint32_t offset;
    /// If so, a whole dword holds the widened value.
    bool isExtendedByHost;
  };

  /// Returns where the layout has the bytes of `access`, if it has them.
  std::optional<Place> locate(const Access &access) const;

private:
  mlir::ArrayAttr signature;
  /// Hidden fields and steps.
  llvm::SmallVector<SlotAttr> others;
  /// Sorted by their place in the source.
  llvm::SmallVector<SlotAttr> slots;
  /// How far into its argument each slot, or one before it, reaches.
  llvm::SmallVector<uint32_t> reach;
};

} // namespace kabi

#endif // KABI_TRANSFORMS_LAYOUT_SLOTMAP_H
