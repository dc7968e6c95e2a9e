//===- FloatCastPatterns.cpp - Casts that the chip has no code for --------===//
//
// LLVM has no floats of 8 bits or fewer, and its backend rounds to nearest
// whichever mode it is asked for. Such casts are done on the bits.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "SoftFloat.h"
#include "UpstreamPatterns.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace kabi;
using arith::RoundingMode;

bool kabi::hasNarrowFloats(Type type) {
  type = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() <= 8;
}

namespace {
template <typename OpT>
struct CastPattern : OpRewritePattern<OpT> {
  /// Goes before upstream's patterns, and leaves them what they get right.
  CastPattern(MLIRContext *context, TargetAttr target)
      : OpRewritePattern<OpT>(context, /*benefit=*/2), target(target) {}

  /// Whether an instruction converts between these, by way of `f32`.
  bool isNative(Type narrowType, Type wideType) const {
    auto vector = dyn_cast<VectorType>(narrowType);
    return hasInstructionsFor(target, getElementTypeOrSelf(narrowType)) &&
           !getElementTypeOrSelf(wideType).isF64() &&
           !hasNarrowFloats(wideType) && (!vector || vector.getRank() > 0);
  }

  TargetAttr target;
};

struct ExpandExtension : CastPattern<arith::ExtFOp> {
  using CastPattern::CastPattern;

  LogicalResult matchAndRewrite(arith::ExtFOp op,
                                PatternRewriter &rewriter) const override {
    Type from = op.getIn().getType();
    if (!hasNarrowFloats(from) || isNative(from, op.getType()))
      return rewriter.notifyMatchFailure(op, "the chip can do this");
    Emitter emit(op, rewriter);
    rewriter.replaceOp(op, emit.castFloat(widenInSoftware(emit, op.getIn()),
                                          getElementTypeOrSelf(op.getType())));
    return success();
  }
};

struct ExpandTruncation : CastPattern<arith::TruncFOp> {
  using CastPattern::CastPattern;

  LogicalResult matchAndRewrite(arith::TruncFOp op,
                                PatternRewriter &rewriter) const override {
    RoundingMode mode =
        op.getRoundingmode().value_or(RoundingMode::to_nearest_even);
    if (mode == RoundingMode::to_nearest_even &&
        (!hasNarrowFloats(op.getType()) ||
         isNative(op.getType(), op.getIn().getType()))) {
      if (!op.getRoundingmode())
        return rewriter.notifyMatchFailure(op, "the chip can do this");
      rewriter.modifyOpInPlace(op, [&] { op.removeRoundingmodeAttr(); });
      return success();
    }
    Emitter emit(op, rewriter);
    rewriter.replaceOp(op, roundInSoftware(emit, op.getIn(),
                                           getElementTypeOrSelf(op.getType()),
                                           mode));
    return success();
  }
};

/// The backend goes by way of `f32`, and so may round twice. It does not once
/// the bits that `f32` would drop are gathered into the last that it keeps.
template <typename OpT>
struct ExpandIntegerToFloat : OpRewritePattern<OpT> {
  using OpRewritePattern<OpT>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpT op,
                                PatternRewriter &rewriter) const override {
    Emitter emit(op, rewriter);
    Type element = getElementTypeOrSelf(op.getType()), f32 = emit.getF32Type();
    Value value = op.getIn();
    int64_t excess =
        int64_t(getElementTypeOrSelf(value).getIntOrFloatBitWidth()) -
        APFloat::semanticsPrecision(APFloat::IEEEsingle());
    if (!hasNarrowFloats(element) && !(element.isBF16() && excess > 0))
      return rewriter.notifyMatchFailure(op, "is rounded once");
    if (excess > 0 && isa<VectorType>(value.getType()))
      return scalarize(op, rewriter);

    if (Type type = value.getType(); excess > 0) {
      Value size = std::is_same_v<OpT, arith::SIToFPOp>
                       ? emit.make<LLVM::AbsOp>(type, value, false)
                       : value;
      Value zeros = emit.make<LLVM::CountLeadingZerosOp>(type, size, false);
      Value dropped = emit.apply<arith::MaxSIOp>(
          emit.make<arith::SubIOp>(emit.integer(type, excess), zeros), 0);
      Value mask = emit.apply<arith::SubIOp>(
          emit.make<arith::ShLIOp>(emit.integer(type, 1), dropped), 1);
      Value sticky =
          emit.make<arith::AddIOp>(emit.make<arith::AndIOp>(value, mask), mask);
      value = emit.make<arith::AndIOp>(emit.make<arith::OrIOp>(value, sticky),
                                       emit.apply<arith::XOrIOp>(mask, -1));
    }
    Value exact = emit.make<OpT>(withElement(op.getType(), f32), value);
    rewriter.replaceOp(op, emit.castFloat(exact, element));
    return success();
  }
};
} // namespace

/// Applies the scale of `op` in a type that has room for every scale. As in the
/// hardware, only the scale's exponent counts.
template <typename ArithmeticOp, typename OpT>
static Value applyScale(Emitter &emit, OpT op) {
  bool needsDouble = getElementTypeOrSelf(op.getIn()).isF64() ||
                     getElementTypeOrSelf(op.getType()).isF64();
  Type wide = needsDouble ? emit.getF64Type() : emit.getF32Type();
  Type exponent = emit.getF8E8M0Type();
  Value scale = op.getScale();
  if (getElementTypeOrSelf(scale) != exponent)
    scale = roundInSoftware(emit, scale, exponent, RoundingMode::toward_zero);
  Value value = emit.castFloat(op.getIn(), wide);
  return emit.make<ArithmeticOp>(value, emit.castFloat(scale, wide));
}

namespace {
template <typename OpT, typename ArithmeticOp>
struct ExpandScaling : OpRewritePattern<OpT> {
  using OpRewritePattern<OpT>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpT op,
                                PatternRewriter &rewriter) const override {
    Emitter emit(op, rewriter);
    Value scaled = applyScale<ArithmeticOp>(emit, op);
    Value result = emit.castFloat(scaled, getElementTypeOrSelf(op.getType()));
    if constexpr (std::is_same_v<OpT, arith::ScalingTruncFOp>)
      if (auto truncation = result.getDefiningOp<arith::TruncFOp>())
        truncation.setRoundingmodeAttr(op.getRoundingmodeAttr());
    rewriter.replaceOp(op, result);
    return success();
  }
};
} // namespace

/// The backend has no code for this pair of types.
template <typename OpT>
static LogicalResult widenBrainFloatToBit(OpT op, PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op.getIn()).isBF16() ||
      !getElementTypeOrSelf(op.getType()).isInteger(1))
    return failure();
  Emitter emit(op, rewriter);
  Type i32 = withElement(op.getType(), emit.getI32Type());
  rewriter.replaceOpWithNewOp<arith::TruncIOp>(op, op.getType(),
                                               emit.make<OpT>(i32, op.getIn()));
  return success();
}

void kabi::populateFloatCastPatterns(RewritePatternSet &patterns,
                                     TargetAttr target) {
  patterns.add<ExpandExtension, ExpandTruncation>(patterns.getContext(),
                                                  target);
  patterns.add<ExpandIntegerToFloat<arith::SIToFPOp>,
               ExpandIntegerToFloat<arith::UIToFPOp>,
               ExpandScaling<arith::ScalingExtFOp, arith::MulFOp>,
               ExpandScaling<arith::ScalingTruncFOp, arith::DivFOp>>(
      patterns.getContext());
  patterns.add(widenBrainFloatToBit<arith::FPToSIOp>);
  patterns.add(widenBrainFloatToBit<arith::FPToUIOp>);
}
