//===- OptimizerHooks.cpp - kabi's steps within the optimiser -------------===//

#include "OptimizerHooks.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/LLVMIR/Kernels.h"
#include "kabi/LLVMIR/PrivateAddresses.h"
#include "kabi/Target/Backend.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"

using namespace llvm;

/// Returns what instrumentation calls the function pass that `opt` knows as
/// `name`. If LLVM has no such pass any more, nothing compiles.
static std::string identifyPass(PassBuilder &builder, StringRef name) {
  FunctionPassManager passes;
  if (Error error = builder.parsePassPipeline(passes, name))
    reportFatalInternalError(std::move(error));
  std::string identity;
  raw_string_ostream os(identity);
  passes.printPipeline(os, [](StringRef pass) { return pass; });
  return identity;
}

static bool hasConvergentResult(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return call && !call->getType()->isVoidTy() && call->isConvergent();
  });
}

void kabi::skipPasses(PassBuilder &builder, bool hasMovedHiddenFields,
                      StringRef mark) {
  std::string foldsHiddenFields =
      identifyPass(builder, "amdgpu-lower-kernel-attributes");
  // These two analyse a function before they see that they have no work in it.
  std::string promotesPointers =
      identifyPass(builder, "amdgpu-promote-kernel-arguments");
  std::string foldsLaneReads =
      identifyPass(builder, "amdgpu-uniform-intrinsic-combine");
  builder.getPassInstrumentationCallbacks()
      ->registerShouldRunOptionalPassCallback(
          [=](StringRef pass, const Any &unit) {
            const auto *function = any_cast<const Function *>(&unit);
            if (!function)
              return true;
            if (!mark.empty())
              return (*function)->hasFnAttribute(mark);
            if (pass == foldsHiddenFields)
              return !hasMovedHiddenFields;
            if (pass == promotesPointers)
              return isKernel(**function) &&
                     !(*function)->hasFnAttribute(keepFlatName);
            return pass != foldsLaneReads || hasConvergentResult(**function);
          });
}

void kabi::guardStackObjects(PassBuilder &builder,
                             FunctionAnalysisManager &analyses) {
  // Any pass may expose a stack object or split its steps, and no extension
  // point lies just before the two that replace such objects.
  std::string makesVectors =
      identifyPass(builder, "amdgpu-promote-alloca-to-vector");
  StringRef combines = InstCombinePass::name();
  auto copies = std::make_shared<StackCopyGuard>();
  PassInstrumentationCallbacks &callbacks =
      *builder.getPassInstrumentationCallbacks();
  callbacks.registerBeforeNonSkippedPassCallback([=,
                                                  &analyses](StringRef pass,
                                                             const Any &unit) {
    if (pass != makesVectors && pass != combines)
      return;
    auto &function = *const_cast<Function *>(any_cast<const Function *>(unit));
    if (pass == combines ? copies->hold(function) : wrapVectorIndices(function))
      analyses.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
  });
  callbacks.registerAfterPassCallback(
      [=](StringRef pass, const Any &, const PreservedAnalyses &) {
        if (pass == combines)
          copies->release();
      });
}
