//===- RemoveDeadArguments.cpp - Dropping reads that are unused -----------===//

#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/PatternMatch.h"

namespace kabi {
#define GEN_PASS_DEF_REMOVEDEADARGUMENTSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static void explainKeptArguments(KernelOp kernel, Abi abi) {
  llvm::BitVector isRead(kernel.getSignature().size());
  for (const Access &access : getAccessesByNeed(kernel))
    if (!access.field)
      isRead.set(access.argument);
  for (unsigned index : isRead.flip().set_bits())
    remarkDeclined(kernel, "remove-dead",
                   describeArgument(kernel, index) + " is never read, but '" +
                       stringifyAbi(abi) + "' keeps its bytes");
}

namespace {
struct RemoveDeadArguments
    : kabi::impl::RemoveDeadArgumentsPassBase<RemoveDeadArguments> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    RewritePatternSet patterns(&getContext());
    populateExpandAccessPatterns(patterns);
    FrozenRewritePatternSet frozen(std::move(patterns));
    // The driver erases what is dead.
    auto rewrite = [&](KernelOp kernel) {
      if (failed(applyPatterns(kernel, frozen)))
        return failure();
      if (wantsRemarks(kernel) && getTarget(module) &&
          kernel.getMode() != Abi::Pack)
        explainKeptArguments(kernel, kernel.getMode());
      return success();
    };
    if (failed(forEachKernel(module, rewrite)))
      signalPassFailure();
  }
};
} // namespace
