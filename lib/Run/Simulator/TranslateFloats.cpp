//===- TranslateFloats.cpp - Translate floating-point math ----------------===//
//
// Half and bfloat arithmetic and all library functions are computed in double
// precision and then rounded. Values that are only moved keep their exact bits.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>

using namespace llvm;
using namespace kabi::exec;

static const fltSemantics &getSemantics(uint64_t kind) {
  return APFloat::EnumToSemantics(static_cast<APFloat::Semantics>(kind));
}

static APFloat decode(uint64_t kind, uint64_t bits) {
  const fltSemantics &semantics = getSemantics(kind);
  return {semantics, APInt(APFloat::getSizeInBits(semantics), bits)};
}

static double widen(uint64_t kind, uint64_t bits) {
  return decode(kind, bits).convertToDouble();
}

static uint64_t narrow(uint64_t kind, double value) {
  APFloat result(value);
  bool inexact;
  result.convert(getSemantics(kind), APFloat::rmNearestTiesToEven, &inexact);
  return result.bitcastToAPInt().getZExtValue();
}

static uint64_t isInClass(uint64_t kind, uint64_t bits, uint64_t classes) {
  return (decode(kind, bits).classify() & classes) != 0;
}

static Value *getKind(IRBuilder<> &builder, Type *type) {
  return builder.getInt64(APFloat::SemanticsToEnum(type->getFltSemantics()));
}

static int getExponent(double x) {
  int exponent = 0;
  if (std::isfinite(x))
    std::frexp(x, &exponent);
  return exponent;
}

/// The 53-bit segment of 2/pi with which the device library reduces an angle.
static double getTwoOverPiSegment(double angle, double segment) {
  static const APInt twoOverPi(
      1216,
      "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561"
      "b7246e3a424dd2e006492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484"
      "e99c7026b45f7e413991d639835339f49c845f8bbdf9283b1ff897ffde05980f"
      "ef2f118b5a0a6d1f6d367ecf27cb09b74f463f669e5fea2d7527bac7ebe5f17b"
      "3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b6bab",
      16);
  int exponent = static_cast<int>(bit_cast<uint64_t>(angle) >> 52 & 0x7ff);
  int shift =
      53 * (static_cast<int>(segment) & 31) + std::max(0, exponent - 1077);
  uint64_t bits =
      twoOverPi.shl(std::min(shift, 1216)).getHiBits(53).getZExtValue();
  return std::ldexp(bits, (exponent >= 1968 ? 128 : 0) - 53 - shift);
}

namespace {
struct MathFunction {
  /// Separated by spaces; without `llvm.` or `__ocml_`, and without the type.
  StringLiteral names;
  unsigned arity;
  double (*compute)(double, double, double);
};
} // namespace

#define MATH(names, arity, result)                                             \
  MathFunction {                                                               \
    names, arity,                                                              \
        [](double x, double y, double z) -> double { return result; }          \
  }
#define LIBM1(name) MATH(#name, 1, std::name(x))
#define LIBM2(name) MATH(#name, 2, std::name(x, y))

static constexpr MathFunction mathFunctions[] = {
    // clang-format off
    LIBM1(acos), LIBM1(acosh), LIBM1(asin), LIBM1(asinh),
    LIBM1(atan), LIBM1(atanh), LIBM1(cbrt), LIBM1(ceil),
    LIBM1(cos), LIBM1(cosh), LIBM1(erf), LIBM1(erfc),
    LIBM1(exp), LIBM1(expm1), LIBM1(floor), LIBM1(log),
    LIBM1(log10), LIBM1(log1p), LIBM1(round), LIBM1(sin),
    LIBM1(sinh), LIBM1(tan), LIBM1(tanh), LIBM1(tgamma),
    LIBM1(trunc), LIBM1(isnan), LIBM1(isinf), LIBM1(isfinite),
    LIBM1(signbit), LIBM2(atan2), LIBM2(fdim), LIBM2(fmod),
    LIBM2(hypot), LIBM2(remainder),
    // clang-format on
    MATH("canonicalize", 1, x),
    MATH("sqrt amdgcn.sqrt", 1, std::sqrt(x)),
    MATH("rsqrt amdgcn.rsq", 1, 1 / std::sqrt(x)),
    MATH("amdgcn.rcp", 1, 1 / x),
    MATH("exp2 amdgcn.exp2", 1, std::exp2(x)),
    MATH("exp10", 1, std::pow(10, x)),
    MATH("log2 amdgcn.log", 1, std::log2(x)),
    MATH("amdgcn.sin", 1, std::sin(2 * numbers::pi * x)),
    MATH("amdgcn.cos", 1, std::cos(2 * numbers::pi * x)),
    MATH("amdgcn.fract", 1, x - std::floor(x)),
    MATH("amdgcn.frexp.exp", 1, getExponent(x)),
    MATH("amdgcn.frexp.mant", 1, std::ldexp(x, -getExponent(x))),
    MATH("rint nearbyint roundeven lrint llrint", 1, std::nearbyint(x)),
    MATH("lround llround", 1, std::round(x)),
    MATH("amdgcn.trig.preop", 2, getTwoOverPiSegment(x, y)),
    MATH("pow powi pown powr", 2, std::pow(x, y)),
    MATH("ldexp scalbn", 2,
         std::ldexp(x, std::fmax(-9999, std::fmin(y, 9999)))),
    MATH("fmin minnum minimumnum", 2,
         minimumnum(APFloat(x), APFloat(y)).convertToDouble()),
    MATH("fmax maxnum maximumnum", 2,
         maximumnum(APFloat(x), APFloat(y)).convertToDouble()),
    MATH("minimum fminimum", 2,
         minimum(APFloat(x), APFloat(y)).convertToDouble()),
    MATH("maximum fmaximum", 2,
         maximum(APFloat(x), APFloat(y)).convertToDouble()),
    MATH("fma fmuladd mad", 3, std::fma(x, y, z)),
    MATH("fmaf", 3, std::fmaf(x, y, z)),
    MATH("amdgcn.fmed3", 3,
         std::fmax(std::fmin(x, y), std::fmin(std::fmax(x, y), z))),
};

static const MathFunction *findMath(StringRef name) {
  static const StringMap<const MathFunction *> byName = [] {
    StringMap<const MathFunction *> map;
    for (const MathFunction &function : mathFunctions)
      for (StringRef alias : split(function.names, ' '))
        map[alias] = &function;
    return map;
  }();
  return byName.lookup(name);
}

Value *Translator::toFloat(Type *type, Value *bits) {
  if (type->isFloatTy())
    return builder.CreateBitCast(bits, builder.getFloatTy());
  if (type->isDoubleTy())
    return builder.CreateBitCast(bits, builder.getDoubleTy());
  if (!type->is16bitFPTy())
    refuse("arithmetic on '" + to_string(*type) + "'");
  return callHook(widen, {getKind(builder, type), bits});
}

Value *Translator::fromFloat(Type *type, Value *value) {
  Type *bits = builder.getIntNTy(getScalarWidth(type));
  value = builder.CreateFPCast(
      value, type->isFloatTy() ? builder.getFloatTy() : builder.getDoubleTy());
  if (type->isFloatTy() || type->isDoubleTy())
    return builder.CreateBitCast(value, bits);
  if (!type->is16bitFPTy())
    refuse("arithmetic on '" + to_string(*type) + "'");
  return builder.CreateZExtOrTrunc(
      callHook(narrow, {getKind(builder, type), value}), bits);
}

/// Saturates, as the hardware does where LLVM leaves the result open.
Value *Translator::toInteger(Value *value, unsigned width, bool isSigned) {
  if (width > 128)
    refuse("a conversion to more than 128 bits");
  return builder.CreateIntrinsic(
      builder.getIntNTy(width),
      isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {value});
}

/// Takes and returns the bits of `type`, or else doubles if it is null.
Value *Translator::callMath(StringRef name, Type *type, LeafRange operands) {
  Leaves arguments(3, ConstantFP::get(builder.getDoubleTy(), 0));
  for (auto [argument, operand] : zip(arguments, operands))
    argument = builder.CreateFPExt(type ? toFloat(type, operand) : operand,
                                   builder.getDoubleTy());
  Value *result = callHook(findMath(name)->compute, arguments);
  return type ? fromFloat(type, result) : result;
}

/// The name in `mathFunctions` that `callee` would have.
static StringRef getMathName(const Function &callee) {
  if (Intrinsic::ID id = callee.getIntrinsicID())
    return Intrinsic::getBaseName(id).drop_front(strlen("llvm."));
  StringRef name = callee.getName();
  if (!name.consume_front("__ocml_"))
    return {};
  name.consume_front("native_");
  auto [base, suffix] = name.rsplit('_');
  return is_contained({"f16", "2f16", "f32", "f64"}, suffix) ? base : "";
}

Translator::CallResult Translator::translateMathCall(const CallInst &call) {
  StringRef name = getMathName(*call.getCalledFunction());
  if (name.empty() || call.arg_empty())
    return std::nullopt;
  auto operandType = [&](unsigned index) {
    return call.getArgOperand(index)->getType()->getScalarType();
  };
  Type *type = operandType(0), *resultType = call.getType()->getScalarType();
  if (!type->isFloatingPointTy())
    return std::nullopt;
  auto compute = [&](StringRef function, Type *to) {
    return mapElements(call, [&](LeafRange in) {
      Leaves reals;
      for (auto [index, bits] : enumerate(in))
        reals.push_back(operandType(index)->isIntegerTy()
                            ? builder.CreateSIToFP(bits, builder.getDoubleTy())
                            : toFloat(operandType(index), bits));
      Value *result = callMath(function, nullptr, reals);
      return to->isIntegerTy() ? toInteger(result, getScalarWidth(to), true)
                               : fromFloat(to, result);
    });
  };

  switch (Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return mapElements(call, [&](LeafRange in) {
      return toInteger(toFloat(type, in[0]), getScalarWidth(resultType),
                       id == Intrinsic::fptosi_sat);
    });
  case Intrinsic::is_fpclass:
  case Intrinsic::amdgcn_class:
    if (getScalarWidth(type) > 64)
      return std::nullopt;
    return mapElements(call, [&](LeafRange in) {
      return builder.CreateIsNotNull(
          callHook(isInClass, {getKind(builder, type), in[0], in[1]}));
    });
  case Intrinsic::frexp: {
    Leaves parts = compute("amdgcn.frexp.mant", type);
    append_range(parts, compute("amdgcn.frexp.exp",
                                resultType->subtypes()[1]->getScalarType()));
    return parts;
  }
  }

  // Nothing has verified the signature of a library function.
  auto isNumeric = [&](const Value *value) {
    Type *other = value->getType();
    uint64_t count = countLeaves(call.getType());
    return (other->isFPOrFPVectorTy() || other->isIntOrIntVectorTy()) &&
           (countLeaves(other) == count ||
            (countLeaves(other) == 1 && value != call.getArgOperand(0)));
  };
  if (!isNumeric(&call) || !all_of(call.args(), isNumeric))
    return std::nullopt;

  APInt sign = APInt::getSignMask(getScalarWidth(type));
  if (name == "fabs" && resultType == type)
    return mapElements(
        call, [&](LeafRange in) { return builder.CreateAnd(in[0], ~sign); });
  if (name == "copysign" && call.arg_size() == 2 && resultType == type &&
      operandType(1) == type)
    return mapElements(call, [&](LeafRange in) {
      return builder.CreateOr(builder.CreateAnd(in[0], ~sign),
                              builder.CreateAnd(in[1], sign));
    });

  const MathFunction *function = findMath(name);
  if (!function || function->arity != call.arg_size())
    return std::nullopt;
  // A fused result must be rounded only once.
  bool fusedFloat = function == findMath("fma") && type->isFloatTy();
  return compute(fusedFloat ? "fmaf" : name, resultType);
}
