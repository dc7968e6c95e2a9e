//===- Occupancy.cpp - How many waves fit on a SIMD -----------------------===//

#include "Occupancy.h"

#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::disassembly;

namespace {
/// What one SIMD has, and the unit in which it hands out VGPRs.
struct Simd {
  uint64_t waves, vgprs, vgprGranule;
};
} // namespace

static Simd getSimd(const Disassembler &chip) {
  if (chip.hasFeature("gfx90a-insts"))
    return {8, 512, 8};
  if (!chip.hasFeature("gfx10-insts"))
    return {10, 256, 4};
  uint64_t scale = 64 / chip.getWaveSize();
  if (chip.hasFeature("allocate1_5xvgprs"))
    return {16, 768 * scale, 12 * scale};
  if (chip.hasFeature("gfx10-3-insts"))
    return {16, 512 * scale, 8 * scale};
  return {20, 512 * scale, 4 * scale};
}

/// Returns the waves on a SIMD when its compute unit, or pair of them, holds as
/// many whole groups as its wave slots, barriers and LDS allow.
static uint64_t getWavesForGroups(const object::Kernel &kernel,
                                  const Disassembler &chip, const Simd &simd) {
  uint64_t lds = 65536, simds = 4, barriers = 16;
  if (chip.hasFeature("addressablelocalmemorysize163840")) {
    lds = 163840;
  } else if (chip.hasFeature("addressablelocalmemorysize327680")) {
    lds = 327680;
  } else if (kernel.descriptor.rsrc1 &
             amdhsa::COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) {
    lds *= 2;
    barriers *= 2;
  } else if (chip.hasFeature("gfx10-insts")) {
    simds = 2;
  }
  uint64_t slots = simd.waves * simds;
  auto countGroups = [&](uint64_t wavesPerGroup) {
    // A lone wave needs no barrier.
    return std::min({lds / std::max(kernel.ldsBytes, 1u), slots / wavesPerGroup,
                     wavesPerGroup == 1 ? slots : barriers});
  };
  uint64_t largest =
      divideCeil(std::max(kernel.maxWorkgroupSize, 1u), chip.getWaveSize());
  uint64_t waves = countGroups(largest) * largest;
  // Where the size is open and more waves fit in groups of one, LLVM takes that
  // many groups, as large as they can be.
  if (uint64_t most = countGroups(1); most > waves && !kernel.hasFixedGroupSize)
    waves = most * std::min(slots / most, largest);
  return divideCeil(waves, simds);
}

unsigned kabi::disassembly::computeOccupancy(const object::Kernel &kernel,
                                             const Disassembler &chip) {
  Simd simd = getSimd(chip);
  uint64_t waves = getWavesForGroups(kernel, chip, simd);
  if (kernel.vgprs)
    waves = std::min(
        waves, simd.vgprs / alignTo(uint64_t(kernel.vgprs), simd.vgprGranule));
  // Later chips give every wave all the SGPRs it can name.
  if (kernel.sgprs && !chip.hasFeature("gfx10-insts"))
    waves = std::min<uint64_t>(waves, 800 / kernel.sgprs);
  return std::max<uint64_t>(waves, 1);
}
