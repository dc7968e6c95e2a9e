//===- TranslateNarrowFloats.cpp - Formats that LLVM IR does not have -----===//

#include "Translator.h"
#include "kabi/Run/Simulator/Kernel.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace kabi::exec;

/// APFloat rounds wrongly, or not at all, to a format that is only an exponent.
static uint64_t toExponent(const APFloat &value, RoundingMode mode) {
  constexpr int bias = 127, nan = 255;
  if (value.isZero())
    return 0;
  if (!value.isFinite())
    return nan;
  int exponent = ilogb(value);
  double fraction = scalbn(abs(value), -exponent, mode).convertToDouble();
  if (mode == RoundingMode::TowardZero || mode == RoundingMode::TowardNegative)
    return std::clamp(exponent + bias, 0, nan - 1);
  exponent +=
      mode == RoundingMode::TowardPositive ? fraction > 1 : fraction >= 1.5;
  return std::clamp(exponent + bias, 0, nan);
}

/// A NaN keeps its sign, but not its payload.
static uint64_t convertFloat(uint64_t bits, uint64_t from, uint64_t to,
                             uint64_t mode) {
  const fltSemantics &source =
      APFloat::EnumToSemantics(static_cast<APFloat::Semantics>(from));
  const fltSemantics &target =
      APFloat::EnumToSemantics(static_cast<APFloat::Semantics>(to));
  auto rounding = static_cast<RoundingMode>(mode);
  APInt pattern(APFloat::getSizeInBits(source), bits);
  APFloat value(source, pattern);
  bool isNegative =
      APFloat::semanticsHasSignedRepr(source) && pattern.isNegative();
  bool inexact;
  value = value.isNaN() ? APFloat::getQNaN(APFloat::IEEEdouble(), isNegative)
                        : APFloat(value.convertToDouble());
  if (!APFloat::semanticsHasZero(target))
    return toExponent(value, rounding);
  if (!value.isFinite() && !APFloat::semanticsHasNaN(target))
    value = APFloat::getLargest(target, isNegative);
  else if (value.isNaN())
    value = APFloat::getQNaN(target, isNegative);
  else
    value.convert(target, rounding, &inexact);
  return value.bitcastToAPInt().getZExtValue();
}

Translator::CallResult
Translator::translateNarrowFloatCall(const CallInst &call) {
  if (call.getCalledFunction()->getName() == convertFloatName &&
      call.arg_size() == 4 && call.getType()->isIntegerTy(64))
    return Leaves{callHook(convertFloat,
                           {operand(0), operand(1), operand(2), operand(3)})};

  Intrinsic::ID id = call.getIntrinsicID();
  bool isBf8 = is_contained({Intrinsic::amdgcn_cvt_f32_bf8,
                             Intrinsic::amdgcn_cvt_pk_f32_bf8,
                             Intrinsic::amdgcn_cvt_pk_bf8_f32},
                            id);
  if (!isBf8 && !is_contained({Intrinsic::amdgcn_cvt_f32_fp8,
                               Intrinsic::amdgcn_cvt_pk_f32_fp8,
                               Intrinsic::amdgcn_cvt_pk_fp8_f32},
                              id))
    return std::nullopt;
  AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(
      signature.kernel->getFnAttribute("target-cpu").getValueAsString());
  if (isa.Major == 0)
    refuse("an 8-bit float without a known chip");
  // The same instructions use other formats from gfx950 on.
  APFloat::Semantics narrow =
      isa.Major == 9 && isa.Minor == 4
          ? (isBf8 ? APFloat::S_Float8E5M2FNUZ : APFloat::S_Float8E4M3FNUZ)
          : (isBf8 ? APFloat::S_Float8E5M2 : APFloat::S_Float8E4M3FN);
  auto convert = [&](Value *bits, APFloat::Semantics from,
                     APFloat::Semantics to) {
    auto mode = static_cast<uint64_t>(RoundingMode::NearestTiesToEven);
    return builder.CreateTrunc(
        callHook(convertFloat, {bits, builder.getInt64(from),
                                builder.getInt64(to), builder.getInt64(mode)}),
        builder.getIntNTy(to == narrow ? 8 : 32));
  };

  // The last operand chooses a byte, or a pair of them.
  uint64_t choice = cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1))
                        ->getZExtValue();
  if (call.getType()->isIntegerTy()) {
    Leaves bytes = regroup(operand(2), 8, 4);
    for (unsigned i = 0; i < 2; ++i)
      bytes[2 * choice + i] =
          convert(operand(i), APFloat::S_IEEEsingle, narrow);
    return regroup(bytes, 32, 1);
  }
  Leaves bytes = regroup(operand(0), 8, 4), results;
  uint64_t count = countLeaves(call.getType());
  for (unsigned i = 0; i < count; ++i)
    results.push_back(convert(bytes[(count * choice + i) % 4], narrow,
                              APFloat::S_IEEEsingle));
  return results;
}
