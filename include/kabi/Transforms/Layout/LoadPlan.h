//===- LoadPlan.h - Covering dwords with few scalar loads -------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_LAYOUT_LOADPLAN_H
#define KABI_TRANSFORMS_LAYOUT_LOADPLAN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace kabi {

/// A kernel that loads more dwords than this begins to run short of SGPRs.
inline constexpr size_t maxRoomyDwords = 40;

/// One scalar load of 1, 2, 4, 8 or 16 dwords.
struct SegmentLoad {
  uint32_t firstDword;
  uint32_t numDwords;
};

struct LoadPlan {
  llvm::SmallVector<SegmentLoad> loads;
  /// Weighs the loads against the registers that their unneeded dwords take.
  uint64_t cost = 0;
};

/// Returns the cheapest loads that cover `dwords`, which ascend, and that stay
/// inside a segment of `segmentDwords`. The loads ascend too, and may overlap.
LoadPlan planLoads(llvm::ArrayRef<uint32_t> dwords, uint32_t segmentDwords,
                   uint32_t maxWidth = 16);

} // namespace kabi

#endif // KABI_TRANSFORMS_LAYOUT_LOADPLAN_H
