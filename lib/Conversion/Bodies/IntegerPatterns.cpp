//===- IntegerPatterns.cpp - Arithmetic on integers -----------------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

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
  Type type = getIndexType(op);
  return emit.make<arith::IndexCastOp>(
      op.getType(),
      emit.make<ArithOp>(emit.make<arith::IndexCastOp>(type, op.getLhs()),
                         emit.make<arith::IndexCastOp>(type, op.getRhs())));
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

static bool holdsIndices(Type type) {
  return !isa<BaseMemRefType>(type) && getElementTypeOrSelf(type).isIndex();
}

void kabi::narrowIndexArithmetic(Operation *op) {
  if (!isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
          op->getDialect()) ||
      isa<arith::ConstantOp>(op) ||
      (llvm::none_of(op->getOperandTypes(), holdsIndices) &&
       llvm::none_of(op->getResultTypes(), holdsIndices)))
    return;
  IRRewriter rewriter(op);
  Emitter emit(op, rewriter);
  auto narrow = [&](Type type) {
    return type.replace([&](IndexType) { return emit.getI32Type(); });
  };
  auto castTo = [&](Type type, Value value) {
    return value.getType() == type ? value
                                   : emit.make<arith::IndexCastOp>(type, value);
  };
  SmallVector<Value> values =
      llvm::map_to_vector(op->getOperands(), [&](Value value) {
        return castTo(narrow(value.getType()), value);
      });
  auto types = llvm::map_to_vector(op->getResultTypes(), narrow);
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    values[0] = emit.castInteger(values[0], getElementTypeOrSelf(types[0]),
                                 isa<arith::IndexCastOp>(op));
  else
    values =
        llvm::to_vector_of<Value>(clone(emit, op, types, values)->getResults());
  for (auto [value, type] : llvm::zip_equal(values, op->getResultTypes()))
    value = castTo(type, value);
  rewriter.replaceOp(op, values);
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
