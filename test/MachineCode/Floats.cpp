//===- Floats.cpp - What each floating-point instruction computes ---------===//
//
// A NaN stands for an undefined value here. Denormals and real NaNs become one,
// so that no result depends on the denormal mode or on the choice of a NaN.
//
//===----------------------------------------------------------------------===//

#include "Operations.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;

static double real(const Bits &a) {
  if (!a.isConstant())
    return NAN;
  APFloat number(getFloatFormat(a.getBitWidth()), a.getConstant());
  return number.isDenormal() ? NAN : number.convertToDouble();
}

static double integer(const Bits &a, bool isSigned) {
  return a.isConstant() ? a.getConstant().roundToDouble(isSigned) : NAN;
}

Bits machine_code::encodeFloat(double value, unsigned width) {
  APFloat number(value);
  bool losesInfo;
  number.convert(getFloatFormat(width), APFloat::rmNearestTiesToEven,
                 &losesInfo);
  return number.isNaN() || number.isDenormal()
             ? Bits(width)
             : Bits::makeConstant(number.bitcastToAPInt());
}

/// Rounds to the format of the first source.
static Bits like(Sources s, double value) {
  return encodeFloat(value, s[0].getBitWidth());
}

/// Truncates and saturates.
static Bits toInteger(double value, bool isSigned) {
  if (std::isnan(value))
    return Bits(32);
  APSInt result(32, !isSigned);
  bool isExact;
  APFloat(value).convertToInteger(result, APFloat::rmTowardZero, &isExact);
  return Bits::makeConstant(result);
}

static Bits fuse(const Bits &a, const Bits &b, const Bits &c) {
  // By way of a double, a float would be rounded twice.
  return like(a, a.getBitWidth() == 32 ? std::fmaf(real(a), real(b), real(c))
                                       : std::fma(real(a), real(b), real(c)));
}

static Bits multiplyThenAdd(const Bits &a, const Bits &b, const Bits &c) {
  return like(a, real(like(a, real(a) * real(b))) + real(c));
}

static Bits pick(Sources s, bool wantsGreatest) {
  double best = real(s[0]);
  for (const Bits &source : s)
    if (double x = real(source);
        std::isnan(x) || (wantsGreatest ? x > best : x < best))
      best = x;
  return like(s, best);
}

/// LLVM turns some comparisons of a float's bits into a test of its class.
static Bits isInClasses(const Bits &a, const Bits &classes) {
  if (!a.isConstant())
    return Bits(1);
  APFloat number(getFloatFormat(a.getBitWidth()), a.getConstant());
  return classes.extractBits(1, Log2_32(number.classify()));
}

static double getExponent(double value) {
  return std::isinf(value) || value == 0 ? 0 : std::logb(value) + 1;
}

// clang-format off
/// What LLVM divides integers with. The hardware's reciprocal may be one unit
/// in the last place away from this one, which those sequences allow for.
static const Row exactRows[] = {
  KABI_ROW("v_cvt_f32_u32 s_cvt_f32_u32", "w=w", encodeFloat(integer(s[0], false), 32)),
  KABI_ROW("v_cvt_f32_i32 s_cvt_f32_i32", "w=w", encodeFloat(integer(s[0], true), 32)),
  KABI_ROW("v_cvt_f32_ubyte0", "w=w", encodeFloat(integer(s[0].extractBits(8, 0), false), 32)),
  KABI_ROW("v_cvt_f32_ubyte1", "w=w", encodeFloat(integer(s[0].extractBits(8, 8), false), 32)),
  KABI_ROW("v_cvt_f32_ubyte2", "w=w", encodeFloat(integer(s[0].extractBits(8, 16), false), 32)),
  KABI_ROW("v_cvt_f32_ubyte3", "w=w", encodeFloat(integer(s[0].extractBits(8, 24), false), 32)),
  KABI_ROW("v_cvt_u32_f32 s_cvt_u32_f32 v_cvt_u32_f64", "w=*", toInteger(real(s[0]), false)),
  KABI_ROW("v_cvt_i32_f32 s_cvt_i32_f32 v_cvt_i32_f64", "w=*", toInteger(real(s[0]), true)),
  KABI_ROW("v_rcp_f32 v_rcp_iflag_f32 v_s_rcp_f32", "w=w", like(s, 1 / real(s[0]))),
  KABI_ROW("v_ldexp_f32 v_ldexp_f64", "*=*w", like(s, real(s[0]) * std::exp2(integer(s[1], true)))),
  KABI_ROW("v_trunc_f32 s_trunc_f32", "w=w", like(s, std::trunc(real(s[0])))),
  KABI_ROW("v_mul_f16 v_mul_f32 s_mul_f32 v_mul_f64", "*=**", like(s, real(s[0]) * real(s[1]))),
  KABI_ROW("v_fma_f16 v_fma_f32 v_fmamk_f32 v_fmaak_f32 s_fmamk_f32 s_fmaak_f32 v_fma_f64", "*=***", fuse(s[0], s[1], s[2])),
  KABI_ROW("v_fmac_f32 s_fmac_f32 v_fmac_f64", "*=**t", fuse(s[0], s[1], s[2])),
  KABI_ROW("v_mad_f32 v_madmk_f32 v_madak_f32", "w=www", multiplyThenAdd(s[0], s[1], s[2])),
  KABI_ROW("v_mac_f32", "w=wwt", multiplyThenAdd(s[0], s[1], s[2])),
  KABI_ROW("v_cmp_class_f16 v_cmp_class_f32 v_cmp_class_f64", "c=*w", isInClasses(s[0], s[1])),
};

/// What the branches and addresses of real kernels depend on.
static const Row estimatedRows[] = {
  KABI_ROW("v_add_f16 v_add_f32 v_add_f64", "*=**", like(s, real(s[0]) + real(s[1]))),
  KABI_ROW("v_sub_f16 v_sub_f32", "*=**", like(s, real(s[0]) - real(s[1]))),
  KABI_ROW("v_subrev_f32", "w=ww", like(s, real(s[1]) - real(s[0]))),
  KABI_ROW("v_min_f16 v_min_f32 v_min_f64", "*=**", pick(s, false)),
  KABI_ROW("v_max_f16 v_max_f32 v_max_f64", "*=**", pick(s, true)),
  KABI_ROW("v_min3_f32", "w=www", pick(s, false)),
  KABI_ROW("v_max3_f32", "w=www", pick(s, true)),
  // The last step of a division is given the whole problem.
  KABI_ROW("v_div_fixup_f16 v_div_fixup_f32 v_div_fixup_f64", "*=***", like(s, real(s[2]) / real(s[1]))),
  KABI_ROW("v_floor_f32", "w=w", like(s, std::floor(real(s[0])))),
  KABI_ROW("v_ceil_f32", "w=w", like(s, std::ceil(real(s[0])))),
  KABI_ROW("v_rndne_f32", "w=w", like(s, std::rint(real(s[0])))),
  KABI_ROW("v_sqrt_f32", "w=w", like(s, std::sqrt(real(s[0])))),
  KABI_ROW("v_rsq_f32", "w=w", like(s, 1 / std::sqrt(real(s[0])))),
  KABI_ROW("v_exp_f32", "w=w", like(s, std::exp2(real(s[0])))),
  KABI_ROW("v_log_f32", "w=w", like(s, std::log2(real(s[0])))),
  KABI_ROW("v_frexp_mant_f32", "w=w", like(s, real(s[0]) / std::exp2(getExponent(real(s[0]))))),
  KABI_ROW("v_frexp_exp_i32_f32 v_frexp_exp_i32_f64", "w=*", toInteger(getExponent(real(s[0])), true)),
  KABI_ROW("v_cvt_f16_f32", "h=w", encodeFloat(real(s[0]), 16)),
  KABI_ROW("v_cvt_f32_f16 v_cvt_f32_f64", "w=*", encodeFloat(real(s[0]), 32)),
  KABI_ROW("v_cvt_f64_u32", "d=w", encodeFloat(integer(s[0], false), 64)),
  KABI_ROW("v_cvt_f64_i32", "d=w", encodeFloat(integer(s[0], true), 64)),
  KABI_ROW("v_cvt_f64_f32", "d=w", encodeFloat(real(s[0]), 64)),
};
// clang-format on

void machine_code::addExactFloats(OperationTable &table) {
  addRows(table, exactRows);
  // Each is the outcomes for which it holds, of less, equal and greater.
  static constexpr std::pair<const char *, unsigned> relations[] = {
      {"u", 0},  {"lt", 1}, {"eq", 2}, {"le", 3},
      {"gt", 4}, {"lg", 5}, {"ge", 6}, {"o", 7}};
  static constexpr std::pair<const char *, const char *> families[] = {
      {"s_cmp_", "S=**"}, {"v_cmp_", "c=**"}};
  for (auto [prefix, shape] : families)
    for (auto [relation, outcomes] : relations)
      for (StringRef negation : {"", "n"})
        for (StringRef type : {"_f16", "_f32", "_f64"})
          table[(prefix + negation + relation + type).str()] = {
              resolveShape(shape, type), [=, outcomes = outcomes](Sources s) {
                double a = real(s[0]), b = real(s[1]);
                if (std::isunordered(a, b))
                  return Bits(1);
                bool holds = outcomes >> ((a >= b) + (a > b)) & 1;
                return constant(1, holds == negation.empty());
              }};
}

void machine_code::addEstimatedFloats(OperationTable &table) {
  addRows(table, estimatedRows);
}
