//===- Twins.h - What a HIP program's two sides agree on --------*- C++ -*-===//
//
// In a HIP program a kernel keeps its stock layout, for the launches that kabi
// does not see, and may have a twin with a rewritten one.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUNTIME_TWINS_H
#define KABI_RUNTIME_TWINS_H

#include "kabi/Runtime/Plan.h"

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

/// Returns the explicit entries of that name, merged as in `precompute`.
inline std::vector<Entry> getMergedEntries(const Kernel &twin) {
  Kernel merged = twin;
  merged.abi = Abi::Precompute;
  std::vector<Entry> entries = getEntries(merged);
  for (Entry &entry : entries)
    if (entry.slot)
      entry.slot = &twin.slots[entry.slot - merged.slots.data()];
  return entries;
}

} // namespace kabi::plan

#endif // KABI_RUNTIME_TWINS_H
