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

/// Whether an instruction converts between these, by way of `f32`.
static bool isNative(Type narrowType, Type wideType, TargetAttr target) {
  auto vector = dyn_cast<VectorType>(narrowType);
  return hasInstructionsFor(target, getElementTypeOrSelf(narrowType)) &&
         !getElementTypeOrSelf(wideType).isF64() &&
         !hasNarrowFloats(wideType) && (!vector || vector.getRank() > 0);
}

static Value expandExtension(Emitter &emit, arith::ExtFOp op,
                             TargetAttr target) {
  Type from = op.getIn().getType();
  if (!hasNarrowFloats(from) || isNative(from, op.getType(), target))
    return {}; // The chip can do this.
  return emit.castFloat(widenInSoftware(emit, op.getIn()),
                        getElementTypeOrSelf(op.getType()));
}

static Value expandTruncation(Emitter &emit, arith::TruncFOp op,
                              TargetAttr target) {
  RoundingMode mode =
      op.getRoundingmode().value_or(RoundingMode::to_nearest_even);
  if (mode == RoundingMode::to_nearest_even &&
      (!hasNarrowFloats(op.getType()) ||
       isNative(op.getType(), op.getIn().getType(), target))) {
    if (!op.getRoundingmode())
      return {}; // The chip can do this.
    auto plain = cast<arith::TruncFOp>(emit.clone(*op));
    plain.removeRoundingmodeAttr();
    return plain;
  }
  return roundInSoftware(emit, op.getIn(), getElementTypeOrSelf(op.getType()),
                         mode);
}

/// The backend goes by way of `f32`, and so may round twice. It does not once
/// the bits that `f32` would drop are gathered into the last that it keeps.
template <typename OpT>
static Value expandIntegerToFloat(Emitter &emit, OpT op) {
  Type element = getElementTypeOrSelf(op.getType()), f32 = emit.getF32Type();
  Value value = op.getIn();
  int64_t excess =
      int64_t(getElementTypeOrSelf(value).getIntOrFloatBitWidth()) -
      APFloat::semanticsPrecision(APFloat::IEEEsingle());
  if (!hasNarrowFloats(element) && !(element.isBF16() && excess > 0))
    return {}; // It is rounded once.
  if (excess > 0 && isa<VectorType>(value.getType()))
    return scalarize(emit, op).front();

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
  return emit.castFloat(exact, element);
}

/// Applies the scale of `op` in a type that has room for every scale. As in the
/// hardware, only the scale's exponent counts.
template <typename OpT, typename ArithmeticOp>
static Value expandScaling(Emitter &emit, OpT op) {
  bool needsDouble = getElementTypeOrSelf(op.getIn()).isF64() ||
                     getElementTypeOrSelf(op.getType()).isF64();
  Type wide = needsDouble ? emit.getF64Type() : emit.getF32Type();
  Type exponent = emit.getF8E8M0Type();
  Value scale = op.getScale();
  if (getElementTypeOrSelf(scale) != exponent)
    scale = roundInSoftware(emit, scale, exponent, RoundingMode::toward_zero);
  Value value = emit.castFloat(op.getIn(), wide);
  value = emit.make<ArithmeticOp>(value, emit.castFloat(scale, wide));
  Value result = emit.castFloat(value, getElementTypeOrSelf(op.getType()));
  if constexpr (std::is_same_v<OpT, arith::ScalingTruncFOp>)
    if (auto truncation = result.getDefiningOp<arith::TruncFOp>())
      truncation.setRoundingmodeAttr(op.getRoundingmodeAttr());
  return result;
}

/// The backend has no code for this pair of types.
template <typename OpT>
static Value widenBrainFloatToBit(Emitter &emit, OpT op) {
  if (!getElementTypeOrSelf(op.getIn()).isBF16() ||
      !getElementTypeOrSelf(op.getType()).isInteger(1))
    return {};
  Type i32 = withElement(op.getType(), emit.getI32Type());
  return emit.make<arith::TruncIOp>(op.getType(),
                                    emit.make<OpT>(i32, op.getIn()));
}

void kabi::populateFloatCastPatterns(RewritePatternSet &patterns,
                                     TargetAttr target) {
  // These go before upstream's patterns, and leave them what they get right.
  addExpansion(patterns, expandExtension, /*benefit=*/2, target);
  addExpansion(patterns, expandTruncation, /*benefit=*/2, target);
  addExpansions(patterns, expandIntegerToFloat<arith::SIToFPOp>,
                expandIntegerToFloat<arith::UIToFPOp>,
                expandScaling<arith::ScalingExtFOp, arith::MulFOp>,
                expandScaling<arith::ScalingTruncFOp, arith::DivFOp>,
                widenBrainFloatToBit<arith::FPToSIOp>,
                widenBrainFloatToBit<arith::FPToUIOp>);
}
