//===- StackCopy.cpp - Copies of arguments on the stack -------------------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace kabi;

/// Returns the span of which `fill` makes a stack copy, or null.
static SpanOp getCopiedSpan(LLVM::MemcpyOp fill) {
  return fill.getDst().getDefiningOp<LLVM::AllocaOp>()
             ? stripConstantSteps(fill.getSrc()).first.getDefiningOp<SpanOp>()
             : nullptr;
}

/// Says why `span` cannot stand in for its copy, unless it can.
static StringRef findObstacle(LLVM::MemcpyOp fill, SpanOp span) {
  auto copy = fill.getDst().getDefiningOp<LLVM::AllocaOp>();
  APInt length, count;
  if (fill.getIsVolatile() ||
      !matchPattern(fill.getLen(), m_ConstantInt(&length)) ||
      !matchPattern(copy.getArraySize(), m_ConstantInt(&count)) ||
      llvm::errorToBool(tryGetTypeLayout(copy.getElemType()).takeError()))
    return "its size is not known";
  const TypeLayout &element = getTypeLayout(copy.getElemType());
  if (length.ult(count.getLimitedValue(UINT32_MAX) * element.size))
    return "it is larger than what is copied into it";
  if (copy.getAlignment().value_or(element.align) >
      llvm::MinAlign(span.getSource().getByteAlignment(),
                     span.getBegin() +
                         stripConstantSteps(fill.getSrc()).second))
    return "it is aligned more strictly than the argument";
  // Only a flat pointer can point to either place.
  for (Operation *user : copy->getUsers())
    if (user != fill && (!isa<LLVM::AddrSpaceCastOp>(user) ||
                         getAddressSpace(user->getResult(0)) != FlatSpace ||
                         analyzePointerUses(user->getResult(0)).escape))
      return "it is not known to be only read, through a flat pointer";
  return {};
}

/// A read that comes before the fill finds undefined bytes, for which those of
/// the argument will do; so the order of the operations does not matter.
static LogicalResult forwardCopy(LLVM::MemcpyOp fill,
                                 PatternRewriter &rewriter) {
  SpanOp span = getCopiedSpan(fill);
  StringRef obstacle =
      span ? findObstacle(fill, span) : "not a copy of an argument";
  if (!obstacle.empty())
    return rewriter.notifyMatchFailure(fill, obstacle);

  Operation *copy = fill.getDst().getDefiningOp();
  rewriter.setInsertionPoint(copy);
  Location loc = copy->getLoc();
  Value flat = castPointer(
      rewriter, loc,
      offsetPointer(rewriter, loc, rewriter.clone(*span)->getResult(0),
                    stripConstantSteps(fill.getSrc()).second),
      FlatSpace);
  rewriter.eraseOp(fill);
  for (Operation *cast : llvm::make_early_inc_range(copy->getUsers()))
    rewriter.replaceOp(cast, flat);
  rewriter.eraseOp(copy);
  return success();
}

void kabi::populateForwardCopyPatterns(RewritePatternSet &patterns) {
  patterns.add(forwardCopy);
}

void kabi::explainStackCopies(KernelOp kernel) {
  kernel.walk([&](LLVM::MemcpyOp fill) {
    if (SpanOp span = getCopiedSpan(fill))
      remarkDeclined(fill, "split",
                     "the stack copy of " +
                         describeArgument(kernel, span.getIndex()) +
                         " stays: " + findObstacle(fill, span));
  });
}
