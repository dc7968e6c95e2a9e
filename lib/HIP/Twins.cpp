//===- Twins.cpp - A second kernel for the launches that kabi sees --------===//
//
// A kernel's handle reaches HIP by some twenty routes, many of which show or
// take the bytes of the stock layout. So the handle's own kernel keeps that.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "kabi/Runtime/Twins.h"
#include "kabi/Target/Emit.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Layout/SlotMap.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace kabi;

static constexpr StringRef twinSuffix = plan::twinSuffix;

/// Whether `instruction` is assembly that an object can hold only once.
static bool definesName(const llvm::Instruction &instruction) {
  static const llvm::Regex definition(
      "^[ \t]*([A-Za-z_.][A-Za-z0-9_.$]*[ \t]*:|\\.macro|\\.equiv)",
      llvm::Regex::Newline);
  const auto *call = dyn_cast<llvm::CallBase>(&instruction);
  return call && call->isInlineAsm() &&
         definition.match(
             cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString());
}

LogicalResult hip::addTwins(llvm::Module &module, Location loc) {
  for (const llvm::GlobalValue &value : module.global_values())
    if (value.getName().ends_with(twinSuffix))
      return emitError(loc) << "'" << value.getName() << "' ends in '"
                            << twinSuffix << "', as only a kernel's twin may";
  auto kernels = llvm::filter_to_vector(
      llvm::make_pointer_range(module),
      [](llvm::Function *function) { return isKernel(*function); });
  for (llvm::Function *kernel : kernels) {
    // Code that is built for a debugger stays the only copy of itself.
    if (!kernel->hasOptNone() &&
        llvm::none_of(llvm::instructions(*kernel), definesName)) {
      llvm::ValueToValueMapTy copies;
      llvm::CloneFunction(kernel, copies)
          ->setName(kernel->getName() + twinSuffix);
    }
    kernel->addFnAttr(kernelAbiName, stringifyAbi(Abi::Preserve));
  }
  return success();
}

/// Counts the 64-byte lines of the segment that `kernel` loads values from.
static size_t countLoadedLines(KernelOp kernel) {
  LayoutAttr layout = kernel.getLayoutAttr();
  SlotMap slots(layout, kernel.getSignature());
  llvm::SmallDenseSet<uint32_t> lines;
  for (const Access &access : getAccessesByNeed(kernel)) {
    uint32_t offset = slots.locate(access)->offset;
    if (access.size && offset + access.size > 4 * layout.getPreloadDwords())
      lines.insert_range(
          llvm::seq_inclusive(offset / 64, (offset + access.size - 1) / 64));
  }
  return lines.size();
}

/// Whether a launch of `twin` is cheaper, for the host or for the kernel.
static bool gains(KernelOp twin, KernelOp kernel) {
  // A few bytes fewer do not repay the packing.
  constexpr uint32_t minSavedBytes = 64;
  LayoutAttr layout = twin.getLayoutAttr();
  return layout.getSize() + minSavedBytes <= kernel.getLayoutAttr().getSize() ||
         llvm::any_of(
             layout.getSlots(),
             [](SlotAttr slot) { return slot.getSource().step.has_value(); }) ||
         countLoadedLines(twin) < countLoadedLines(kernel);
}

void hip::dropIdleTwins(gpu::GPUModuleOp laidOut) {
  SymbolTable symbols(laidOut);
  for (KernelOp twin : llvm::make_early_inc_range(laidOut.getOps<KernelOp>())) {
    StringRef name = twin.getSymName();
    auto kernel = name.consume_back(twinSuffix) ? symbols.lookup<KernelOp>(name)
                                                : nullptr;
    if (!kernel || (twin.getMode() != Abi::Preserve && gains(twin, kernel)))
      continue;
    remarkDeclined(kernel, "twin",
                   "'" + name + "' gains nothing from another layout");
    symbols.erase(twin);
  }
}

plan::Plan hip::exportTwins(gpu::GPUModuleOp lowered) {
  auto abiOf = getKABIDialect(lowered).getAbiAttrHelper();
  for (auto function : lowered.getOps<LLVM::LLVMFuncOp>()) {
    KernelAbiAttr abi = abiOf.getAttr(function);
    if (!abi || abi.getLayout().getAbi() == Abi::Preserve)
      continue;
    StringRef suffix = getSymbolSuffix(plan::Abi(abi.getLayout().getAbi()));
    function.setSymName(
        (abi.getName().getValue().drop_back(twinSuffix.size()) + suffix).str());
  }
  plan::Plan plan = getLaunchPlan(lowered);
  for (plan::Kernel &kernel : plan.kernels)
    if (kernel.abi != plan::Abi::Preserve)
      kernel.layoutSymbol = plan::getMergedSymbol(kernel);
  return plan;
}
