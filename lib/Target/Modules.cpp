//===- Modules.cpp - Reading, checking and retargeting LLVM IR ------------===//

#include "kabi/Target/Backend.h"

#include "kabi/Dialect/TypeLayout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;
using namespace kabi;

static constexpr StringLiteral versionFlag = "amdhsa_code_object_version";

LogicalResult kabi::verifyLLVM(const Module &module, mlir::Location loc) {
  std::string text;
  raw_string_ostream stream(text);
  if (!verifyModule(module, &stream))
    return success();
  return mlir::emitError(loc, "invalid LLVM IR: ") << StringRef(text).trim();
}

std::unique_ptr<Module> kabi::readBitcode(StringRef bitcode,
                                          LLVMContext &context,
                                          mlir::Location loc, bool lazy) {
  MemoryBufferRef buffer(bitcode, "kabi");
  ParserCallbacks callbacks([](StringRef, StringRef) {
    return getAMDGPUDataLayout().getStringRepresentation();
  });
  Expected<std::unique_ptr<Module>> module =
      lazy ? getLazyBitcodeModule(buffer, context, false, false, callbacks)
           : parseBitcodeFile(buffer, context, callbacks);
  if (module)
    return std::move(*module);
  mlir::emitError(loc, "cannot read the bitcode: ")
      << toString(module.takeError());
  return nullptr;
}

std::string kabi::writeBitcode(const Module &module) {
  SmallVector<char, 0> buffer;
  {
    // Use lists steer the backend, so they must be as if nothing was written.
    BitcodeWriter writer(buffer);
    writer.writeModule(module, /*ShouldPreserveUseListOrder=*/true);
    writer.writeStrtab();
  }
  return {buffer.begin(), buffer.end()};
}

bool kabi::isKernel(const Function &function) {
  return !function.isDeclaration() && function.hasKernelCallingConv();
}

std::optional<unsigned> kabi::getCodeObjectVersion(const Module &module) {
  auto *flag = mdconst::dyn_extract_or_null<ConstantInt>(
      module.getModuleFlag(versionFlag));
  if (!flag)
    return std::nullopt;
  return flag->getLimitedValue(UINT_MAX) / 100;
}

void kabi::setCodeObjectVersion(Module &module, unsigned version) {
  module.setModuleFlag(Module::Error, versionFlag, 100 * version);
}

static StringRef getFeatures(const Function &function) {
  return function.getFnAttribute("target-features").getValueAsString();
}

std::optional<unsigned> kabi::getWaveSize(const Function &function) {
  StringRef features = getFeatures(function);
  if (features.contains("+wavefrontsize64"))
    return 64;
  if (features.contains("+wavefrontsize32"))
    return 32;
  return std::nullopt;
}

/// Returns an operation of `function` that exchanges values between lanes.
static const IntrinsicInst *findCrossLaneOperation(const Function &function) {
  for (const Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    StringRef name = call ? call->getCalledFunction()->getName() : "";
    if (name.starts_with("llvm.amdgcn.") && !name.contains("barrier") &&
        (call->isConvergent() || name.contains("mbcnt")))
      return call;
  }
  return nullptr;
}

LogicalResult kabi::retarget(Module &module, TargetAttr target,
                             mlir::Location loc) {
  module.setTargetTriple(Triple(targetTriple));
  Chip chip = target.getChipInfo();
  unsigned waveSize = target.getWaveSize().value_or(chip.defaultWaveSize);
  std::string waveFeature = "+wavefrontsize" + std::to_string(waveSize);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    // A code object's functions cannot be called from outside it.
    if (!isKernel(function))
      function.setLinkage(GlobalValue::InternalLinkage);

    if (getWaveSize(function).value_or(waveSize) != waveSize)
      if (const IntrinsicInst *call = findCrossLaneOperation(function))
        return mlir::emitError(loc)
               << "'" << function.getName() << "' was written for wave size "
               << *getWaveSize(function) << " and uses "
               << call->getCalledFunction()->getName()
               << ", so it cannot be compiled for wave size " << waveSize;

    StringRef processor =
        function.getFnAttribute("target-cpu").getValueAsString();
    bool isForOtherChip = !processor.empty() && processor != chip.processor;
    SmallVector<StringRef> features;
    for (StringRef feature :
         split(isForOtherChip ? "" : getFeatures(function), ','))
      if (!feature.contains("wavefrontsize") && !feature.ends_with("xnack") &&
          !feature.ends_with("sramecc"))
        features.push_back(feature);
    features.append({chip.features, target.getFeatures(), waveFeature});
    erase(features, "");
    function.addFnAttr("target-cpu", chip.processor);
    function.addFnAttr("target-features", join(features, ","));
  }
  return success();
}
