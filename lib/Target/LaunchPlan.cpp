//===- LaunchPlan.cpp - From layouts to the launch plan -------------------===//

#include "Units.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Target/Emit.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace kabi;

/// A generated header has a layout built in, and meets the code object only in
/// the name that it gives to the runtime. So a kernel is also exported under a
/// name that holds a digest of its layout, unless its signature decides that.
static std::string getLayoutSymbol(plan::Kernel kernel) {
  if (kernel.abi == plan::Abi::Preserve)
    return "";
  // Packing does not depend on this, so chips that differ in it share a header.
  kernel.preloadDwords = 0;
  std::string facts = plan::encode({{kernel}}) + char(kernel.needsWholeGroups);
  return llvm::formatv("{0}{1}.{2:x-16}", object::layoutSymbolPrefix,
                       kernel.symbol, llvm::xxh3_64bits(facts));
}

plan::Plan kabi::getLaunchPlan(Modules modules) {
  plan::Plan result;
  result.chip = getTarget(modules.front()).getChipInfo().processor;
  DenseMap<Type, std::string> spellings;
  for (gpu::GPUModuleOp module : modules) {
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      KernelAbiAttr abi = getKernelAbi(function);
      if (!abi)
        continue;
      plan::Kernel &kernel = result.kernels.emplace_back(describeKernel(
          abi.getArguments(), abi.getLayout(), getSteps(function), spellings));
      kernel.name = abi.getName().str();
      kernel.symbol = function.getName().str();
      kernel.needsWholeGroups = getTarget(module).getCodeObjectVersion() >= 5 &&
                                hasUniformGroups(function);
      kernel.layoutSymbol = getLayoutSymbol(kernel);
    }
  }
  return result;
}
