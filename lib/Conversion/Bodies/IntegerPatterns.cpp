//===- IntegerPatterns.cpp - Arithmetic on integers -----------------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace kabi;
using Predicate = Emitter::Predicate;

/// A negative power is truncated, as a quotient is.
static Value expandIntegerPower(Emitter &emit, math::IPowIOp op) {
  if (isa<VectorType>(op.getType()))
    return scalarize(emit, op).front();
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
  return emit.select(vanishes, emit.integer(type, 0), power);
}

/// Upstream's intrinsic takes neither an `index` nor a vector of rows.
static Emitter::Values expandAddWithCarry(Emitter &emit,
                                          arith::AddUIExtendedOp op) {
  Value sum = emit.make<arith::AddIOp>(op.getLhs(), op.getRhs());
  return {sum, emit.compare(Predicate::ult, sum, op.getLhs())};
}

/// The index dialect's own expansion divides a negated operand, which overflows
/// for some that have a quotient.
template <typename IndexOp, typename ArithOp>
static Value divideAsArith(Emitter &emit, IndexOp op) {
  return emit.make<ArithOp>(op.getLhs(), op.getRhs());
}

/// Upstream subtracts 1 by adding a constant that is -1 only up to 64 bits.
static Value expandWideFloorDivision(Emitter &emit, arith::FloorDivSIOp op) {
  auto type = dyn_cast<IntegerType>(getElementTypeOrSelf(op.getType()));
  if (!type || type.getWidth() <= 64)
    return {};
  Value a = op.getLhs(), b = op.getRhs();
  Value quotient = emit.make<arith::DivSIOp>(a, b);
  Value isInexact =
      emit.compare(Predicate::ne, emit.make<arith::MulIOp>(quotient, b), a);
  Value isAbove = emit.make<arith::AndIOp>(
      isInexact,
      emit.compare(Predicate::slt, emit.make<arith::XOrIOp>(a, b), 0));
  return emit.make<arith::SubIOp>(quotient, emit.castInteger(isAbove, type));
}

/// Upstream lowers these only for vectors of one row.
template <typename OpT>
static Emitter::Values scalarizeRows(Emitter &emit, OpT op) {
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  return type && type.getRank() != 1 ? scalarize(emit, op) : Emitter::Values();
}

void kabi::populateIntegerPatterns(RewritePatternSet &patterns) {
  addExpansion(patterns, expandWideFloorDivision, /*benefit=*/2);
  addExpansions(patterns, expandIntegerPower, expandAddWithCarry,
                divideAsArith<index::CeilDivSOp, arith::CeilDivSIOp>,
                divideAsArith<index::FloorDivSOp, arith::FloorDivSIOp>,
                scalarizeRows<arith::MulSIExtendedOp>,
                scalarizeRows<arith::MulUIExtendedOp>,
                scalarizeRows<math::AbsIOp>,
                scalarizeRows<math::CountLeadingZerosOp>,
                scalarizeRows<math::CountTrailingZerosOp>);
}
