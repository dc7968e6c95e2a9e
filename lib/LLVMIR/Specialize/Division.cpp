//===- Division.cpp - Dividing by multiplying -----------------------------===//

#include "Division.h"

#include "Ranges.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kabi;

DivisionForm::DivisionForm(const Instruction &division,
                           const ConstantRange &numerator,
                           const ConstantRange &divisor,
                           const Uniforms &uniforms) {
  if (isSignedDivision(division)) {
    hasSignedNumerator = !numerator.isAllNonNegative();
    hasSignedDivisor = !divisor.isAllNonNegative();
  }
  bool isSigned = hasSignedNumerator || hasSignedDivisor;
  // The quotient of -2^31 and -1 needs 33 bits, unless it was to overflow.
  bool mayOverflow =
      hasSignedNumerator && hasSignedDivisor && numerator.getBitWidth() > 32;
  auto fit = [&](unsigned bits) {
    return isSigned
               ? numerator.getMinSignedBits() <= bits &&
                     divisor.getMinSignedBits() <= bits
               : fitsUnsigned(numerator, bits) && fitsUnsigned(divisor, bits);
  };
  width = numerator.getBitWidth() <= 32 ||
                  fit(isSigned ? 32 - mayOverflow : uniforms.facts.unsignedBits)
              ? 32
              : 64;
  isHalfRange = isSigned || fit(width - 1);
}

unsigned DivisionForm::getCost() const {
  unsigned signs = 5 * hasSignedNumerator + 2 * hasSignedDivisor;
  return width == 32 ? signs + (isHalfRange ? 2 : 5)
                     : 2 * signs + (isHalfRange ? 14 : 18);
}

bool DivisionForm::isBetterLeft(const Instruction &division,
                                const LoopInfo &loops,
                                const DominatorTree &dominators) const {
  const Loop *loop = loops.getLoopFor(division.getParent());
  return width == 64 && loop && loop->isLoopInvariant(division.getOperand(0)) &&
         !(loop->getLoopLatch() &&
           dominators.dominates(division.getParent(), loop->getLoopLatch()));
}

static Value *multiplyWide(IRBuilder<> &body, Value *a, Value *b) {
  Type *wide = a->getType()->getExtendedType();
  a = body.CreateZExt(a, wide);
  return body.CreateNUWMul(a, body.CreateZExt(b, wide));
}

/// With l = ceil(log2 d) and m = ceil(2^(k + l) / d), the error m * d - 2^(k +
/// l) is below 2^l. So n / d is n * m >> (k + l) for each n up to 2^k (Granlund
/// and Montgomery, 1994). For k = width, m lacks its top bit, which adds n.
static Value *divideUnsigned(Value *numerator, Value *divisor, bool isHalfRange,
                             IRBuilder<> &body, Uniforms &uniforms) {
  IRBuilder<> &slice = uniforms.slice;
  Type *type = numerator->getType();
  unsigned width = type->getIntegerBitWidth();
  bool isOneProduct = width == 32 && isHalfRange;
  Value *log = uniforms.create("kabi.log2", divisor);
  Value *exponent =
      slice.CreateAdd(log, ConstantInt::get(type, width - isOneProduct));
  Value *product = multiplyWide(
      body, numerator, uniforms.create("kabi.reciprocal", {divisor, exponent}));
  auto shiftRight = [&](Value *value, Value *amount) {
    return body.CreateLShr(
        value, body.CreateZExt(uniforms.getLow(amount), value->getType()));
  };
  if (isOneProduct)
    return body.CreateTrunc(shiftRight(product, exponent), type);

  Value *high = body.CreateLShr(product, width);
  if (width == 32)
    return body.CreateTrunc(
        shiftRight(
            body.CreateAdd(high, body.CreateZExt(numerator, high->getType())),
            log),
        type);
  high = body.CreateTrunc(high, type);
  if (isHalfRange)
    return shiftRight(body.CreateAdd(high, numerator), log);
  // Halving first keeps the sum from overflowing.
  log = uniforms.getLow(log);
  Value *first =
      slice.CreateBinaryIntrinsic(Intrinsic::umin, log, slice.getInt32(1));
  Value *half = shiftRight(body.CreateSub(numerator, high), first);
  return shiftRight(body.CreateAdd(half, high), slice.CreateSub(log, first));
}

Value *kabi::subtractProduct(Value *numerator, Value *quotient, Value *divisor,
                             IRBuilder<> &body, Uniforms &uniforms) {
  return body.CreateAdd(
      body.CreateMul(quotient, uniforms.slice.CreateNeg(divisor)), numerator);
}

Value *DivisionForm::build(const Instruction &division, Value *numerator,
                           Value *divisor, IRBuilder<> &body,
                           Uniforms &uniforms) const {
  // A sign is 0 or -1.
  auto applySign = [](IRBuilder<> &builder, Value *value, Value *sign) {
    return sign ? builder.CreateSub(builder.CreateXor(value, sign), sign)
                : value;
  };
  Value *numeratorSign =
      hasSignedNumerator ? body.CreateAShr(numerator, width - 1) : nullptr;
  Value *divisorSign = hasSignedDivisor
                           ? uniforms.slice.CreateAShr(divisor, width - 1)
                           : nullptr;
  Value *magnitude = applySign(body, numerator, numeratorSign);
  Value *step = applySign(uniforms.slice, divisor, divisorSign);
  Value *quotient =
      divideUnsigned(magnitude, step, isHalfRange, body, uniforms);
  quotient = applySign(body, quotient,
                       numeratorSign && divisorSign
                           ? body.CreateXor(numeratorSign, divisorSign)
                       : numeratorSign ? numeratorSign
                                       : divisorSign);
  if (is_contained({Instruction::SDiv, Instruction::UDiv},
                   division.getOpcode()))
    return quotient;
  return width == 32
             ? subtractProduct(numerator, quotient, divisor, body, uniforms)
             : body.CreateSub(numerator, body.CreateMul(quotient, divisor));
}

/// Returns a value that is below 2^31 only if the last form of
/// `divideUnsigned`, with these constants, divides by `divisor`. For M = 2^64 +
/// multiplier, it takes M * divisor = 2^(64 + l) + e with 0 <= e <= 2^l. The
/// low half of that product is e, and its upper half follows from the upper
/// half of M.
static Value *checkReciprocal(Value *divisor, Value *multiplier, Value *first,
                              Value *second, IRBuilder<> &slice) {
  Value *one = slice.getInt64(1);
  Value *power = slice.CreateShl(one, slice.CreateAdd(first, second));
  Value *error = slice.CreateMul(multiplier, divisor);
  Value *upper = slice.CreateMul(
      slice.CreateOr(slice.CreateLShr(multiplier, 32), uint64_t(1) << 32),
      divisor);
  Value *halves =
      slice.CreateZExt(slice.CreateICmpULT(one, divisor), one->getType());
  return slice.CreateOr({slice.CreateSub(divisor, one), error,
                         slice.CreateSub(power, error),
                         slice.CreateSub(slice.CreateShl(power, 32), upper),
                         slice.CreateNeg(slice.CreateXor(first, halves))});
}

void kabi::recoverDivisions(ArrayRef<BasicBlock *> blocks, Uniforms &uniforms,
                            SetVector<Value *> &conditions) {
  for (BasicBlock *block : blocks) {
    for (Instruction &quotient : *block) {
      Value *numerator, *high, *first, *second, *multiplier, *divisor;
      if (!quotient.getType()->isIntegerTy(64) ||
          !match(&quotient,
                 m_LShr(m_c_Add(m_LShr(m_Sub(m_Value(numerator), m_Value(high)),
                                       m_Value(first)),
                                m_Deferred(high)),
                        m_Value(second))) ||
          !match(high, m_Trunc(m_LShr(m_c_Mul(m_ZExt(m_Specific(numerator)),
                                              m_ZExt(m_Value(multiplier))),
                                      m_SpecificInt(64)))) ||
          !cast<User>(high)->getOperand(0)->getType()->isIntegerTy(128) ||
          multiplier->getType() != quotient.getType())
        continue;
      // The remainder tells what the divisor should be.
      auto isRemainder = [&](User *user) {
        return match(user,
                     m_Sub(m_Specific(numerator),
                           m_c_Mul(m_Specific(&quotient), m_Value(divisor))));
      };
      if (none_of(numerator->users(), isRemainder) ||
          !uniforms.isVariable(divisor) ||
          !all_of(ArrayRef({multiplier, first, second}),
                  [&](Value *each) { return uniforms.contains(each); }))
        continue;
      conditions.insert(
          checkReciprocal(divisor, multiplier, first, second, uniforms.slice));
      quotient.replaceAllUsesWith(
          IRBuilder<>(&quotient).CreateUDiv(numerator, divisor));
    }
  }
  for (BasicBlock *block : reverse(blocks))
    removeDeadCode(*block);
}
