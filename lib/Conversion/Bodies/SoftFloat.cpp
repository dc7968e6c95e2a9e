//===- SoftFloat.cpp - Converting floats by their bits --------------------===//

#include "SoftFloat.h"

using namespace mlir;
using namespace kabi;
using arith::RoundingMode;
using Predicate = Emitter::Predicate;

namespace {
/// The encoding of a floating-point type.
struct Format {
  explicit Format(Type type) {
    const llvm::fltSemantics &semantics =
        cast<FloatType>(getElementTypeOrSelf(type)).getFloatSemantics();
    auto bits = [](const APFloat &value) -> int64_t {
      return value.bitcastToAPInt().getSExtValue();
    };
    width = APFloat::semanticsSizeInBits(semantics);
    mantissaBits = APFloat::semanticsPrecision(semantics) - 1;
    minExponent = APFloat::semanticsMinExponent(semantics);
    hasZero = APFloat::semanticsHasZero(semantics);
    largest = APFloat::getLargest(semantics).bitcastToAPInt().getZExtValue();
    if (APFloat::semanticsHasSignedRepr(semantics))
      sign = APInt::getSignMask(width).getSExtValue();
    if (APFloat::semanticsHasNaN(semantics))
      nan = bits(APFloat::getQNaN(semantics));
    if (APFloat::semanticsHasInf(semantics))
      infinity = bits(APFloat::getInf(semantics));
  }

  unsigned width;
  int64_t mantissaBits, minExponent;
  bool hasZero;
  /// Bit patterns, sign-extended. Some formats spend negative zero on NaN.
  int64_t largest, sign = 0;
  std::optional<int64_t> nan, infinity;
};

/// The number `significand * 2^(binade + minExponent - mantissaBits)`.
struct Unpacked {
  Value binade, significand;
};
} // namespace

static Unpacked unpack(Emitter &emit, Value magnitude, const Format &format) {
  Value field = emit.apply<arith::ShRUIOp>(magnitude, format.mantissaBits);
  Value binade =
      emit.apply<arith::SubIOp>(emit.apply<arith::MaxUIOp>(field, 1), 1);
  return {binade, emit.make<arith::SubIOp>(
                      magnitude,
                      emit.apply<arith::ShLIOp>(binade, format.mantissaBits))};
}

Value kabi::widenInSoftware(Emitter &emit, Value value) {
  Type f32 = emit.getF32Type(), i32 = emit.getI32Type();
  Type type = withElement(value.getType(), f32);
  Format from(value.getType()), to(f32);
  Value bits = emit.castBits(value, emit.getIntegerType(from.width));
  Value magnitude =
      emit.castInteger(emit.apply<arith::AndIOp>(bits, ~from.sign), i32);
  auto powerOfTwo = [&](Value exponent, int64_t offset) {
    Value field =
        emit.apply<arith::AddIOp>(exponent, offset + 1 - to.minExponent);
    return emit.apply<arith::ShLIOp>(field, to.mantissaBits);
  };

  Value result;
  if (from.hasZero) {
    auto [binade, significand] = unpack(emit, magnitude, from);
    Value unit = powerOfTwo(binade, from.minExponent - from.mantissaBits);
    result =
        emit.make<arith::MulFOp>(emit.make<arith::UIToFPOp>(type, significand),
                                 emit.castBits(unit, f32));
  } else {
    // A bare exponent, whose least value is the first subnormal power of two.
    result = emit.castBits(
        emit.apply<arith::MaxUIOp>(powerOfTwo(magnitude, from.minExponent),
                                   1 << (to.mantissaBits - 1)),
        f32);
  }
  auto replaceIf = [&](Value condition, double special) {
    result = emit.select(condition, emit.real(type, special), result);
  };
  if (from.nan)
    replaceIf(from.nan == from.sign
                  ? emit.compare(Predicate::eq, bits, from.sign)
                  : emit.compare(Predicate::ugt, magnitude, from.largest),
              NAN);
  if (from.infinity)
    replaceIf(emit.compare(Predicate::eq, magnitude, *from.infinity), INFINITY);
  if (!from.sign)
    return result;
  return emit.select(emit.compare(Predicate::slt, bits, 0),
                     emit.make<arith::NegFOp>(result), result);
}

/// Whether `mode` rounds away from zero whatever it drops, or null if that
/// depends on what it drops.
static Value roundsOutward(Emitter &emit, RoundingMode mode, Value bits) {
  if (mode == RoundingMode::toward_zero)
    return emit.integer(withElement(bits.getType(), emit.getI1Type()), 0);
  if (mode == RoundingMode::upward)
    return emit.compare(Predicate::sge, bits, 0);
  if (mode == RoundingMode::downward)
    return emit.compare(Predicate::slt, bits, 0);
  return {};
}

/// Drops the low `count` bits of `significand`, at least one.
static Value roundOff(Emitter &emit, Value significand, Value count,
                      RoundingMode mode, Value outward) {
  Type type = significand.getType();
  Value unit = emit.make<arith::ShLIOp>(emit.integer(type, 1), count);
  Value bias = outward
                   ? emit.select(outward, emit.apply<arith::SubIOp>(unit, 1),
                                 emit.integer(type, 0))
                   : emit.apply<arith::ShRUIOp>(unit, 1);
  if (mode == RoundingMode::to_nearest_even) {
    Value kept = emit.make<arith::ShRUIOp>(significand, count);
    bias = emit.make<arith::AddIOp>(emit.apply<arith::SubIOp>(bias, 1),
                                    emit.apply<arith::AndIOp>(kept, 1));
  }
  return emit.make<arith::ShRUIOp>(emit.make<arith::AddIOp>(significand, bias),
                                   count);
}

Value kabi::roundInSoftware(Emitter &emit, Value value, Type element,
                            RoundingMode mode) {
  Format to(element);
  // The source must have no subnormal where the result has a normal number.
  if (!getElementTypeOrSelf(value).isF64())
    value = emit.castFloat(value, emit.getF32Type());
  if (to.minExponent < Format(value.getType()).minExponent)
    value = emit.castFloat(value, emit.getF64Type());
  Format from(value.getType());
  Value bits = emit.castBits(value, emit.getIntegerType(from.width));
  Value magnitude = emit.apply<arith::AndIOp>(bits, ~from.sign);
  Value outward = roundsOutward(emit, mode, bits);

  auto [binade, significand] = unpack(emit, magnitude, from);
  binade = emit.apply<arith::AddIOp>(binade, from.minExponent - to.minExponent);
  Value dropped = emit.make<arith::SubIOp>(
      emit.integer(bits.getType(), from.mantissaBits - to.mantissaBits),
      emit.apply<arith::MinSIOp>(binade, 0));
  dropped = emit.apply<arith::MinSIOp>(dropped, from.mantissaBits + 2);
  // A significand that rounds up to the next binade carries into the exponent.
  Value code = emit.make<arith::AddIOp>(
      emit.apply<arith::ShLIOp>(emit.apply<arith::MaxSIOp>(binade, 0),
                                to.mantissaBits),
      roundOff(emit, significand, dropped, mode, outward));
  if (!to.hasZero)
    code = emit.apply<arith::SubIOp>(emit.apply<arith::MaxUIOp>(code, 1), 1);
  if (outward) {
    Value isFinite = emit.compare(Predicate::ule, magnitude, from.largest);
    Value limited = emit.apply<arith::MinUIOp>(code, to.largest);
    code = emit.select(outward, code, emit.select(isFinite, limited, code));
  }

  Value result = emit.castInteger(code, emit.getIntegerType(to.width));
  auto replaceIf = [&](Value condition, int64_t special) {
    result =
        emit.select(condition, emit.integer(result.getType(), special), result);
  };
  replaceIf(emit.compare(Predicate::ugt, code, to.largest),
            to.infinity.value_or(to.nan.value_or(to.largest)));
  if (to.nan)
    replaceIf(emit.compare(Predicate::ugt, magnitude, *from.infinity), *to.nan);
  Value isNegative = emit.compare(Predicate::slt, bits, 0);
  if (to.nan == to.sign)
    isNegative = emit.make<arith::AndIOp>(
        isNegative, emit.compare(Predicate::ne, result, 0));
  result = emit.select(isNegative, emit.apply<arith::OrIOp>(result, to.sign),
                       result);
  return emit.castBits(result, element);
}
