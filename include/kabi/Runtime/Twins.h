//===- Twins.h - What a HIP program's two sides agree on --------*- C++ -*-===//
//
// In a HIP program a kernel keeps its stock layout, for the launches that kabi
// does not see, and may have a twin with a rewritten one.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUNTIME_TWINS_H
#define KABI_RUNTIME_TWINS_H

#include "kabi/Runtime/Transfers.h"

#include <algorithm>

namespace kabi::plan {

/// In the plan, a twin has the name of its kernel, followed by this.
inline constexpr std::string_view twinSuffix = ".twin";

/// HIP pays for each `.args` entry at each launch. So a twin is also exported
/// under a name that starts with this, and has as few entries as can be.
inline constexpr std::string_view mergedSymbolPrefix = ".kabi-merged.";

/// Returns that name. It holds a digest of the layout, so HIP cannot find it in
/// an object that wants other bytes.
inline std::string getMergedSymbol(Kernel twin) {
  // Packing does not depend on this, so chips that differ in it share a name.
  twin.preloadDwords = 0;
  uint64_t digest = 0xcbf29ce484222325; // FNV-1a
  for (unsigned char byte : encode({{twin}}))
    digest = (digest ^ byte) * 0x100000001b3;
  return std::string(mergedSymbolPrefix) + std::to_string(digest) + "." +
         twin.symbol;
}

/// Returns the explicit entries of that name: the runs between hidden fields.
inline std::vector<Range> getMergedEntries(const Kernel &twin) {
  std::vector<Range> hidden = {{twin.segmentSize, 0}}, entries;
  for (const HiddenSlot &slot : twin.hiddenSlots)
    hidden.push_back({slot.offset, getSize(slot.field)});
  std::sort(hidden.begin(), hidden.end(),
            [](Range a, Range b) { return a.offset < b.offset; });
  uint32_t begin = 0;
  for (Range field : hidden) {
    auto isInRun = [&](const Slot &slot) {
      return slot.size && begin <= slot.offset && slot.offset < field.offset;
    };
    // In `pack`, what no slot fills is padding.
    if (twin.abi == Abi::Pack
            ? std::any_of(twin.slots.begin(), twin.slots.end(), isInRun)
            : begin < field.offset)
      entries.push_back({begin, field.offset - begin});
    begin = field.offset + field.size;
  }
  return entries;
}

} // namespace kabi::plan

#endif // KABI_RUNTIME_TWINS_H
