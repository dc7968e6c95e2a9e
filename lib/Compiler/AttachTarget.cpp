//===- AttachTarget.cpp - Giving each module its target -------------------===//

#include "TargetInterface.h"
#include "Targets.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Target/Backend.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace kabi;

namespace {
/// Knows which member of `TargetOptions` each option of the pass stands for.
class PassWithTargetOptions : public OperationPass<ModuleOp> {
public:
  using OperationPass::OperationPass;
  /// The options of a copy bind themselves anew.
  PassWithTargetOptions(const PassWithTargetOptions &other)
      : OperationPass(other) {}

  /// Copies the pass's options to `options`, and lists the members.
  SmallVector<NamedOption> exportOptions(TargetOptions &options) const {
    return llvm::map_to_vector(exporters,
                               [&](auto &run) { return run(options); });
  }

  /// MLIR would keep the last value of a repeated option, in silence.
  LogicalResult initializeOptions(
      StringRef options,
      function_ref<LogicalResult(const Twine &)> onError) override {
    if (failed(OperationPass::initializeOptions(options, onError)))
      return failure();
    for (const llvm::cl::Option *option : scalars)
      if (option->getNumOccurrences() > 1)
        return onError("option '" + option->ArgStr + "' is given twice\n");
    return success();
  }

protected:
  /// A modifier of an option, as `llvm::cl::desc` is.
  template <typename T>
  struct Binding {
    template <typename OptionT>
    void apply(OptionT &option) const {
      if constexpr (!std::is_same_v<T, SmallVector<std::string>>)
        pass.scalars.push_back(&option);
      pass.exporters.push_back([&option, member = member](TargetOptions &to) {
        if constexpr (std::is_same_v<T, SmallVector<std::string>>)
          (to.*member).assign(option.begin(), option.end());
        else
          to.*member = option.getValue();
        return NamedOption{option.ArgStr, &(to.*member), option.HelpStr};
      });
    }

    PassWithTargetOptions &pass;
    T TargetOptions::*member;
  };

  template <typename T>
  Binding<T> bind(T TargetOptions::*member) {
    return {*this, member};
  }

private:
  SmallVector<std::function<NamedOption(TargetOptions &)>, 0> exporters;
  SmallVector<const llvm::cl::Option *, 0> scalars;
};
} // namespace

namespace kabi {
#define GEN_PASS_DEF_ATTACHTARGETPASS
#include "kabi/Compiler/Passes.h.inc"
} // namespace kabi

/// Returns what LLVM's string attribute `name` will be on `function`.
static std::string getLLVMAttribute(Operation &function, StringRef name,
                                    StringRef nameInMlir) {
  Attribute own = function.getAttr(nameInMlir);
  if (auto features = dyn_cast_or_null<LLVM::TargetFeaturesAttr>(own))
    return features.getFeaturesString();
  auto text = dyn_cast_or_null<StringAttr>(own);
  return getPassthrough(&function, name)
      .value_or(text ? text : StringRef())
      .str();
}

/// Whether `op` may mean something else with another wave size.
static bool mayDependOnWaveSize(Operation *op) {
  if (isa_and_nonnull<gpu::GPUDialect>(op->getDialect()))
    return !isa<gpu::GPUModuleOp, gpu::GPUFuncOp, gpu::ReturnOp, gpu::YieldOp,
                gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp,
                gpu::BlockDimOp, gpu::GridDimOp, gpu::BarrierOp,
                gpu::AllReduceOp, gpu::PrintfOp, gpu::DynamicSharedMemoryOp>(
        op);
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return function.isExternal() || isa<LLVM::LLVMFuncOp>(op);
  return isa<LLVM::InlineAsmOp, LLVM::CallIntrinsicOp>(op) ||
         llvm::is_contained({"amdgpu", "rocdl"},
                            op->getName().getDialectNamespace());
}

/// Returns the chip of a target, unless that is only upstream's default.
static StringRef getStatedChip(Attribute target) {
  if (auto own = dyn_cast_or_null<TargetAttr>(target))
    return own.getChipInfo().processor;
  auto stock = dyn_cast_or_null<ROCDL::ROCDLTargetAttr>(target);
  return stock && stock.getChip() != "gfx900" ? stock.getChip() : "";
}

/// Returns the wave size that `module` needs on `chip`, where neither an option
/// nor its `old` target names one; 0 if it needs none but the chip's own.
static FailureOr<unsigned> inferWaveSize(gpu::GPUModuleOp module, Attribute old,
                                         const Chip &chip) {
  std::optional<unsigned> size;
  for (Operation &op : module.getOps()) {
    std::optional<unsigned> own =
        getWaveSize(getLLVMAttribute(op, "target-cpu", "target_cpu"),
                    getLLVMAttribute(op, "target-features", "target_features"));
    if (own && own != size.value_or(*own))
      return emitMixedWaveSizes(op.getLoc());
    if (own && !chip.supportsWaveSize(*own))
      return 0; // Retargeting refuses it, by name.
    size = own ? own : size;
  }
  if (!size)
    size = getWaveSize(getStatedChip(old), "");
  if (!size || size == chip.defaultWaveSize)
    return 0;
  if (chip.supportsWaveSize(*size))
    return *size;

  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (!mayDependOnWaveSize(op))
      return success();
    return emitError(op->getLoc())
           << "'" << op->getName() << "' may depend on the wave size " << *size
           << " of " << getStatedChip(old) << ", which " << chip.processor
           << " lacks; if it does not, give the option wave-size="
           << chip.defaultWaveSize;
  });
  if (result.wasInterrupted())
    return failure();
  return 0;
}

/// Returns the code object version in the LLVM flags of `module`, or 0.
static unsigned getStatedVersion(gpu::GPUModuleOp module) {
  for (auto op : module.getOps<LLVM::ModuleFlagsOp>())
    for (auto flag : op.getFlags().getAsRange<LLVM::ModuleFlagAttr>())
      if (auto value = dyn_cast<IntegerAttr>(flag.getValue());
          value && flag.getKey() == codeObjectVersionName)
        return value.getValue().getLimitedValue(UINT_MAX) / 100;
  return 0;
}

/// Libraries choose their code by the chip and the wave size as they are
/// linked.
static LogicalResult checkLinkedLibraries(gpu::GPUModuleOp module,
                                          TargetAttr old, TargetAttr target) {
  StringRef processor = old.getChipInfo().processor;
  if (processor == target.getChipInfo().processor &&
      old.getEffectiveWaveSize() == target.getEffectiveWaveSize())
    return success();
  for (auto bitcode : module.getOps<BitcodeOp>())
    if (!bitcode.getBodies() ||
        getKABIDialect(module).getHasLibrariesAttrHelper().isAttrPresent(
            bitcode))
      return emitError(bitcode.getLoc())
             << "these libraries were linked for " << processor
             << " with wave size " << old.getEffectiveWaveSize()
             << "; for another target, compile from the source";
  return success();
}

/// Returns what `options` make of `old` for `module`, or null after an error.
static TargetAttr resolveTarget(gpu::GPUModuleOp module, Attribute old,
                                TargetOptions options) {
  if (!old && !options.codeObjectVersion)
    options.codeObjectVersion = getStatedVersion(module);
  TargetAttr target = makeTarget(options, old, module.getLoc());
  if (target && !target.getWaveSize()) {
    FailureOr<unsigned> size = inferWaveSize(module, old, target.getChipInfo());
    if (failed(size))
      return {};
    options.waveSize = *size;
    target = makeTarget(options, old, module.getLoc());
  }
  auto oldOwn = dyn_cast_or_null<TargetAttr>(old);
  if (!target ||
      (oldOwn && failed(checkLinkedLibraries(module, oldOwn, target))))
    return {};

  auto checkReach = [&](Operation *op) -> WalkResult {
    auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
    return checkPermute(call ? call.getIntrin() : op->getName().getStringRef(),
                        getStatedChip(old), target, op->getLoc());
  };
  if (old && module.walk(checkReach).wasInterrupted())
    return {};
  return target;
}

static LogicalResult attachTargets(gpu::GPUModuleOp module,
                                   const TargetOptions &options) {
  SmallVector<Attribute> targets = getAMDTargets(module);
  if (module.getTargets() && targets.size() < module.getTargets()->size()) {
    if (!targets.empty())
      emitWarning(module.getLoc())
          << "kabi leaves this module alone, since it also has a target for "
             "another vendor; give each vendor a module of its own";
    return success();
  }
  if (targets.empty())
    targets.emplace_back();
  else if (!options.chip.empty())
    targets = {chooseTarget(targets, options.chip)};

  Builder builder(module);
  auto selector = dyn_cast_or_null<gpu::SelectObjectAttr>(
      module.getOffloadingHandlerAttr());
  for (Attribute &target : targets) {
    bool isSelected = selector && target && selector.getTarget() == target;
    if (!(target = resolveTarget(module, target, options)))
      return failure();
    if (isSelected)
      module.setOffloadingHandlerAttr(
          builder.getAttr<gpu::SelectObjectAttr>(target));
  }
  if (selector && targets.size() == 1)
    module.removeOffloadingHandlerAttr();
  module.setTargetsAttr(builder.getArrayAttr(targets));
  auto keepFlat = getKABIDialect(module).getKeepFlatAttrHelper();
  if (options.keepFlat)
    keepFlat.setAttr(module, builder.getUnitAttr());
  else if (options.keepFlat.isGiven())
    module->removeAttr(keepFlat.getName());
  return success();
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
    TargetOptions options;
    exportOptions(options);
    if (failed(verifyOptions(options, &getContext())))
      return signalPassFailure();
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      if (failed(attachTargets(module, options)))
        return signalPassFailure();
  }
};
} // namespace

SmallVector<NamedOption> kabi::getNamedOptions(TargetOptions &options) {
  return AttachTarget(options).exportOptions(options);
}
