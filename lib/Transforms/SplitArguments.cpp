//===- SplitArguments.cpp - The splitting pass ----------------------------===//

#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"

namespace kabi {
#define GEN_PASS_DEF_SPLITARGUMENTSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static void explainWhatStays(KernelOp kernel) {
  kernel.walk([&](SpanOp span) {
    Operation *escape = analyzePointerUses(span).escape;
    remarkDeclined(span, "split",
                   "bytes " + Twine(span.getBegin()) + " to " +
                       Twine(span.getEnd()) + " of " +
                       describeArgument(kernel, span.getIndex()) +
                       " stay in the segment: " +
                       (escape ? "'" + escape->getName().getStringRef().str() +
                                     "' takes their address"
                               : "they are copied, or indexed at run time"));
  });
  explainStackCopies(kernel);
}

namespace {
struct SplitArguments : kabi::impl::SplitArgumentsPassBase<SplitArguments> {
  void runOnOperation() override {
    RewritePatternSet split(&getContext()), shrink(&getContext());
    populateExpandAccessPatterns(split);
    populateSplitReadPatterns(split);
    populateForwardCopyPatterns(split);
    populateShrinkSpanPatterns(shrink);
    FrozenRewritePatternSet frozenSplit(std::move(split));
    FrozenRewritePatternSet frozenShrink(std::move(shrink));

    auto rewrite = [&](KernelOp kernel) {
      // Shrinking waits until the loads that can become reads have gone.
      if (failed(applyPatterns(kernel, frozenSplit)) ||
          failed(applyPatterns(kernel, frozenShrink)))
        return failure();
      if (wantsRemarks(kernel))
        explainWhatStays(kernel);
      return success();
    };
    if (failed(forEachKernel(getOperation(), rewrite)))
      signalPassFailure();
  }
};
} // namespace
