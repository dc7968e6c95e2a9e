//===- Optimize.cpp - The optimisation that waits for the link ------------===//

#include "Steps.h"

#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;
using namespace kabi;

void hip::finishOptimizing(Module &module, Backend &backend) {
  internalizeModule(module, [](const GlobalValue &value) {
    const auto *function = dyn_cast_or_null<Function>(value.getAliaseeObject());
    return !function || isKernel(*function);
  });
  markOptimized(module);
  // They hold for one file, and an older LLVM may have meant less by them.
  for (Function &function : module)
    dropAbsenceClaims(function);
  backend.optimize(module);
  module.getOrInsertNamedMetadata(optimizedName);
}
