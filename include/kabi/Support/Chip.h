//===- Chip.h - What the ABI depends on in a processor ----------*- C++ -*-===//

#ifndef KABI_SUPPORT_CHIP_H
#define KABI_SUPPORT_CHIP_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace llvm {
class MCSubtargetInfo;
} // namespace llvm

namespace kabi {

/// A processor and its target features, as in "gfx942:sramecc+:xnack-".
struct Chip {
  static llvm::Expected<Chip> parse(llvm::StringRef targetId);
  /// Knows all of LLVM's processors, also those that kabi does not support.
  static std::optional<Chip> lookUp(llvm::StringRef processor);
  /// For reading objects, which may be newer than LLVM: an unknown processor
  /// is taken for gfx1250 if it is of that family, and otherwise for gfx942.
  static Chip lookUpNearest(llvm::StringRef processor);

  /// Whether the processor has one of LLVM's features, such as "dot7-insts".
  bool hasFeature(llvm::StringRef name) const;

  bool supportsWaveSize(unsigned size) const {
    return size == defaultWaveSize || (size == 64 && hasBothWaveSizes);
  }

  /// How many neighbouring lanes `ds_permute` and `ds_bpermute` can reach.
  unsigned getPermuteSpan(unsigned waveSize) const {
    return isaVersion / 1000 == 10 || isaVersion / 1000 == 11 ? 32 : waveSize;
  }

  /// The canonical name, without features.
  llvm::StringRef processor;
  /// The features in LLVM's spelling, as in "+sramecc,-xnack".
  std::string features;
  /// The number by which the device libraries know the chip.
  unsigned isaVersion = 0;
  unsigned defaultWaveSize = 64;
  bool hasBothWaveSizes = false;
  /// Generic processors exist from code object v6 on.
  bool isGeneric = false;
  /// User SGPRs that a kernel may fill if the chip can preload; otherwise 0.
  unsigned preloadableUserSgprs = 0;
  /// If not, the scratch descriptor and its base take user SGPRs.
  bool hasArchitectedScratch = false;
  /// Whether groups can be launched in clusters.
  bool hasClusters = false;
  /// Whether memory instructions take a lane's 32-bit offset as signed.
  bool hasSignedOffsets = false;
  /// Whether the descriptor counts user SGPRs in six bits, and not in five.
  bool hasWideUserSgprCount = false;
  /// Bytes of code that load the arguments for firmware that cannot preload.
  unsigned preloadPrologueSize = 0;
  /// Lives as long as the process.
  const llvm::MCSubtargetInfo *subtarget = nullptr;
};

/// Checks a list of LLVM's target features, as in "+cumode,-dot7-insts".
llvm::Error verifyFeatures(llvm::StringRef features);

} // namespace kabi

#endif // KABI_SUPPORT_CHIP_H
