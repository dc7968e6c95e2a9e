//===- SplitReads.cpp - From loads and extractions to reads ---------------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/Statistic.h"

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-split-arguments"
ALWAYS_ENABLED_STATISTIC(numLoads, "Loads turned into reads");
ALWAYS_ENABLED_STATISTIC(numNarrowed, "Reads narrowed");
ALWAYS_ENABLED_STATISTIC(numSpans, "Spans shrunk");

/// A load at a known place in a span is a read.
static LogicalResult splitLoad(LLVM::LoadOp load, PatternRewriter &rewriter) {
  auto [base, offset] = stripConstantSteps(load.getAddr());
  auto span = base.getDefiningOp<SpanOp>();
  if (!span)
    return rewriter.notifyMatchFailure(load, "not at a known place in a span");
  if (load.getVolatile_() ||
      load.getOrdering() != LLVM::AtomicOrdering::not_atomic)
    return rewriter.notifyMatchFailure(load, "must really read memory");
  llvm::Expected<const TypeLayout &> layout = tryGetTypeLayout(load.getType());
  if (!layout)
    return rewriter.notifyMatchFailure(load, toString(layout.takeError()));
  uint64_t begin = span.getBegin() + offset;
  if (offset < 0 || begin + layout->getStoreSize() > span.getEnd())
    return rewriter.notifyMatchFailure(load, "reads outside the span");
  rewriter.replaceOpWithNewOp<ReadOp>(load, load.getType(), span.getIndex(),
                                      begin);
  ++numLoads;
  return success();
}

static LogicalResult splitAggregate(LLVM::ExtractValueOp extract,
                                    PatternRewriter &rewriter) {
  auto read = extract.getContainer().getDefiningOp<ReadOp>();
  if (!read)
    return failure();
  Member part{read.getType(), read.getOffset()};
  for (int64_t index : extract.getPosition()) {
    Member member = getMember(part.type, index);
    part = {member.type, part.offset + member.offset};
  }
  rewriter.replaceOpWithNewOp<ReadOp>(extract, part.type, read.getIndex(),
                                      part.offset);
  return success();
}

static LogicalResult splitVector(LLVM::ExtractElementOp extract,
                                 PatternRewriter &rewriter) {
  auto read = extract.getVector().getDefiningOp<ReadOp>();
  APInt lane;
  if (!read || !matchPattern(extract.getPosition(), m_ConstantInt(&lane)))
    return failure();
  uint64_t bits = getTypeLayout(extract.getType()).bits;
  if (bits % 8 || lane.uge(extract.getVector().getType().getNumElements()))
    return rewriter.notifyMatchFailure(extract, "the lane has no bytes");
  rewriter.replaceOpWithNewOp<ReadOp>(
      extract, extract.getType(), read.getIndex(),
      read.getOffset() + lane.getZExtValue() * (bits / 8));
  return success();
}

/// Returns the bits that the masks and truncations of `value` let through, if
/// it has no other user. `kabi-optimize-bodies` adds a mask where LLVM finds
/// one.
static APInt getMaskedBits(Value value) {
  unsigned width = value.getType().getIntOrFloatBitWidth();
  APInt bits(width, 0), mask;
  for (Operation *user : value.getUsers()) {
    if (auto trunc = dyn_cast<LLVM::TruncOp>(user))
      bits.setLowBits(trunc.getType().getIntOrFloatBitWidth());
    else if (isa<LLVM::AndOp>(user) &&
             matchPattern(user->getOperand(1), m_ConstantInt(&mask)))
      bits |= mask.sextOrTrunc(width);
    else
      return APInt::getAllOnes(width);
  }
  return bits;
}

/// Reads only the half, quarter or byte of an integer that is used.
static LogicalResult narrowInteger(ReadOp read, PatternRewriter &rewriter) {
  auto type = dyn_cast<IntegerType>(read.getType());
  if (!type || type.getWidth() <= 8 || !llvm::isPowerOf2_32(type.getWidth()))
    return failure();
  APInt demanded = getMaskedBits(read);
  if (demanded.isZero())
    return failure();
  unsigned low = demanded.countr_zero(), high = demanded.getActiveBits() - 1;
  unsigned width = 8;
  while (low / width != high / width)
    width *= 2;
  if (width == type.getWidth())
    return rewriter.notifyMatchFailure(read, "both halves are used");

  // The bits that a truncation drops are about to change.
  for (Operation *user : read->getUsers())
    if (auto trunc = dyn_cast<LLVM::TruncOp>(user))
      rewriter.modifyOpInPlace(trunc, [&] {
        trunc.setOverflowFlags(LLVM::IntegerOverflowFlags::none);
      });
  Location loc = read.getLoc();
  unsigned shift = llvm::alignDown(low, width);
  Value part = ReadOp::create(rewriter, loc, rewriter.getIntegerType(width),
                              read.getIndex(), read.getOffset() + shift / 8);
  part = resizeInteger(rewriter, loc, part, type.getWidth());
  if (shift)
    part = LLVM::ShlOp::create(
        rewriter, loc, part,
        createInteger(rewriter, loc, type.getWidth(), shift));
  rewriter.replaceOp(read, part);
  ++numNarrowed;
  return success();
}

void kabi::populateSplitReadPatterns(RewritePatternSet &patterns) {
  patterns.add(splitLoad)
      .add(splitAggregate)
      .add(splitVector)
      .add(narrowInteger);
}

/// Gives `uses`, of a pointer at `offset` in `span`, the bytes that they reach.
static bool shrink(SpanOp span, int64_t offset, ArrayRef<OpOperand *> uses,
                   PatternRewriter &rewriter) {
  auto [begin, end] =
      clampExtent(analyzePointerUses(uses).extent, span.getBegin() + offset,
                  span.getBegin(), span.getEnd());
  if (begin == span.getBegin() && end == span.getEnd())
    return false;
  Location loc = span.getLoc();
  Value smaller = SpanOp::create(rewriter, loc, span.getType(), span.getIndex(),
                                 begin, end);
  smaller = offsetPointer(rewriter, loc, smaller,
                          span.getBegin() + offset - int64_t(begin));
  smaller =
      castPointer(rewriter, loc, smaller, getAddressSpace(uses.front()->get()));
  for (OpOperand *use : uses)
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(smaller); });
  ++numSpans;
  return true;
}

/// Each pointer that is used otherwise than for constant steps gets its own
/// span.
static LogicalResult shrinkSpan(SpanOp span, PatternRewriter &rewriter) {
  bool changed = false;
  SmallVector<std::pair<Value, int64_t>> pointers = {{span, 0}};
  while (!pointers.empty()) {
    auto [pointer, offset] = pointers.pop_back_val();
    SmallVector<OpOperand *> uses;
    for (OpOperand &use : pointer.getUses()) {
      if (std::optional<int64_t> step = getConstantStep(use.getOwner()))
        pointers.emplace_back(use.getOwner()->getResult(0), offset + *step);
      else
        uses.push_back(&use);
    }
    changed |= !uses.empty() && shrink(span, offset, uses, rewriter);
  }
  return success(changed);
}

void kabi::populateShrinkSpanPatterns(RewritePatternSet &patterns) {
  patterns.add(shrinkSpan);
}
