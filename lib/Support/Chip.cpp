//===- Chip.cpp - What the ABI depends on in a processor ------------------===//

#include "kabi/Support/Chip.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/TargetParser.h"

#include <mutex>

using namespace llvm;
using namespace kabi;

static Error parseFeatures(StringRef text, Chip &chip) {
  unsigned supported =
      AMDGPU::getArchAttrAMDGCN(AMDGPU::parseArchAMDGCN(chip.processor));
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

/// Making a subtarget takes too long to do it for each query.
static const MCSubtargetInfo &getSubtarget(StringRef processor) {
  static std::mutex mutex;
  static StringMap<std::unique_ptr<MCSubtargetInfo>> subtargets;
  std::lock_guard<std::mutex> lock(mutex);
  if (subtargets.empty()) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
  }
  std::unique_ptr<MCSubtargetInfo> &subtarget = subtargets[processor];
  if (!subtarget) {
    Triple triple("amdgcn--");
    std::string error;
    subtarget.reset(TargetRegistry::lookupTarget(triple, error)
                        ->createMCSubtargetInfo(triple, processor, ""));
  }
  return *subtarget;
}

static const SubtargetFeatureKV *findFeature(StringRef name) {
  static const ArrayRef<SubtargetFeatureKV> known =
      getSubtarget("").getAllProcessorFeatures();
  const auto *found = llvm::lower_bound(known, name);
  return found != known.end() && name == found->Key ? found : nullptr;
}

bool Chip::hasFeature(StringRef name) const {
  const SubtargetFeatureKV *feature = findFeature(name);
  return feature && subtarget->hasFeature(feature->Value);
}

std::optional<Chip> Chip::lookUp(StringRef processor) {
  AMDGPU::GPUKind kind = AMDGPU::parseArchAMDGCN(processor);
  if (kind == AMDGPU::GK_NONE)
    return std::nullopt;
  Chip chip;
  chip.processor = AMDGPU::getArchNameAMDGCN(kind);
  chip.subtarget = &getSubtarget(chip.processor);
  AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(processor);
  chip.isaVersion = isa.Major * 1000 + isa.Minor * 100 + isa.Stepping;
  chip.isGeneric = chip.processor.ends_with("generic");
  chip.hasArchitectedScratch = chip.hasFeature("architected-flat-scratch");
  chip.hasClusters = chip.hasFeature("clusters");

  // LLVM has no features of their own for the rest, and asks for this one too.
  bool isGfx125x = chip.hasFeature("gfx1250-insts");
  chip.defaultWaveSize = chip.hasFeature("gfx10-insts") ? 32 : 64;
  chip.hasBothWaveSizes = chip.defaultWaveSize == 32 && !isGfx125x;
  chip.hasSignedOffsets = isGfx125x;
  chip.hasWideUserSgprCount = isGfx125x;
  chip.preloadPrologueSize = isGfx125x ? 0 : 256;
  // gfx1250 has 32, but LLVM 22 stores a count of 32 as 0.
  if (chip.hasFeature("kernarg-preload"))
    chip.preloadableUserSgprs = isGfx125x ? 31 : 16;
  return chip;
}

Chip Chip::lookUpNearest(StringRef processor) {
  if (std::optional<Chip> chip = lookUp(processor))
    return *chip;
  bool isGfx125x =
      processor.starts_with("gfx125") || processor.starts_with("gfx12-5");
  return *lookUp(isGfx125x ? "gfx1250" : "gfx942");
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
    if (!findFeature(name))
      return createStringError("unknown feature '" + feature + "'");
  }
  return Error::success();
}

Expected<Chip> Chip::parse(StringRef targetId) {
  auto [name, features] = targetId.split(':');
  if (name.empty())
    return createStringError("no chip is given; name one, such as gfx942");
  std::optional<Chip> chip = lookUp(name);
  if (!chip)
    return createStringError("unknown chip '" + name + "'");
  if (!chip->hasFeature("gfx9-insts"))
    return createStringError("chip '" + name +
                             "' is not supported; kabi needs gfx900 or later");
  if (targetId.contains(':'))
    if (Error error = parseFeatures(features, *chip))
      return error;
  return *chip;
}
