//===- MakeTarget.cpp - From options to a target attribute ----------------===//

#include "Targets.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Target/Import.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace kabi;

namespace {
/// What a target says. It need be valid only once options have overridden it.
struct Stated : TargetOptions {
  MathFlags math = MathFlags::None;
};
} // namespace

SmallVector<Attribute> kabi::getAMDTargets(gpu::GPUModuleOp module) {
  if (!module.getTargets())
    return {};
  return llvm::filter_to_vector<6>(
      module.getTargetsAttr().getValue(),
      llvm::IsaPred<TargetAttr, ROCDL::ROCDLTargetAttr>);
}

static bool isInTargetId(StringRef feature) {
  return llvm::is_contained({"xnack", "sramecc"}, feature.substr(1));
}

std::string kabi::getTargetId(Attribute target) {
  if (auto own = dyn_cast<TargetAttr>(target))
    return own.getChip().str();
  auto stock = cast<ROCDL::ROCDLTargetAttr>(target);
  std::string id = stock.getChip().str();
  for (StringRef feature : llvm::split(stock.getFeatures(), ','))
    if (isInTargetId(feature))
      id += (":" + feature.drop_front() + feature.take_front()).str();
  return id;
}

Attribute kabi::chooseTarget(ArrayRef<Attribute> targets, StringRef chip) {
  return *llvm::max_element(targets, [&](Attribute a, Attribute b) {
    auto rate = [&](StringRef id) {
      return std::pair(id.split(':').first == chip.split(':').first,
                       id == chip);
    };
    return rate(getTargetId(a)) < rate(getTargetId(b));
  });
}

static Stated getStated(TargetAttr target) {
  Stated stated;
  stated.chip = target.getChip();
  stated.abi = stringifyAbi(target.getAbi());
  stated.codeObjectVersion = target.getCodeObjectVersion();
  stated.waveSize = target.getWaveSize().value_or(0);
  if (target.getMaxPreload())
    stated.maxPreload = std::min<unsigned>(*target.getMaxPreload(), INT_MAX);
  stated.hostExtension = target.getHostExtension();
  stated.allowRecursion = target.getAllowRecursion();
  stated.features = target.getFeatures();
  stated.deviceLibs = target.getDeviceLibs();
  stated.optLevel = target.getOptLevel();
  stated.math = target.getMath();
  for (StringAttr path : target.getLink())
    stated.link.push_back(path.str());
  return stated;
}

static FailureOr<Stated> getStated(ROCDL::ROCDLTargetAttr target,
                                   Location loc) {
  if (failed(verifyTriple(target.getTriple(), loc)))
    return failure();
  Stated stated;
  stated.chip = getTargetId(target);
  // Upstream's default cannot be told from a level that nobody chose.
  stated.optLevel = target.getO() == 2 ? 3 : target.getO();
  if (llvm::to_integer(target.getAbi(), stated.codeObjectVersion))
    stated.codeObjectVersion /= 100;
  if (target.getLink())
    for (Attribute file : target.getLink())
      stated.link.push_back(cast<StringAttr>(file).str());

  // The flags of both attributes have the same names.
  if (target.getFlags())
    for (NamedAttribute flag : target.getFlags())
      stated.math |=
          symbolizeMathFlags(flag.getName()).value_or(MathFlags::None);
  if (target.hasFastMath())
    stated.math = ~MathFlags::None;

  // `hasWave64` also holds if there is no flag, whatever the chip runs.
  bool isWave64 = target.hasFlag("wave64");
  bool isWave32 = target.hasFlag("no_wave64");
  SmallVector<StringRef> others;
  for (StringRef feature : llvm::split(target.getFeatures(), ',')) {
    isWave64 |= feature == "+wavefrontsize64";
    isWave32 |= feature == "+wavefrontsize32";
    if (!isInTargetId(feature) && !feature.contains("wavefrontsize"))
      others.push_back(feature);
  }
  if (isWave32 && isWave64)
    return emitError(loc, "the target asks for both wave size 32 and 64");
  stated.waveSize = isWave64 ? 64 : isWave32 ? 32 : 0;
  stated.features = llvm::join(others, ",");
  return stated;
}

TargetAttr kabi::makeTarget(const TargetOptions &options, Attribute base,
                            Location loc) {
  FailureOr<Stated> old = Stated();
  if (auto target = dyn_cast_or_null<TargetAttr>(base))
    old = getStated(target);
  if (auto target = dyn_cast_or_null<ROCDL::ROCDLTargetAttr>(base))
    old = getStated(target, loc);
  if (failed(old))
    return {};
  // For these options, zero or emptiness is no value.
  auto pick = [&](auto TargetOptions::*member) -> const auto & {
    return options.*member != TargetOptions().*member ? options.*member
                                                      : (*old).*member;
  };

  const std::string &abiName = pick(&TargetOptions::abi);
  std::optional<Abi> abi =
      abiName.empty() ? Abi::Preserve : symbolizeAbi(abiName);
  if (!abi) {
    emitError(loc) << "unknown ABI mode '" << abiName
                   << "'; choose preserve, reorder, pack or precompute";
    return {};
  }
  int maxPreload =
      options.maxPreload.getValueOr(old->maxPreload.getValueOr(-1));
  if (maxPreload < -1) {
    emitError(loc) << "cannot preload " << maxPreload << " dwords";
    return {};
  }
  int optLevel = options.optLevel.getValueOr(old->optLevel.getValueOr(3));
  if (optLevel < 0 || optLevel > 3) {
    emitError(loc) << "unknown optimisation level " << optLevel
                   << "; choose 0 to 3";
    return {};
  }
  unsigned version = pick(&TargetOptions::codeObjectVersion);
  unsigned waveSize = pick(&TargetOptions::waveSize);
  MLIRContext *context = loc.getContext();
  context->loadDialect<KABIDialect>();
  SmallVector<StringAttr> link;
  for (StringRef path : pick(&TargetOptions::link))
    if (!path.empty())
      link.push_back(StringAttr::get(context, path));
  return TargetAttr::getChecked(
      [&] { return emitError(loc); }, context,
      StringRef(pick(&TargetOptions::chip)), *abi, version ? version : 6,
      waveSize ? std::optional(waveSize) : std::nullopt,
      maxPreload < 0 ? std::nullopt : std::optional<unsigned>(maxPreload),
      options.hostExtension.getValueOr(old->hostExtension),
      options.allowRecursion.getValueOr(old->allowRecursion),
      StringRef(options.features.getValueOr(old->features)),
      StringRef(options.deviceLibs.getValueOr(old->deviceLibs)),
      unsigned(optLevel), old->math, ArrayRef(link));
}

LogicalResult kabi::verifyOptions(const TargetOptions &options,
                                  MLIRContext *context) {
  TargetOptions complete = options;
  // This chip takes every wave size and code object version.
  if (complete.chip.empty())
    complete.chip = "gfx1100";
  return success(bool(makeTarget(complete, nullptr, UnknownLoc::get(context))));
}
