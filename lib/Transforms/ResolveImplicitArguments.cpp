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
  bool areUniform =
      llvm::all_of(module.getOps<KernelOp>(),
                   [](KernelOp kernel) { return kernel.hasUniformGroups(); });
  RewritePatternSet patterns(module.getContext());
  populateExpandAccessPatterns(patterns);
  populateImplicitArgumentPatterns(patterns, getTarget(module), areUniform);
  return applyToFunctions(module, std::move(patterns));
}

static void explainStockLayout(KernelOp kernel, KernelUses uses) {
  if (hasAny(uses.all(), Uses::SegmentPtr))
    remarkDeclined(kernel, "implicit",
                   "no byte moves: the kernel takes the segment's address");
  else if (hasAny(uses.all(), Uses::BlockPtr))
    remarkDeclined(kernel, "implicit",
                   Twine("the whole implicit block stays: ") +
                       (hasAny(uses.own, Uses::BlockPtr)
                            ? "the kernel uses its address"
                            : "a callee is not known, or uses its address"));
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
