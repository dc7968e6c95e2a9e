//===- PromotionPatterns.cpp - Arithmetic in a wider float ----------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;

/// The device library has no complex functions for less than `f32`.
static bool needsPromotion(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType().getIntOrFloatBitWidth() < 32;
  return hasNarrowFloats(type);
}

/// Whether `op` computes with floats, rather than moving or converting them.
static bool isArithmetic(Operation *op) {
  if (isa_and_nonnull<arith::ArithDialect>(op->getDialect()))
    return isa<arith::FPToSIOp, arith::FPToUIOp>(op) ||
           (isa<arith::ArithFastMathInterface>(op) &&
            !isa<CastOpInterface>(op));
  if (isa_and_nonnull<complex::ComplexDialect>(op->getDialect()))
    return !isa<complex::BitcastOp, complex::ConstantOp, complex::CreateOp,
                complex::ImOp, complex::ReOp>(op);
  // What is subnormal in its own type is normal in the wider one.
  if (isa<math::IsNormalOp>(op))
    return false;
  return isa_and_nonnull<math::MathDialect>(op->getDialect()) ||
         isa<vector::FMAOp, vector::ReductionOp>(op);
}

static Value castTo(Emitter &emit, Value value, Type type) {
  if (value.getType() == type)
    return value;
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return emit.castFloat(value, getElementTypeOrSelf(type));
  Type part = complex.getElementType();
  Value re = emit.castFloat(emit.make<complex::ReOp>(value), part);
  Value im = emit.castFloat(emit.make<complex::ImOp>(value), part);
  return emit.make<complex::CreateOp>(type, re, im);
}

namespace {
/// The wider type has so many more digits that the second rounding does no
/// harm.
struct Promote : RewritePattern {
  explicit Promote(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/3, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!op->getNumOperands() || !needsPromotion(op->getOperand(0).getType()) ||
        !isArithmetic(op))
      return failure();
    if (isa<vector::MaskOp>(op->getParentOp()))
      return rewriter.notifyMatchFailure(op, "is lowered with its mask");
    Emitter emit(op, rewriter);
    Type wide = isa<math::FmaOp, vector::FMAOp>(op) ? emit.getF64Type()
                                                    : emit.getF32Type();
    auto promote = [&](Type type) -> Type {
      if (isa<ComplexType>(type))
        return ComplexType::get(wide);
      return isa<FloatType>(getElementTypeOrSelf(type))
                 ? withElement(type, wide)
                 : type;
    };
    Emitter::Values operands, results;
    for (Value operand : op->getOperands())
      operands.push_back(castTo(emit, operand, promote(operand.getType())));
    Operation *promoted = clone(
        emit, op, llvm::map_to_vector(op->getResultTypes(), promote), operands);
    for (auto [result, type] :
         llvm::zip_equal(promoted->getResults(), op->getResultTypes()))
      results.push_back(castTo(emit, result, type));
    rewriter.replaceOp(op, results);
    return success();
  }
};
} // namespace

void kabi::populatePromotionPatterns(RewritePatternSet &patterns) {
  patterns.add<Promote>(patterns.getContext());
}
