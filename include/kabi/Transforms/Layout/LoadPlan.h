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
  /// Weighs the loads against the registers that their unneeded dwords take,
  /// and against the copies that misplaced quads need.
  uint64_t cost = 0;
};

/// A value wider than a pair takes runs of registers that start at a multiple
/// of 4. Appends the dword at which each of these quads begins.
void appendQuads(uint64_t offset, uint64_t size,
                 llvm::SmallVectorImpl<uint32_t> &quads);

/// Returns the cheapest loads that cover `dwords`, which ascend, and that stay
/// inside a segment of `segmentDwords`. Each load covers the next few of them,
/// and loads may overlap. `quads` ascend too.
LoadPlan planLoads(llvm::ArrayRef<uint32_t> dwords, uint32_t segmentDwords,
                   llvm::ArrayRef<uint32_t> quads = {}, uint32_t maxWidth = 16);

} // namespace kabi

#endif // KABI_TRANSFORMS_LAYOUT_LOADPLAN_H
