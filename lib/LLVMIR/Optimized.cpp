//===- Optimized.cpp - What an earlier optimiser has done -----------------===//

#include "kabi/LLVMIR/Optimized.h"

#include "kabi/LLVMIR/Kernels.h"
#include "kabi/LLVMIR/ModuleSplit.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace kabi;

static bool isAbsenceClaim(Attribute attribute) {
  return attribute.isStringAttribute() &&
         attribute.getKindAsString().starts_with("amdgpu-no-");
}

void kabi::dropAbsenceClaims(Function &function) {
  AttributeMask claims;
  for (Attribute attribute : function.getAttributes().getFnAttrs())
    if (isAbsenceClaim(attribute))
      claims.addAttribute(attribute);
  function.removeFnAttrs(claims);
}

static bool hasAbsenceClaim(const Function &function) {
  return any_of(function.getAttributes().getFnAttrs(), isAbsenceClaim);
}

static bool isFinished(const Function &function) {
  // The last pass infers these, and only once it sees every callee.
  bool isLinked = hasAbsenceClaim(function);
  auto awaitsLink = [&](const Value *operand) {
    if (const auto *callee = dyn_cast<Function>(operand))
      return !callee->isIntrinsic() && (callee->isDeclaration() || !isLinked);
    return isLibraryControl(*operand);
  };
  return (isLinked || isKernel(function)) &&
         none_of(instructions(function), [&](const Instruction &instruction) {
           return any_of(instruction.operand_values(), awaitsLink);
         });
}

void kabi::markLoopsOptimized(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  auto hasCall = [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &instruction) {
      return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction);
    });
  };
  for (Loop *loop : loops.getLoopsInPreorder())
    if (none_of(loop->blocks(), hasCall))
      addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
}

void kabi::markOptimized(Module &module) {
  // Before a thin link, only the first half of the pipeline has run.
  if (isOpenMP(module) || (module.getModuleFlag("EnableSplitLTOUnit") &&
                           !module.getModuleFlag("ThinLTO")))
    return;
  // Only an optimiser writes `local_unnamed_addr`. It also writes
  // `unnamed_addr`, but so do front ends, as on C++ constructors.
  auto showsOptimizer = [](const Function &function) {
    return function.getUnnamedAddr() == GlobalValue::UnnamedAddr::Local ||
           (function.hasGlobalUnnamedAddr() && hasAbsenceClaim(function));
  };
  bool hasOptimizedKernel =
      any_of(make_filter_range(module, isKernel), showsOptimizer);
  for (Function &function : module) {
    if (function.isDeclaration() || function.hasOptNone() ||
        !(hasOptimizedKernel ? function.hasAtLeastLocalUnnamedAddr()
                             : showsOptimizer(function)))
      continue;
    if (isFinished(function))
      function.addFnAttr(finishedName);
    else
      markLoopsOptimized(function);
  }
}
