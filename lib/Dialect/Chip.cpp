//===- Chip.cpp - What the ABI depends on in a processor ------------------===//

#include "kabi/Dialect/Chip.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace kabi;

static Error parseFeatures(StringRef text, unsigned supported, Chip &chip) {
  SmallVector<std::string> features;
  for (StringRef feature : split(text, ':')) {
    StringRef name = feature.drop_back(feature.empty() ? 0 : 1);
    unsigned bit = name == "xnack"     ? AMDGPU::FEATURE_XNACK
                   : name == "sramecc" ? AMDGPU::FEATURE_SRAMECC
                                       : AMDGPU::FEATURE_NONE;
    if (!bit || !is_contained({'+', '-'}, feature.back()))
      return createStringError("unknown target feature '" + feature +
                               "'; expected xnack or sramecc, then + or -");
    if (!(supported & bit))
      return createStringError(chip.processor + " has no '" + name +
                               "' setting, or it is given twice");
    supported &= ~bit;
    features.push_back((feature.take_back() + name).str());
  }
  chip.features = join(features, ",");
  return Error::success();
}

static ArrayRef<SubtargetFeatureKV> getKnownFeatures() {
  static const ArrayRef<SubtargetFeatureKV> features = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    Triple triple("amdgcn--");
    std::string error;
    std::unique_ptr<MCSubtargetInfo> info(
        TargetRegistry::lookupTarget(triple, error)
            ->createMCSubtargetInfo(triple, "", ""));
    return info->getAllProcessorFeatures();
  }();
  return features;
}

Error kabi::verifyFeatures(StringRef features) {
  for (StringRef feature : split(features, ',')) {
    StringRef name = feature;
    if (feature.empty())
      continue;
    if (!name.consume_front("+") && !name.consume_front("-"))
      return createStringError("feature '" + feature +
                               "' needs a + or - before it");
    if (name.starts_with("wavefrontsize"))
      return createStringError(
          "the wave size has a setting of its own, and is not a feature");
    if (none_of(getKnownFeatures(), [&](const SubtargetFeatureKV &known) {
          return name == known.Key;
        }))
      return createStringError("unknown feature '" + feature + "'");
  }
  return Error::success();
}

Expected<Chip> Chip::parse(StringRef targetId) {
  auto [name, features] = targetId.split(':');
  if (name.empty())
    return createStringError("no chip is given; name one, such as gfx942");
  AMDGPU::GPUKind kind = AMDGPU::parseArchAMDGCN(name);
  if (kind == AMDGPU::GK_NONE)
    return createStringError("unknown chip '" + name + "'");
  AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(name);
  if (isa.Major < 9)
    return createStringError("chip '" + name +
                             "' is not supported; kabi needs gfx900 or later");

  bool isGfx90a = kind == AMDGPU::GK_GFX90A;
  bool isGfx94x = isa.Major == 9 && isa.Minor >= 4;
  bool isGfx125x = isa.Major == 12 && isa.Minor == 5;
  Chip chip;
  chip.processor = AMDGPU::getArchNameAMDGCN(kind);
  chip.isaVersion = isa.Major * 1000 + isa.Minor * 100 + isa.Stepping;
  chip.defaultWaveSize = isa.Major >= 10 ? 32 : 64;
  chip.hasBothWaveSizes = isa.Major >= 10 && !isGfx125x;
  chip.isGeneric = chip.processor.ends_with("generic");
  chip.hasArchitectedScratch = isGfx94x || isa.Major >= 11;
  // gfx1250 has 32, but LLVM 22 stores a count of 32 as 0.
  chip.preloadableUserSgprs = isGfx125x ? 31 : isGfx90a || isGfx94x ? 16 : 0;
  if (targetId.contains(':'))
    if (Error error =
            parseFeatures(features, AMDGPU::getArchAttrAMDGCN(kind), chip))
      return error;
  return chip;
}
