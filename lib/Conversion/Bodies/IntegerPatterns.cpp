//===- IntegerPatterns.cpp - Arithmetic on integers -----------------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace kabi;
using Predicate = Emitter::Predicate;

/// A negative power is truncated, as a quotient is.
static LogicalResult expandIntegerPower(math::IPowIOp op,
                                        PatternRewriter &rewriter) {
  if (succeeded(scalarize(op, rewriter)))
    return success();
  Emitter emit(op, rewriter);
  Type type = op.getType();
  Value base = op.getLhs(), exponent = op.getRhs();
  Value isNegative = emit.compare(Predicate::slt, exponent, 0);
  Value power = emit.power(
      base,
      emit.select(isNegative, emit.apply<arith::AndIOp>(exponent, 1), exponent),
      emit.integer(type, 1),
      [&](Value lhs, Value rhs) { return emit.make<arith::MulIOp>(lhs, rhs); });
  Value vanishes = emit.make<arith::AndIOp>(
      isNegative,
      emit.make<arith::AndIOp>(emit.compare(Predicate::ne, base, 1),
                               emit.compare(Predicate::ne, base, -1)));
  rewriter.replaceOp(op, emit.select(vanishes, emit.integer(type, 0), power));
  return success();
}

/// Upstream's intrinsic takes neither an `index` nor a vector of rows.
static LogicalResult expandAddWithCarry(arith::AddUIExtendedOp op,
                                        PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  Value sum = emit.make<arith::AddIOp>(op.getLhs(), op.getRhs());
  rewriter.replaceOp(op, {sum, emit.compare(Predicate::ult, sum, op.getLhs())});
  return success();
}

/// The index dialect's own expansion divides a negated operand, which overflows
/// for some that have a quotient.
template <typename IndexOp, typename ArithOp>
static LogicalResult divideAsArith(IndexOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ArithOp>(op, op.getLhs(), op.getRhs());
  return success();
}

/// Upstream subtracts 1 by adding a constant that is -1 only up to 64 bits.
static LogicalResult expandWideFloorDivision(arith::FloorDivSIOp op,
                                             PatternRewriter &rewriter) {
  auto type = dyn_cast<IntegerType>(getElementTypeOrSelf(op.getType()));
  if (!type || type.getWidth() <= 64)
    return failure();
  Emitter emit(op, rewriter);
  Value a = op.getLhs(), b = op.getRhs();
  Value quotient = emit.make<arith::DivSIOp>(a, b);
  Value isInexact =
      emit.compare(Predicate::ne, emit.make<arith::MulIOp>(quotient, b), a);
  Value isAbove = emit.make<arith::AndIOp>(
      isInexact,
      emit.compare(Predicate::slt, emit.make<arith::XOrIOp>(a, b), 0));
  rewriter.replaceOpWithNewOp<arith::SubIOp>(op, quotient,
                                             emit.castInteger(isAbove, type));
  return success();
}

/// Upstream lowers these only for vectors of one row.
template <typename OpT>
static LogicalResult scalarizeRows(OpT op, PatternRewriter &rewriter) {
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  return type && type.getRank() != 1 ? scalarize(op, rewriter) : failure();
}

void kabi::populateIntegerPatterns(RewritePatternSet &patterns) {
  patterns.add(expandIntegerPower).add(expandAddWithCarry);
  patterns.add(expandWideFloorDivision, /*benefit=*/2);
  patterns.add(divideAsArith<index::CeilDivSOp, arith::CeilDivSIOp>);
  patterns.add(divideAsArith<index::FloorDivSOp, arith::FloorDivSIOp>);
  patterns.add(scalarizeRows<arith::MulSIExtendedOp>);
  patterns.add(scalarizeRows<arith::MulUIExtendedOp>);
  patterns.add(scalarizeRows<math::AbsIOp>);
  patterns.add(scalarizeRows<math::CountLeadingZerosOp>);
  patterns.add(scalarizeRows<math::CountTrailingZerosOp>);
}
