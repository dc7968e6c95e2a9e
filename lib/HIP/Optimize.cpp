//===- Optimize.cpp - The optimisation that waits for the link ------------===//
//
// Before a link, clang runs its whole pipeline, but must assume that other
// files call its functions. A kernel that calls none is therefore finished.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;
using namespace kabi;

static bool isFinished(const Function &function) {
  return isKernel(function) && !function.hasOptNone() &&
         none_of(instructions(function), [](const Instruction &instruction) {
           const auto *call = dyn_cast<CallBase>(&instruction);
           return call && !call->isInlineAsm() && !call->getIntrinsicID();
         });
}

void hip::finishOptimizing(Module &module, Backend &backend) {
  internalizeModule(module, [](const GlobalValue &value) {
    const auto *function = dyn_cast_or_null<Function>(value.getAliaseeObject());
    return !function || isKernel(*function);
  });
  SmallVector<WeakVH> finished;
  for (Function &function : module) {
    // They hold for one file, and an older LLVM may have meant less by them.
    dropAbsenceClaims(function);
    if (!isFinished(function))
      continue;
    function.addFnAttr(Attribute::OptimizeNone);
    finished.emplace_back(&function);
  }
  backend.optimize(module);
  for (Value *kernel : finished)
    if (kernel)
      cast<Function>(kernel)->removeFnAttr(Attribute::OptimizeNone);
  backend.runPasses(module, "globaldce,amdgpu-attributor");
  module.getOrInsertNamedMetadata(optimizedName);
}
