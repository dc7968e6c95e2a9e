//===- AttachTarget.cpp - From options to a target attribute --------------===//

#include "TargetInterface.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Import/Import.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/ADT/StringExtras.h"

namespace kabi {
#define GEN_PASS_DEF_ATTACHTARGETPASS
#include "kabi/Compiler/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static TargetOptions getOptions(TargetAttr target) {
  TargetOptions options;
  options.chip = target.getChip();
  options.abi = stringifyAbi(target.getAbi());
  options.codeObjectVersion = target.getCodeObjectVersion();
  options.waveSize = target.getWaveSize().value_or(0);
  if (target.getMaxPreload())
    options.maxPreload = std::min<unsigned>(*target.getMaxPreload(), INT_MAX);
  options.hostExtension = target.getHostExtension();
  options.allowRecursion = target.getAllowRecursion();
  options.features = target.getFeatures();
  options.deviceLibs = target.getDeviceLibs();
  for (StringAttr path : target.getLink())
    options.link.push_back(path.str());
  return options;
}

static TargetOptions getOptions(ROCDL::ROCDLTargetAttr target) {
  TargetOptions options;
  options.chip = target.getChip();
  if (llvm::to_integer(target.getAbi(), options.codeObjectVersion))
    options.codeObjectVersion /= 100;
  SmallVector<StringRef> others;
  for (StringRef feature : llvm::split(target.getFeatures(), ',')) {
    StringRef name = feature.substr(1);
    if (name == "xnack" || name == "sramecc")
      options.chip += (":" + name + feature.take_front()).str();
    else if (!name.consume_front("wavefrontsize"))
      others.push_back(feature);
    else if (feature.starts_with("+"))
      llvm::to_integer(name, options.waveSize);
  }
  options.features = llvm::join(others, ",");
  if (target.getLink())
    for (Attribute file : target.getLink())
      options.link.push_back(cast<StringAttr>(file).str());
  return options;
}

TargetAttr kabi::makeTarget(const TargetOptions &options, Attribute base,
                            Location loc) {
  TargetOptions old;
  if (auto target = dyn_cast_or_null<TargetAttr>(base))
    old = getOptions(target);
  if (auto target = dyn_cast_or_null<ROCDL::ROCDLTargetAttr>(base)) {
    if (failed(verifyTriple(target.getTriple(), loc)))
      return {};
    old = getOptions(target);
  }
  auto pick = [&](auto TargetOptions::*member) -> const auto & {
    return options.*member != TargetOptions().*member ? options.*member
                                                      : old.*member;
  };

  const std::string &abiName = pick(&TargetOptions::abi);
  std::optional<Abi> abi =
      abiName.empty() ? Abi::Preserve : symbolizeAbi(abiName);
  if (!abi) {
    emitError(loc) << "unknown ABI mode '" << abiName
                   << "'; choose preserve, reorder or pack";
    return {};
  }
  int maxPreload = pick(&TargetOptions::maxPreload);
  if (maxPreload < -1) {
    emitError(loc) << "cannot preload " << maxPreload << " dwords";
    return {};
  }
  unsigned version = pick(&TargetOptions::codeObjectVersion);
  unsigned waveSize = pick(&TargetOptions::waveSize);
  MLIRContext *context = loc.getContext();
  context->loadDialect<KABIDialect>();
  auto link =
      llvm::map_to_vector(pick(&TargetOptions::link), [&](StringRef path) {
        return StringAttr::get(context, path);
      });
  return TargetAttr::getChecked(
      [&] { return emitError(loc); }, context,
      StringRef(pick(&TargetOptions::chip)), *abi, version ? version : 6,
      waveSize ? std::optional(waveSize) : std::nullopt,
      maxPreload < 0 ? std::nullopt : std::optional<unsigned>(maxPreload),
      pick(&TargetOptions::hostExtension), pick(&TargetOptions::allowRecursion),
      StringRef(pick(&TargetOptions::features)),
      StringRef(pick(&TargetOptions::deviceLibs)), ArrayRef(link));
}

namespace {
struct AttachTarget : kabi::impl::AttachTargetPassBase<AttachTarget> {
  using Base::Base;

  /// A host that loads only the passes has not called `registerDialects`.
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerTargetInterface(registry);
  }

  void runOnOperation() override {
    TargetOptions options{chip,
                          abi,
                          codeObjectVersion,
                          waveSize,
                          maxPreload,
                          hostExtension,
                          keepFlat,
                          allowRecursion,
                          features,
                          deviceLibs,
                          llvm::to_vector(link)};
    Builder builder(&getContext());
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>()) {
      ArrayAttr old = module.getTargetsAttr();
      if (old &&
          (old.size() != 1 || !isa<TargetAttr, ROCDL::ROCDLTargetAttr>(old[0])))
        continue;
      TargetAttr target =
          makeTarget(options, old ? old[0] : Attribute(), module.getLoc());
      if (!target)
        return signalPassFailure();
      module.setTargetsAttr(builder.getArrayAttr(target));
      if (keepFlat)
        getKABIDialect(module).getKeepFlatAttrHelper().setAttr(
            module, builder.getUnitAttr());
    }
  }
};
} // namespace
