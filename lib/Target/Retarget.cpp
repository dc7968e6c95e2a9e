//===- Retarget.cpp - Giving LLVM IR the target's chip --------------------===//

#include "kabi/Target/Backend.h"

#include "kabi/Dialect/TypeLayout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kabi;

static StringRef getProcessor(const Function &function) {
  return function.getFnAttribute("target-cpu").getValueAsString();
}

static StringRef getFeatures(const Function &function) {
  return function.getFnAttribute("target-features").getValueAsString();
}

std::optional<unsigned> kabi::getWaveSize(StringRef processor,
                                          StringRef features) {
  if (features.contains("+wavefrontsize64"))
    return 64;
  if (features.contains("+wavefrontsize32"))
    return 32;
  std::optional<Chip> chip = Chip::lookUp(processor);
  return chip ? std::optional(chip->defaultWaveSize) : std::nullopt;
}

std::optional<unsigned> kabi::getWaveSize(const Function &function) {
  return getWaveSize(getProcessor(function), getFeatures(function));
}

LogicalResult kabi::emitMixedWaveSizes(mlir::Location loc) {
  return mlir::emitError(loc)
         << "this function was written for another wave size than those "
            "before it; compile them apart";
}

LogicalResult kabi::checkPermute(StringRef operation, StringRef source,
                                 TargetAttr target, mlir::Location loc) {
  if (!operation.contains("permute") ||
      !(operation.starts_with("llvm.amdgcn.ds.") ||
        operation.starts_with("rocdl.ds_")))
    return success();
  std::optional<Chip> old = Chip::lookUp(source);
  Chip chip = target.getChipInfo();
  unsigned size = target.getEffectiveWaveSize();
  if (!old || old->getPermuteSpan(size) == chip.getPermuteSpan(size))
    return success();
  return mlir::emitError(loc)
         << "'" << operation << "' reaches " << old->getPermuteSpan(size)
         << " lanes on " << source << ", but " << chip.getPermuteSpan(size)
         << " on " << chip.processor << "; compile the source for that chip";
}

/// Names how `instruction` may let a lane observe its wave, if it may.
static std::optional<StringRef> findWaveUse(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallBase>(&instruction)) {
    const Function *callee = call->getCalledFunction();
    if (!callee)
      return call->isInlineAsm() ? "inline assembly" : "an indirect call";
    StringRef name = callee->getName();
    if (callee->isIntrinsic() &&
        (callee->isConvergent() || name.contains("mbcnt") ||
         name.contains(".wave")))
      return name;
  }
  // Lanes that run in step can exchange values through memory, unannounced.
  if (any_of(instruction.operands(), [](const Value *operand) {
        return operand->getType()->isPointerTy() &&
               is_contained({operand->getType()->getPointerAddressSpace(),
                             getUnderlyingObject(operand)
                                 ->getType()
                                 ->getPointerAddressSpace()},
                            unsigned(LocalSpace));
      }))
    return "LDS";
  if (instruction.isVolatile())
    return "volatile memory";
  if (std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&instruction))
    if (instruction.getContext().getSyncScopeName(*scope)->starts_with("wave"))
      return "the wavefront scope";
  return std::nullopt;
}

static std::optional<StringRef> findWaveUse(const Module &module) {
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (std::optional<StringRef> use = findWaveUse(instruction))
        return use;
  return std::nullopt;
}

/// An optimiser folds the wave size into constants, which nothing can find
/// again. So it changes only if the user asks, and the lanes work alone.
static LogicalResult checkWaveSize(Function &function, TargetAttr target,
                                   std::optional<StringRef> use,
                                   Locator locate) {
  std::optional<unsigned> size = getWaveSize(function);
  unsigned wanted = target.getEffectiveWaveSize();
  Attribute noted = function.getFnAttribute(waveUseName);
  if (!use && !noted.getValueAsString().empty())
    use = noted.getValueAsString();
  if (use || !size)
    function.addFnAttr(waveUseName, use.value_or(""));
  if (!size || size == wanted ||
      (!use && (noted.isValid() || target.getWaveSize())))
    return success();
  mlir::InFlightDiagnostic error = mlir::emitError(locate(function))
                                   << "'" << function.getName()
                                   << "' was written for wave size " << *size;
  if (use)
    return error << " and uses " << *use
                 << ", so it cannot be compiled for wave size " << wanted;
  return error << ", not " << wanted << "; if it does not count on that, give "
               << "the option wave-size=" << wanted;
}

/// Returns the features of `function` that still apply on `chip`.
static SmallVector<StringRef> getOwnFeatures(const Function &function,
                                             const Chip &chip) {
  StringRef processor = getProcessor(function);
  bool isForOtherChip = !processor.empty() && processor != chip.processor;
  return filter_to_vector(
      to_vector_of<StringRef>(split(getFeatures(function), ',')),
      [&](StringRef feature) {
        // What was turned on may be an instruction that only that chip has.
        return !feature.empty() && !feature.contains("wavefrontsize") &&
               !feature.ends_with("xnack") && !feature.ends_with("sramecc") &&
               !(isForOtherChip && feature.starts_with("+"));
      });
}

/// A library is compiled as its callers are, or it could not be inlined.
static SmallVector<StringRef> getSharedFeatures(const Module &module,
                                                const Chip &chip) {
  std::optional<SmallVector<StringRef>> shared;
  for (const Function &kernel : make_filter_range(module, isKernel)) {
    SmallVector<StringRef> own = getOwnFeatures(kernel, chip);
    if (!shared)
      shared = own;
    else if (*shared != own)
      erase_if(*shared,
               [&](StringRef feature) { return !is_contained(own, feature); });
  }
  return shared.value_or(SmallVector<StringRef>());
}

static bool choosesDenormalMode(const Function &function) {
  return function.hasFnAttribute("denormal-fp-math") ||
         function.hasFnAttribute("denormal-fp-math-f32");
}

/// Gives `function` the mode of clang's `-fgpu-flush-denormals-to-zero`, unless
/// it has chosen one itself.
static void flushDenormals(Function &function) {
  if (!function.getDenormalModeF32Raw().isValid() &&
      (!function.hasFnAttribute("denormal-fp-math") ||
       function.getDenormalModeRaw() == DenormalMode::getDynamic()))
    function.addFnAttr("denormal-fp-math-f32",
                       DenormalMode::getPreserveSign().str());
}

LogicalResult kabi::retarget(Module &module, TargetAttr target,
                             Locator locate) {
  module.setTargetTriple(Triple(targetTriple));
  Chip chip = target.getChipInfo();
  std::optional<StringRef> waveUse = findWaveUse(module);
  std::string targetFeatures = target.getLLVMFeatures();
  // The attributes' strings outlive the changes below.
  SmallVector<StringRef> shared = getSharedFeatures(module, chip);
  bool hasOtherModes =
      any_of(make_filter_range(module, isKernel), choosesDenormalMode);
  for (Function &callee : module)
    for (User *user : callee.users())
      if (auto *call = dyn_cast<CallInst>(user);
          call && callee.getName().contains("permute") &&
          failed(checkPermute(callee.getName(),
                              getProcessor(*call->getFunction()), target,
                              locate(*call))))
        return failure();
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (failed(checkWaveSize(function, target, waveUse, locate)))
      return failure();
    SmallVector<StringRef> features = getOwnFeatures(function, chip);
    if (!isKernel(function)) {
      // A code object's functions cannot be called from outside it.
      function.setLinkage(GlobalValue::InternalLinkage);
      if (getProcessor(function).empty())
        features.insert(features.begin(), shared.begin(), shared.end());
      // The hardware stays in the mode that the kernel sets.
      if (hasOtherModes && !choosesDenormalMode(function))
        function.addFnAttr("denormal-fp-math",
                           DenormalMode::getDynamic().str());
    }
    features.push_back(targetFeatures);
    function.addFnAttr("target-cpu", chip.processor);
    function.addFnAttr("target-features", join(features, ","));
    if (bitEnumContainsAny(target.getMath(), MathFlags::Daz))
      flushDenormals(function);
  }
  return success();
}
