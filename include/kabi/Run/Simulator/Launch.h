//===- Launch.h - The shape and limits of a launch --------------*- C++ -*-===//

#ifndef KABI_RUN_SIMULATOR_LAUNCH_H
#define KABI_RUN_SIMULATOR_LAUNCH_H

#include <array>
#include <cstdint>

namespace kabi::exec {

/// Every byte of undef, poison, and LDS or scratch that was never written.
inline constexpr uint8_t undefinedByte = 0xcd;

struct Launch {
  using Extent = std::array<uint32_t, 3>;

  /// In work-items, as in HSA. The last group of a dimension is partial if the
  /// group size does not divide it.
  Extent gridSize = {1, 1, 1};
  Extent groupSize = {1, 1, 1};
  std::array<uint64_t, 3> globalOffset = {0, 0, 0};
  uint16_t dimensions = 3;

  /// Dynamic LDS starts at LDS address 0, apart from all static LDS, so the
  /// value of an LDS pointer argument is an offset into it.
  uint32_t dynamicLdsSize = 0;

  /// The budget of the whole launch. A work-item, a call and a loop iteration
  /// each take one step; a barrier or cross-lane operation takes 16.
  uint64_t stepLimit = 100'000'000;

  /// Counts a partial group too.
  uint32_t getGroupCount(unsigned dimension) const {
    return gridSize[dimension] / groupSize[dimension] +
           (gridSize[dimension] % groupSize[dimension] != 0);
  }

  /// Whether each group has 1 to 1024 work-items, as the hardware demands.
  bool hasValidGroupSize() const {
    uint64_t items = 1;
    for (uint32_t size : groupSize)
      if ((items *= size) == 0 || items > 1024)
        return false;
    return true;
  }
};

} // namespace kabi::exec

#endif // KABI_RUN_SIMULATOR_LAUNCH_H
