//===- ResolveImplicitArguments.cpp - Which are used ----------------------===//

#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Threading.h"

namespace kabi {
#define GEN_PASS_DEF_RESOLVEIMPLICITARGUMENTSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

LogicalResult kabi::expandAccesses(gpu::GPUModuleOp module) {
  if (failed(adoptMarks(module)))
    return failure();
  RewritePatternSet patterns(module.getContext());
  populateExpandAccessPatterns(patterns);
  populateRaiseImplicitLoadPatterns(patterns,
                                    {getTarget(module).getCodeObjectVersion()});
  populatePlaceImplicitPatterns(patterns, module);
  return applyToFunctions(module, std::move(patterns));
}

static void explainStockLayout(KernelOp kernel, KernelUses uses) {
  if (hasAny(uses.all(), Uses::SegmentPtr))
    remarkDeclined(kernel, "implicit",
                   "no byte moves: the kernel can reach the segment's address");
  else if (hasAny(uses.all(), stockBlockUses))
    remarkDeclined(kernel, "implicit",
                   Twine("the whole implicit block stays: ") +
                       (hasAny(uses.all(), Uses::BlockPtr)
                            ? "a callee is not known, or any field may be read"
                            : "a load may read one of several fields"));
}

namespace {
struct ResolveImplicitArguments
    : kabi::impl::ResolveImplicitArgumentsPassBase<ResolveImplicitArguments> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (!getTarget(module))
      return;
    if (failed(expandAccesses(module)))
      return signalPassFailure();

    UseAnalysis analysis(module);
    auto annotate = [&](KernelOp kernel) {
      KernelUses uses = analysis.get(kernel);
      setAbsenceAttributes(kernel, uses.all());
      if (wantsRemarks(kernel))
        explainStockLayout(kernel, uses);
      return success();
    };
    if (failed(forEachKernel(module, annotate)))
      signalPassFailure();
  }
};
} // namespace
