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

static uint64_t getWavesForLds(const object::Kernel &kernel,
                               const Disassembler &chip) {
  uint64_t lds = 65536, simds = 4;
  if (chip.hasFeature("addressablelocalmemorysize163840"))
    lds = 163840;
  else if (chip.hasFeature("addressablelocalmemorysize327680"))
    lds = 327680;
  else if (kernel.descriptor.rsrc1 &
           amdhsa::COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE)
    lds *= 2;
  else if (chip.hasFeature("gfx10-insts"))
    simds = 2;
  uint64_t wavesPerGroup =
      divideCeil(kernel.maxWorkgroupSize, chip.getWaveSize());
  return divideCeil(lds / kernel.ldsBytes * wavesPerGroup, simds);
}

unsigned kabi::disassembly::computeOccupancy(const object::Kernel &kernel,
                                             const Disassembler &chip) {
  Simd simd = getSimd(chip);
  uint64_t waves = simd.waves;
  if (kernel.vgprs)
    waves = std::min(
        waves, simd.vgprs / alignTo(uint64_t(kernel.vgprs), simd.vgprGranule));
  // Later chips give every wave all the SGPRs it can name.
  if (kernel.sgprs && !chip.hasFeature("gfx10-insts"))
    waves = std::min<uint64_t>(waves, 800 / kernel.sgprs);
  if (kernel.ldsBytes)
    waves = std::min(waves, getWavesForLds(kernel, chip));
  return std::max<uint64_t>(waves, 1);
}
