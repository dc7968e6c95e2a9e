//===- SplitArguments.cpp - The splitting pass ----------------------------===//

#include "StackCopy.h"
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

static void explainWhatStays(KernelOp kernel, const SymbolTable &symbols) {
  kernel.walk([&](SpanOp span) {
    Operation *escape = analyzePointerUses(span, symbols).escape;
    remarkDeclined(span, "split",
                   "bytes " + Twine(span.getBegin()) + " to " +
                       Twine(span.getEnd()) + " of " +
                       describeArgument(kernel, span.getIndex()) +
                       " stay in the segment: " +
                       (escape ? "'" + escape->getName().getStringRef().str() +
                                     "' takes their address"
                               : "they are copied, or indexed at run time"));
  });
  kernel.walk([&](LLVM::AllocaOp alloca) {
    if (std::optional<StackCopy> copy = matchStackCopy(alloca, symbols))
      remarkDeclined(alloca, "split",
                     "the stack copy of " +
                         describeArgument(kernel, copy->argument) +
                         " stays: " + copy->obstacle);
  });
}

namespace {
struct SplitArguments : kabi::impl::SplitArgumentsPassBase<SplitArguments> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    RewritePatternSet split(&getContext()), shrink(&getContext());
    populateExpandAccessPatterns(split);
    populateSplitReadPatterns(split);
    populateForwardCopyPatterns(split, symbols);
    populateShrinkSpanPatterns(shrink, symbols);
    FrozenRewritePatternSet frozenSplit(std::move(split));
    FrozenRewritePatternSet frozenShrink(std::move(shrink));

    auto rewrite = [&](KernelOp kernel) {
      if (failed(applyPatterns(kernel, frozenSplit)))
        return failure();
      // Shrinking waits until the loads that can become reads have gone.
      bool hasSpans =
          kernel.walk([](SpanOp) { return WalkResult::interrupt(); })
              .wasInterrupted();
      if (hasSpans && failed(applyPatterns(kernel, frozenShrink)))
        return failure();
      if (wantsRemarks(kernel))
        explainWhatStays(kernel, symbols);
      return success();
    };
    if (failed(forEachKernel(getOperation(), rewrite)))
      signalPassFailure();
  }
};
} // namespace
