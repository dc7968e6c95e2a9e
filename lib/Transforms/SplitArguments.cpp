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
    if (span.getBegin() == span.getEnd())
      return;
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
    populateSplitReadPatterns(split);
    populateForwardCopyPatterns(split);
    populateShrinkSpanPatterns(shrink);
    // Shrinking waits until the loads that can become reads have gone.
    if (failed(rewriteKernels(getOperation(), std::move(split), nullptr)) ||
        failed(rewriteKernels(getOperation(), std::move(shrink),
                              explainWhatStays)))
      signalPassFailure();
  }
};
} // namespace
