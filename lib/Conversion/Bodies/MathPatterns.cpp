//===- MathPatterns.cpp - Functions of floats -----------------------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "kabi/Conversion/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;
using arith::CmpFPredicate;

/// The device library takes an exponent of 32 bits.
static Value expandFloatPower(Emitter &emit, math::FPowIOp op) {
  Value exponent = op.getRhs();
  Type integer = getElementTypeOrSelf(exponent), i32 = emit.getI32Type();
  if (integer == i32)
    return {};
  if (!integer.isIndex() && integer.getIntOrFloatBitWidth() < 32)
    return emit.make<math::FPowIOp>(
        op.getLhs(), emit.castInteger(exponent, i32, /*isSigned=*/true),
        op.getFastmath());
  if (integer.isIndex())
    exponent = emit.castInteger(exponent, emit.getI64Type(), /*isSigned=*/true);

  // Without its low bits, an exponent of 64 is even, and exact as an `f64`.
  Value base = emit.castFloat(op.getLhs(), emit.getF64Type());
  Value low = emit.apply<arith::RemSIOp>(exponent, 1 << 11);
  Value high = emit.make<arith::SIToFPOp>(
      base.getType(), emit.make<arith::SubIOp>(exponent, low));
  Value most = emit.make<math::PowFOp>(base, high);
  Value rest = emit.make<math::FPowIOp>(base, emit.castInteger(low, i32));
  return emit.castFloat(emit.make<arith::MulFOp>(most, rest),
                        getElementTypeOrSelf(op.getType()));
}

/// Upstream takes the median, which drops a NaN and exists for two types only.
static Value expandClamp(Emitter &emit, math::ClampFOp op) {
  return emit.make<arith::MaximumFOp>(
      emit.make<arith::MinimumFOp>(op.getValue(), op.getMax(),
                                   op.getFastmath()),
      op.getMin(), op.getFastmath());
}

static Emitter::Values expandSincos(Emitter &emit, math::SincosOp op) {
  return {emit.make<math::SinOp>(op.getOperand(), op.getFastmath()),
          emit.make<math::CosOp>(op.getOperand(), op.getFastmath())};
}

/// Compares the magnitude of `value` with a limit of its type.
static Value compareSize(Emitter &emit, CmpFPredicate predicate, Value value,
                         APFloat (*getLimit)(const llvm::fltSemantics &,
                                             bool)) {
  APFloat limit = getLimit(
      cast<FloatType>(getElementTypeOrSelf(value)).getFloatSemantics(), false);
  Value size = emit.make<math::AbsFOp>(value);
  return emit.make<arith::CmpFOp>(
      predicate, size, emit.real(value.getType(), limit.convertToDouble()));
}

static Value expandIsFinite(Emitter &emit, math::IsFiniteOp op) {
  return compareSize(emit, CmpFPredicate::OLE, op.getOperand(),
                     APFloat::getLargest);
}

static Value expandIsInfinite(Emitter &emit, math::IsInfOp op) {
  return compareSize(emit, CmpFPredicate::OGT, op.getOperand(),
                     APFloat::getLargest);
}

static Value expandIsNaN(Emitter &emit, math::IsNaNOp op) {
  return emit.make<arith::CmpFOp>(CmpFPredicate::UNO, op.getOperand(),
                                  op.getOperand());
}

static Value expandIsNormal(Emitter &emit, math::IsNormalOp op) {
  Value isLarge = compareSize(emit, CmpFPredicate::OGE, op.getOperand(),
                              APFloat::getSmallestNormalized);
  return emit.make<arith::AndIOp>(isLarge,
                                  emit.make<math::IsFiniteOp>(op.getOperand()));
}

bool kabi::isLibraryIntrinsic(Operation *op) {
  if (isa<LLVM::ACosOp, LLVM::ASinOp, LLVM::ATan2Op, LLVM::ATanOp, LLVM::CoshOp,
          LLVM::SincosOp, LLVM::SinhOp, LLVM::TanOp, LLVM::TanhOp>(op))
    return true;
  // The backend has these for less than `f64`, some as rough approximations.
  bool isRough = isa<LLVM::CosOp, LLVM::PowIOp, LLVM::PowOp, LLVM::SinOp>(op);
  if (!isRough && !isa<LLVM::Exp10Op, LLVM::Exp2Op, LLVM::ExpOp, LLVM::Log10Op,
                       LLVM::Log2Op, LLVM::LogOp>(op))
    return false;
  LLVM::FastmathFlags flags =
      cast<LLVM::FastmathFlagsInterface>(op).getFastmathAttr().getValue();
  return getElementTypeOrSelf(op->getResult(0)).isF64() ||
         (isRough && !bitEnumContainsAll(flags, LLVM::FastmathFlags::afn));
}

static Value raiseIntrinsic(Emitter &emit, LLVM::FastmathFlagsInterface op) {
  if (!isLibraryIntrinsic(op))
    return {};
  Value x = op->getOperand(0);
  if (isa<LLVM::Exp10Op>(*op))
    return emit.make<math::PowFOp>(emit.real(x.getType(), 10), x);
  if (isa<LLVM::PowOp>(*op))
    return emit.make<math::PowFOp>(x, op->getOperand(1));
  if (isa<LLVM::PowIOp>(*op)) {
    Value exponent = op->getOperand(1);
    return emit.make<math::FPowIOp>(
        x, emit.createOrFold<vector::BroadcastOp>(
               withElement(x.getType(), exponent.getType()), exponent));
  }
  Type type = op->getResult(0).getType();
  if (isa<LLVM::SincosOp>(*op)) {
    Value pair = emit.make<LLVM::PoisonOp>(type);
    pair = emit.make<LLVM::InsertValueOp>(pair, emit.make<math::SinOp>(x),
                                          int64_t(0));
    return emit.make<LLVM::InsertValueOp>(pair, emit.make<math::CosOp>(x), 1);
  }
  // The others have the same name in both dialects.
  StringRef name = op->getName().getStringRef().rsplit('.').second;
  return emit
      .OpBuilder::create(op->getLoc(), emit.getStringAttr("math." + name),
                         op->getOperands(), type)
      ->getResult(0);
}

void kabi::populateLibraryIntrinsicPatterns(RewritePatternSet &patterns) {
  addExpansion(patterns, raiseIntrinsic);
}

void kabi::populateMathPatterns(RewritePatternSet &patterns) {
  addExpansions(patterns, expandFloatPower, expandIsNaN, expandIsNormal,
                expandIsFinite, expandIsInfinite, expandClamp, expandSincos);
  populateLibraryIntrinsicPatterns(patterns);
}
