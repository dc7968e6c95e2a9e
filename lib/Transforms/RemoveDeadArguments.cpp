//===- RemoveDeadArguments.cpp - Dropping reads that are unused -----------===//

#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"

namespace kabi {
#define GEN_PASS_DEF_REMOVEDEADARGUMENTSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static void explainKeptArguments(KernelOp kernel) {
  if (!getTarget(kernel) || kernel.getMode() >= Abi::Pack)
    return;
  llvm::BitVector isRead(kernel.getSignature().size());
  for (const Access &access : getAccessesByNeed(kernel))
    if (access.isArgument())
      isRead.set(access.argument);
  for (unsigned index : isRead.flip().set_bits())
    remarkDeclined(kernel, "remove-dead",
                   describeArgument(kernel, index) + " is never read, but '" +
                       stringifyAbi(kernel.getMode()) + "' keeps its bytes");
}

namespace {
struct RemoveDeadArguments
    : kabi::impl::RemoveDeadArgumentsPassBase<RemoveDeadArguments> {
  void runOnOperation() override {
    // The driver erases what is dead.
    if (failed(rewriteKernels(getOperation(), &getContext(),
                              explainKeptArguments)))
      signalPassFailure();
  }
};
} // namespace
