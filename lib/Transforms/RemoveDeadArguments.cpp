//===- RemoveDeadArguments.cpp - Dropping reads that are unused -----------===//

#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Analysis/Uses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"

namespace kabi {
#define GEN_PASS_DEF_REMOVEDEADARGUMENTSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static void explainKeptArguments(KernelOp kernel, Uses uses) {
  // Through the segment's address, any argument may be read.
  if (kernel.getMode() >= Abi::Pack || hasAny(uses, Uses::SegmentPtr))
    return;
  llvm::BitVector isRead(kernel.getSignature().size());
  for (const Access &access : getAccessesByNeed(kernel))
    if (access.isArgument())
      isRead.set(access.argument);
  for (unsigned index : isRead.flip().set_bits())
    if (kernel.getSourceArgument(index).getByteSize())
      remarkDeclined(kernel, "remove-dead",
                     describeArgument(kernel, index) + " is never read, but '" +
                         stringifyAbi(kernel.getMode()) + "' keeps its bytes");
}

namespace {
struct RemoveDeadArguments
    : kabi::impl::RemoveDeadArgumentsPassBase<RemoveDeadArguments> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    // The driver erases what is dead.
    if (failed(rewriteKernels(module, &getContext(), /*explain=*/nullptr)))
      return signalPassFailure();
    if (!wantsRemarks(module) || !getTarget(module))
      return;
    UseAnalysis analysis(module);
    for (auto kernel : module.getOps<KernelOp>())
      explainKeptArguments(kernel, analysis.get(kernel).all());
  }
};
} // namespace
