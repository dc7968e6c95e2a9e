//===- Operations.cpp - What each ALU instruction computes ----------------===//

#include "Operations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;
using Sources = ArrayRef<Bits>;

static Bits operator~(Bits a) {
  std::swap(a.Zero, a.One);
  return a;
}

static Bits operator+(const Bits &a, const Bits &b) { return Bits::add(a, b); }
static Bits operator-(const Bits &a, const Bits &b) { return Bits::sub(a, b); }
static Bits operator*(const Bits &a, const Bits &b) { return Bits::mul(a, b); }

/// The hardware reads only as many bits of a shift as the width needs.
static Bits getShift(const Bits &a, const Bits &amount) {
  return amount.trunc(Log2_32(a.getBitWidth())).zext(a.getBitWidth());
}

static Bits shl(const Bits &a, const Bits &n) {
  return Bits::shl(a, getShift(a, n));
}

static Bits lshr(const Bits &a, const Bits &n) {
  return Bits::lshr(a, getShift(a, n));
}

static Bits ashr(const Bits &a, const Bits &n) {
  return Bits::ashr(a, getShift(a, n));
}

static Bits choose(const Bits &condition, const Bits &yes, const Bits &no) {
  if (!condition.isConstant())
    return yes.intersectWith(no);
  return condition.isZero() ? no : yes;
}

static Bits extractField(const Bits &a, const Bits &offset, const Bits &count,
                         bool isSigned) {
  unsigned width = a.getBitWidth();
  if (!count.isConstant())
    return Bits(width);
  unsigned size = count.getConstant().getLimitedValue(width);
  if (!size)
    return constant(width, 0);
  return isSigned ? ashr(a, offset).trunc(size).sext(width)
                  : lshr(a, offset).trunc(size).zext(width);
}

static Bits permuteBytes(Sources s) {
  Bits bytes = s[0].concat(s[1]), result(32);
  for (unsigned at = 0; at < 32; at += 8) {
    Bits selector = s[2].extractBits(8, at);
    if (!selector.isConstant())
      continue;
    unsigned i = selector.getConstant().getZExtValue();
    result.insertBits(i < 8    ? bytes.extractBits(8, 8 * i)
                      : i < 12 ? bytes.extractBits(1, 16 * (i - 8) + 15).sext(8)
                               : constant(8, i == 12 ? 0 : 0xff),
                      at);
  }
  return result;
}

/// Splits on each input in turn, so that one that does not matter may be junk.
static Bits lookUpBits(Sources inputs, uint64_t table) {
  auto recurse = [&](uint64_t half) {
    return inputs.size() == 1
               ? constant(inputs[0].getBitWidth(), half & 1 ? ~0ull : 0)
               : lookUpBits(inputs.drop_front(), half);
  };
  Bits no = recurse(table);
  Bits yes = recurse(table >> (1 << (inputs.size() - 1)));
  return (inputs[0] & yes) | (~inputs[0] & no) | (yes & no);
}

static Bits toBit(std::optional<bool> value) {
  return value ? constant(1, *value) : Bits(1);
}

/// LLVM turns some comparisons of a float's bits into a test of its class.
static Bits isInClasses(const Bits &a, const Bits &classes) {
  if (!a.isConstant())
    return Bits(1);
  APFloat number(getFloatFormat(a.getBitWidth()), a.getConstant());
  return classes.extractBits(1, Log2_32(number.classify()));
}

/// Computes only what no denormal mode or choice of NaN could change.
static Bits multiplyFloats(const Bits &a, const Bits &b) {
  if (!a.isConstant() || !b.isConstant())
    return Bits(32);
  APFloat x(APFloat::IEEEsingle(), a.getConstant());
  APFloat y(APFloat::IEEEsingle(), b.getConstant());
  APFloat product = x * y;
  if (x.isDenormal() || y.isDenormal() || product.isDenormal() ||
      product.isNaN())
    return Bits(32);
  return Bits::makeConstant(product.bitcastToAPInt());
}

static Bits u24(const Bits &a) { return a.trunc(24).zext(64); }
static Bits i24(const Bits &a) { return a.trunc(24).sext(64); }
static Bits low(const Bits &a) { return a.trunc(16); }
static Bits high(const Bits &a) { return a.extractBits(16, 16); }
static Bits upper(const Bits &a) { return a.extractBits(32, 32); }
/// Makes room for a carry.
static Bits wide(const Bits &a) { return a.zext(33); }

namespace {
struct Row {
  const char *mnemonics;
  /// A `*` is 'h', 'w' or 'd', as the mnemonic ends in 16, 32 or 64.
  const char *shape;
  Bits (*compute)(Sources);
};
} // namespace

#define OP(mnemonics, shape, value)                                            \
  {mnemonics, shape, [](Sources s) -> Bits { return value; }}

// clang-format off
static const Row rows[] = {
  OP("s_mov_b32 s_mov_b64 v_mov_b16 v_mov_b32 v_mov_b64 v_accvgpr_read_b32 "
     "v_accvgpr_write_b32 v_accvgpr_mov_b32 v_readfirstlane_b32", "*=*", s[0]),
  OP("s_movk_i32 s_sext_i32_i16", "w=h", s[0].sext(32)),
  OP("s_sext_i32_i8", "w=w", s[0].trunc(8).sext(32)),
  OP("v_cvt_u32_u16", "w=h", s[0].zext(32)),
  OP("v_cvt_i32_i16", "w=h", s[0].sext(32)),
  // No lane comes before the one that runs.
  OP("v_mbcnt_lo_u32_b32 v_mbcnt_hi_u32_b32", "w=ww", s[1]),
  OP("s_cselect_b32 s_cselect_b64", "*=**S", choose(s[2], s[0], s[1])),
  OP("v_cndmask_b16 v_cndmask_b32", "*=**c", choose(s[2], s[1], s[0])),

  OP("s_not_b32 s_not_b64", "*N=*", ~s[0]),
  OP("v_not_b16 v_not_b32", "*=*", ~s[0]),
  OP("s_and_b32 s_and_b64", "*N=**", s[0] & s[1]),
  OP("v_and_b16 v_and_b32", "*=**", s[0] & s[1]),
  OP("s_or_b32 s_or_b64", "*N=**", s[0] | s[1]),
  OP("v_or_b16 v_or_b32", "*=**", s[0] | s[1]),
  OP("s_xor_b32 s_xor_b64", "*N=**", s[0] ^ s[1]),
  OP("v_xor_b16 v_xor_b32", "*=**", s[0] ^ s[1]),
  OP("v_xnor_b32", "w=ww", ~(s[0] ^ s[1])),
  OP("s_nand_b32 s_nand_b64", "*N=**", ~(s[0] & s[1])),
  OP("s_nor_b32 s_nor_b64", "*N=**", ~(s[0] | s[1])),
  OP("s_xnor_b32 s_xnor_b64", "*N=**", ~(s[0] ^ s[1])),
  OP("s_andn2_b32 s_andn2_b64 s_and_not1_b32 s_and_not1_b64", "*N=**", s[0] & ~s[1]),
  OP("s_orn2_b32 s_orn2_b64 s_or_not1_b32 s_or_not1_b64", "*N=**", s[0] | ~s[1]),
  OP("v_or3_b32", "w=www", s[0] | s[1] | s[2]),
  OP("v_xor3_b32", "w=www", s[0] ^ s[1] ^ s[2]),
  OP("v_and_or_b32", "w=www", (s[0] & s[1]) | s[2]),
  OP("v_bfi_b32", "w=www", (s[0] & s[1]) | (~s[0] & s[2])),
  OP("v_bitop3_b16 v_bitop3_b32", "*=***T", lookUpBits(s.take_front(3), s[3].One.getZExtValue())),
  OP("v_bitop2_b32", "w=wwT", lookUpBits({s[0], s[1], constant(32, 0)}, s[2].One.getZExtValue())),
  OP("s_bitset0_b32", "w=tw", s[0] & ~shl(constant(32, 1), s[1])),
  OP("s_bitset1_b32", "w=tw", s[0] | shl(constant(32, 1), s[1])),
  OP("s_bitcmp0_b32 s_bitcmp0_b64", "S=*w", ~lshr(s[0], s[1])),
  OP("s_bitcmp1_b32 s_bitcmp1_b64", "S=*w", lshr(s[0], s[1])),
  OP("v_cmp_class_f16 v_cmp_class_f32 v_cmp_class_f64", "c=*w", isInClasses(s[0], s[1])),
  OP("s_brev_b32 s_brev_b64 v_bfrev_b32", "*=*", s[0].reverseBits()),

  OP("s_lshl_b32 s_lshl_b64", "*N=*w", shl(s[0], s[1])),
  OP("s_lshr_b32 s_lshr_b64", "*N=*w", lshr(s[0], s[1])),
  OP("s_ashr_i32 s_ashr_i64", "*N=*w", ashr(s[0], s[1])),
  OP("v_lshlrev_b16 v_lshlrev_b32 v_lshlrev_b64", "*=h*", shl(s[1], s[0])),
  OP("v_lshrrev_b16 v_lshrrev_b32 v_lshrrev_b64", "*=h*", lshr(s[1], s[0])),
  OP("v_ashrrev_i16 v_ashrrev_i32 v_ashrrev_i64", "*=h*", ashr(s[1], s[0])),
  OP("v_lshl_or_b32", "w=www", shl(s[0], s[1]) | s[2]),
  OP("s_bfe_u32 s_bfe_u64", "*N=*w", extractField(s[0], s[1], s[1].extractBits(7, 16), false)),
  OP("s_bfe_i32 s_bfe_i64", "*N=*w", extractField(s[0], s[1], s[1].extractBits(7, 16), true)),
  OP("v_bfe_u32", "w=www", extractField(s[0], s[1], s[2].trunc(5), false)),
  OP("v_bfe_i32", "w=www", extractField(s[0], s[1], s[2].trunc(5), true)),
  OP("v_alignbit_b32", "w=www", lshr(s[0].concat(s[1]), s[2].trunc(5).zext(8))),
  OP("v_alignbyte_b32", "w=www", lshr(s[0].concat(s[1]), s[2].trunc(2).concat(constant(3, 0)).zext(8))),
  OP("v_perm_b32", "w=www", permuteBytes(s)),
  OP("s_pack_ll_b32_b16", "w=ww", low(s[1]).concat(low(s[0]))),
  OP("s_pack_lh_b32_b16", "w=ww", high(s[1]).concat(low(s[0]))),
  OP("s_pack_hl_b32_b16", "w=ww", low(s[1]).concat(high(s[0]))),
  OP("s_pack_hh_b32_b16", "w=ww", high(s[1]).concat(high(s[0]))),

  OP("s_add_u32 s_add_co_u32", "wS=ww", wide(s[0]) + wide(s[1])),
  OP("s_addc_u32 s_add_co_ci_u32", "wS=wwS", wide(s[0]) + wide(s[1]) + wide(s[2])),
  OP("s_sub_u32 s_sub_co_u32", "wS=ww", wide(s[0]) - wide(s[1])),
  OP("s_subb_u32 s_sub_co_ci_u32", "wS=wwS", wide(s[0]) - wide(s[1]) - wide(s[2])),
  OP("s_add_i32 s_add_co_i32", "w?=ww", s[0] + s[1]),
  OP("s_sub_i32 s_sub_co_i32", "w?=ww", s[0] - s[1]),
  OP("s_addk_i32 s_addk_co_i32", "w?=th", s[0] + s[1].sext(32)),
  OP("s_lshl1_add_u32", "w?=ww", shl(s[0], constant(8, 1)) + s[1]),
  OP("s_lshl2_add_u32", "w?=ww", shl(s[0], constant(8, 2)) + s[1]),
  OP("s_lshl3_add_u32", "w?=ww", shl(s[0], constant(8, 3)) + s[1]),
  OP("s_lshl4_add_u32", "w?=ww", shl(s[0], constant(8, 4)) + s[1]),
  OP("s_add_nc_u64 v_add_u16 v_add_u32 v_add_nc_u16 v_add_nc_u32 v_add_nc_u64", "*=**", s[0] + s[1]),
  OP("s_sub_nc_u64 v_sub_u16 v_sub_u32 v_sub_nc_u16 v_sub_nc_u32 v_sub_nc_u64", "*=**", s[0] - s[1]),
  OP("v_sub_u16.clamp v_sub_u32.clamp v_sub_nc_u16.clamp v_sub_nc_u32.clamp", "*=**", Bits::usub_sat(s[0], s[1])),
  OP("v_subrev_u16 v_subrev_u32 v_subrev_nc_u32", "*=**", s[1] - s[0]),
  OP("v_add_co_u32", "wc=ww", wide(s[0]) + wide(s[1])),
  OP("v_addc_co_u32 v_add_co_ci_u32", "wc=wwc", wide(s[0]) + wide(s[1]) + wide(s[2])),
  OP("v_sub_co_u32", "wc=ww", wide(s[0]) - wide(s[1])),
  OP("v_subb_co_u32 v_sub_co_ci_u32", "wc=wwc", wide(s[0]) - wide(s[1]) - wide(s[2])),
  OP("v_subrev_co_u32", "wc=ww", wide(s[1]) - wide(s[0])),
  OP("v_subbrev_co_u32 v_subrev_co_ci_u32", "wc=wwc", wide(s[1]) - wide(s[0]) - wide(s[2])),
  OP("v_add3_u32", "w=www", s[0] + s[1] + s[2]),
  OP("v_xad_u32", "w=www", (s[0] ^ s[1]) + s[2]),
  OP("v_lshl_add_u32 v_lshl_add_u64", "*=*w*", shl(s[0], s[1]) + s[2]),
  OP("v_add_lshl_u32", "w=www", shl(s[0] + s[1], s[2])),
  OP("s_min_u32", "w?=ww", Bits::umin(s[0], s[1])),
  OP("s_max_u32", "w?=ww", Bits::umax(s[0], s[1])),
  OP("s_min_i32", "w?=ww", Bits::smin(s[0], s[1])),
  OP("s_max_i32", "w?=ww", Bits::smax(s[0], s[1])),
  OP("v_min_u16 v_min_u32 v_min_u64", "*=**", Bits::umin(s[0], s[1])),
  OP("v_max_u16 v_max_u32 v_max_u64", "*=**", Bits::umax(s[0], s[1])),
  OP("v_min_i16 v_min_i32 v_min_i64", "*=**", Bits::smin(s[0], s[1])),
  OP("v_max_i16 v_max_i32 v_max_i64", "*=**", Bits::smax(s[0], s[1])),

  OP("s_mul_i32 s_mul_u64 v_mul_lo_u16 v_mul_lo_u32 v_mul_u64", "*=**", s[0] * s[1]),
  OP("v_mul_f32", "w=ww", multiplyFloats(s[0], s[1])),
  OP("s_mulk_i32", "w=th", s[0] * s[1].sext(32)),
  OP("s_mul_hi_u32 v_mul_hi_u32", "w=ww", Bits::mulhu(s[0], s[1])),
  OP("s_mul_hi_i32 v_mul_hi_i32", "w=ww", Bits::mulhs(s[0], s[1])),
  OP("v_mul_u32_u24", "w=ww", u24(s[0]) * u24(s[1])),
  OP("v_mul_i32_i24", "w=ww", i24(s[0]) * i24(s[1])),
  OP("v_mul_hi_u32_u24", "w=ww", upper(u24(s[0]) * u24(s[1]))),
  OP("v_mul_hi_i32_i24", "w=ww", upper(i24(s[0]) * i24(s[1]))),
  OP("v_mad_u16 v_mad_legacy_u16 v_mad_u32", "*=***", s[0] * s[1] + s[2]),
  OP("v_mad_u32_u24", "w=www", u24(s[0]) * u24(s[1]) + s[2].zext(64)),
  OP("v_mad_i32_i24", "w=www", i24(s[0]) * i24(s[1]) + s[2].zext(64)),
  OP("v_mad_nc_u64_u32", "d=wwd", s[0].zext(64) * s[1].zext(64) + s[2]),
  OP("v_mad_nc_i64_i32", "d=wwd", s[0].sext(64) * s[1].sext(64) + s[2]),
  OP("v_mad_u64_u32 v_mad_co_u64_u32", "dc=wwd", s[0].zext(65) * s[1].zext(65) + s[2].zext(65)),
  OP("v_mad_i64_i32 v_mad_co_i64_i32", "dc=wwd", s[0].sext(65) * s[1].sext(65) + s[2].sext(65)),
};
// clang-format on

#undef OP

static std::string resolveShape(std::string shape, StringRef mnemonic) {
  replace(shape, '*',
          mnemonic.ends_with("16")   ? 'h'
          : mnemonic.ends_with("64") ? 'd'
                                     : 'w');
  return shape;
}

static void addComparisons(StringMap<Operation> &table) {
  using Compare = std::optional<bool> (*)(const Bits &, const Bits &);
  static const std::tuple<const char *, Compare, Compare> relations[] = {
      {"eq", Bits::eq, Bits::eq},   {"ne", Bits::ne, Bits::ne},
      {"lg", Bits::ne, Bits::ne},   {"lt", Bits::ult, Bits::slt},
      {"le", Bits::ule, Bits::sle}, {"gt", Bits::ugt, Bits::sgt},
      {"ge", Bits::uge, Bits::sge}};
  static constexpr std::pair<const char *, const char *> families[] = {
      {"s_cmp_", "S=**"},
      {"s_cmpk_", "S=wh"},
      {"v_cmp_", "c=**"},
      {"v_cmpx_", "X=**"}};
  for (auto [prefix, shape] : families)
    for (auto [relation, onUnsigned, onSigned] : relations)
      for (StringRef type : {"_u16", "_u32", "_u64", "_i16", "_i32", "_i64"}) {
        bool isSigned = type[1] == 'i';
        Compare compare = isSigned ? onSigned : onUnsigned;
        table[(Twine(prefix) + relation + type).str()] = {
            resolveShape(shape, type), [=](Sources s) {
              unsigned width = s[0].getBitWidth();
              return toBit(compare(s[0], isSigned ? s[1].sext(width)
                                                  : s[1].zext(width)));
            }};
      }
}

const Operation *machine_code::lookUpOperation(StringRef mnemonic) {
  static const StringMap<Operation> table = [] {
    StringMap<Operation> result;
    for (const Row &row : rows)
      for (StringRef name : split(row.mnemonics, ' '))
        result[name] = {resolveShape(row.shape, name), row.compute};
    addComparisons(result);
    return result;
  }();
  auto found = table.find(mnemonic);
  return found == table.end() ? nullptr : &found->second;
}
