//===- Operations.cpp - What each ALU instruction computes ----------------===//

#include "Operations.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;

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

/// The bits before the first that is set, or -1.
static Bits countLeadingZeros(const Bits &a) {
  if (!a.isConstant())
    return Bits(32);
  return constant(32, a.isZero() ? -1 : a.getConstant().countl_zero());
}

static Bits countOnes(const Bits &a) {
  return a.isConstant() ? constant(32, a.getConstant().popcount()) : Bits(32);
}

static Bits median(Sources s, Bits (*min)(const Bits &, const Bits &),
                   Bits (*max)(const Bits &, const Bits &)) {
  return max(min(s[0], s[1]), min(max(s[0], s[1]), s[2]));
}

static Bits u24(const Bits &a) { return a.trunc(24).zext(64); }
static Bits i24(const Bits &a) { return a.trunc(24).sext(64); }
static Bits low(const Bits &a) { return a.trunc(16); }
static Bits high(const Bits &a) { return a.extractBits(16, 16); }
static Bits upper(const Bits &a) { return a.extractBits(32, 32); }
/// Makes room for a carry.
static Bits wide(const Bits &a) { return a.zext(33); }

// clang-format off
static const Row rows[] = {
  KABI_ROW("s_mov_b32 s_mov_b64 v_mov_b16 v_mov_b32 v_mov_b64 v_accvgpr_read_b32 "
     "v_accvgpr_write_b32 v_accvgpr_mov_b32 v_readfirstlane_b32", "*=*", s[0]),
  KABI_ROW("s_movk_i32 s_sext_i32_i16", "w=h", s[0].sext(32)),
  KABI_ROW("s_sext_i32_i8", "w=w", s[0].trunc(8).sext(32)),
  KABI_ROW("v_cvt_u32_u16", "w=h", s[0].zext(32)),
  KABI_ROW("v_cvt_i32_i16", "w=h", s[0].sext(32)),
  // No lane comes before the one that runs.
  KABI_ROW("v_mbcnt_lo_u32_b32 v_mbcnt_hi_u32_b32", "w=ww", s[1]),
  KABI_ROW("s_cselect_b32 s_cselect_b64", "*=**S", choose(s[2], s[0], s[1])),
  KABI_ROW("v_cndmask_b16 v_cndmask_b32", "*=**c", choose(s[2], s[1], s[0])),

  KABI_ROW("s_not_b32 s_not_b64", "*N=*", ~s[0]),
  KABI_ROW("v_not_b16 v_not_b32", "*=*", ~s[0]),
  KABI_ROW("s_and_b32 s_and_b64", "*N=**", s[0] & s[1]),
  KABI_ROW("v_and_b16 v_and_b32", "*=**", s[0] & s[1]),
  KABI_ROW("s_or_b32 s_or_b64", "*N=**", s[0] | s[1]),
  KABI_ROW("v_or_b16 v_or_b32", "*=**", s[0] | s[1]),
  KABI_ROW("s_xor_b32 s_xor_b64", "*N=**", s[0] ^ s[1]),
  KABI_ROW("v_xor_b16 v_xor_b32", "*=**", s[0] ^ s[1]),
  KABI_ROW("v_xnor_b32", "w=ww", ~(s[0] ^ s[1])),
  KABI_ROW("s_nand_b32 s_nand_b64", "*N=**", ~(s[0] & s[1])),
  KABI_ROW("s_nor_b32 s_nor_b64", "*N=**", ~(s[0] | s[1])),
  KABI_ROW("s_xnor_b32 s_xnor_b64", "*N=**", ~(s[0] ^ s[1])),
  KABI_ROW("s_andn2_b32 s_andn2_b64 s_and_not1_b32 s_and_not1_b64", "*N=**", s[0] & ~s[1]),
  KABI_ROW("s_orn2_b32 s_orn2_b64 s_or_not1_b32 s_or_not1_b64", "*N=**", s[0] | ~s[1]),
  KABI_ROW("v_or3_b32", "w=www", s[0] | s[1] | s[2]),
  KABI_ROW("v_xor3_b32", "w=www", s[0] ^ s[1] ^ s[2]),
  KABI_ROW("v_and_or_b32", "w=www", (s[0] & s[1]) | s[2]),
  KABI_ROW("v_bfi_b32", "w=www", (s[0] & s[1]) | (~s[0] & s[2])),
  KABI_ROW("v_bitop3_b16 v_bitop3_b32", "*=***T", lookUpBits(s.take_front(3), s[3].One.getZExtValue())),
  KABI_ROW("v_bitop2_b32", "w=wwT", lookUpBits({s[0], s[1], constant(32, 0)}, s[2].One.getZExtValue())),
  KABI_ROW("s_bitset0_b32", "w=tw", s[0] & ~shl(constant(32, 1), s[1])),
  KABI_ROW("s_bitset1_b32", "w=tw", s[0] | shl(constant(32, 1), s[1])),
  KABI_ROW("s_bitcmp0_b32 s_bitcmp0_b64", "S=*w", ~lshr(s[0], s[1])),
  KABI_ROW("s_bitcmp1_b32 s_bitcmp1_b64", "S=*w", lshr(s[0], s[1])),
  KABI_ROW("s_brev_b32 s_brev_b64 v_bfrev_b32", "*=*", s[0].reverseBits()),
  KABI_ROW("s_flbit_i32_b32 s_flbit_i32_b64 s_clz_i32_u32 s_clz_i32_u64 v_ffbh_u32 v_clz_i32_u32", "w=*", countLeadingZeros(s[0])),
  KABI_ROW("s_flbit_i32 s_cls_i32 v_ffbh_i32 v_cls_i32", "w=w", countLeadingZeros(s[0] ^ ashr(s[0], constant(8, 31)))),
  KABI_ROW("s_ff1_i32_b32 s_ff1_i32_b64 s_ctz_i32_b32 s_ctz_i32_b64 v_ffbl_b32 v_ctz_i32_b32", "w=*", countLeadingZeros(s[0].reverseBits())),
  KABI_ROW("s_bcnt1_i32_b32 s_bcnt1_i32_b64", "wN=*", countOnes(s[0])),
  KABI_ROW("v_bcnt_u32_b32", "w=ww", countOnes(s[0]) + s[1]),
  KABI_ROW("s_bfm_b32 v_bfm_b32", "w=ww", shl(shl(constant(32, 1), s[0]) - constant(32, 1), s[1])),

  KABI_ROW("s_lshl_b32 s_lshl_b64", "*N=*w", shl(s[0], s[1])),
  KABI_ROW("s_lshr_b32 s_lshr_b64", "*N=*w", lshr(s[0], s[1])),
  KABI_ROW("s_ashr_i32 s_ashr_i64", "*N=*w", ashr(s[0], s[1])),
  KABI_ROW("v_lshlrev_b16 v_lshlrev_b32 v_lshlrev_b64", "*=h*", shl(s[1], s[0])),
  KABI_ROW("v_lshrrev_b16 v_lshrrev_b32 v_lshrrev_b64", "*=h*", lshr(s[1], s[0])),
  KABI_ROW("v_ashrrev_i16 v_ashrrev_i32 v_ashrrev_i64", "*=h*", ashr(s[1], s[0])),
  KABI_ROW("v_lshl_or_b32", "w=www", shl(s[0], s[1]) | s[2]),
  KABI_ROW("s_bfe_u32 s_bfe_u64", "*N=*w", extractField(s[0], s[1], s[1].extractBits(7, 16), false)),
  KABI_ROW("s_bfe_i32 s_bfe_i64", "*N=*w", extractField(s[0], s[1], s[1].extractBits(7, 16), true)),
  KABI_ROW("v_bfe_u32", "w=www", extractField(s[0], s[1], s[2].trunc(5), false)),
  KABI_ROW("v_bfe_i32", "w=www", extractField(s[0], s[1], s[2].trunc(5), true)),
  KABI_ROW("v_alignbit_b32", "w=www", lshr(s[0].concat(s[1]), s[2].trunc(5).zext(8))),
  KABI_ROW("v_alignbyte_b32", "w=www", lshr(s[0].concat(s[1]), s[2].trunc(2).concat(constant(3, 0)).zext(8))),
  KABI_ROW("v_perm_b32", "w=www", permuteBytes(s)),
  KABI_ROW("s_pack_ll_b32_b16", "w=ww", low(s[1]).concat(low(s[0]))),
  KABI_ROW("s_pack_lh_b32_b16", "w=ww", high(s[1]).concat(low(s[0]))),
  KABI_ROW("s_pack_hl_b32_b16", "w=ww", low(s[1]).concat(high(s[0]))),
  KABI_ROW("s_pack_hh_b32_b16", "w=ww", high(s[1]).concat(high(s[0]))),

  KABI_ROW("s_add_u32 s_add_co_u32", "wS=ww", wide(s[0]) + wide(s[1])),
  KABI_ROW("s_addc_u32 s_add_co_ci_u32", "wS=wwS", wide(s[0]) + wide(s[1]) + wide(s[2])),
  KABI_ROW("s_sub_u32 s_sub_co_u32", "wS=ww", wide(s[0]) - wide(s[1])),
  KABI_ROW("s_subb_u32 s_sub_co_ci_u32", "wS=wwS", wide(s[0]) - wide(s[1]) - wide(s[2])),
  KABI_ROW("s_add_i32 s_add_co_i32", "w?=ww", s[0] + s[1]),
  KABI_ROW("s_sub_i32 s_sub_co_i32", "w?=ww", s[0] - s[1]),
  KABI_ROW("s_addk_i32 s_addk_co_i32", "w?=th", s[0] + s[1].sext(32)),
  KABI_ROW("s_lshl1_add_u32", "w?=ww", shl(s[0], constant(8, 1)) + s[1]),
  KABI_ROW("s_lshl2_add_u32", "w?=ww", shl(s[0], constant(8, 2)) + s[1]),
  KABI_ROW("s_lshl3_add_u32", "w?=ww", shl(s[0], constant(8, 3)) + s[1]),
  KABI_ROW("s_lshl4_add_u32", "w?=ww", shl(s[0], constant(8, 4)) + s[1]),
  KABI_ROW("s_add_nc_u64 v_add_u16 v_add_u32 v_add_nc_u16 v_add_nc_u32 v_add_nc_u64", "*=**", s[0] + s[1]),
  KABI_ROW("s_sub_nc_u64 v_sub_u16 v_sub_u32 v_sub_nc_u16 v_sub_nc_u32 v_sub_nc_u64", "*=**", s[0] - s[1]),
  KABI_ROW("v_sub_u16.clamp v_sub_u32.clamp v_sub_nc_u16.clamp v_sub_nc_u32.clamp", "*=**", Bits::usub_sat(s[0], s[1])),
  KABI_ROW("v_add_u16.clamp v_add_u32.clamp v_add_nc_u16.clamp v_add_nc_u32.clamp", "*=**", Bits::uadd_sat(s[0], s[1])),
  KABI_ROW("v_subrev_u16 v_subrev_u32 v_subrev_nc_u32", "*=**", s[1] - s[0]),
  KABI_ROW("v_add_co_u32", "wc=ww", wide(s[0]) + wide(s[1])),
  KABI_ROW("v_addc_co_u32 v_add_co_ci_u32", "wc=wwc", wide(s[0]) + wide(s[1]) + wide(s[2])),
  KABI_ROW("v_sub_co_u32", "wc=ww", wide(s[0]) - wide(s[1])),
  KABI_ROW("v_subb_co_u32 v_sub_co_ci_u32", "wc=wwc", wide(s[0]) - wide(s[1]) - wide(s[2])),
  KABI_ROW("v_subrev_co_u32", "wc=ww", wide(s[1]) - wide(s[0])),
  KABI_ROW("v_subbrev_co_u32 v_subrev_co_ci_u32", "wc=wwc", wide(s[1]) - wide(s[0]) - wide(s[2])),
  KABI_ROW("v_add3_u32", "w=www", s[0] + s[1] + s[2]),
  KABI_ROW("v_xad_u32", "w=www", (s[0] ^ s[1]) + s[2]),
  KABI_ROW("v_lshl_add_u32 v_lshl_add_u64", "*=*w*", shl(s[0], s[1]) + s[2]),
  KABI_ROW("v_add_lshl_u32", "w=www", shl(s[0] + s[1], s[2])),
  KABI_ROW("s_min_u32", "w?=ww", Bits::umin(s[0], s[1])),
  KABI_ROW("s_max_u32", "w?=ww", Bits::umax(s[0], s[1])),
  KABI_ROW("s_min_i32", "w?=ww", Bits::smin(s[0], s[1])),
  KABI_ROW("s_max_i32", "w?=ww", Bits::smax(s[0], s[1])),
  KABI_ROW("v_min_u16 v_min_u32 v_min_u64", "*=**", Bits::umin(s[0], s[1])),
  KABI_ROW("v_max_u16 v_max_u32 v_max_u64", "*=**", Bits::umax(s[0], s[1])),
  KABI_ROW("v_min_i16 v_min_i32 v_min_i64", "*=**", Bits::smin(s[0], s[1])),
  KABI_ROW("v_max_i16 v_max_i32 v_max_i64", "*=**", Bits::smax(s[0], s[1])),
  KABI_ROW("v_min3_u16 v_min3_u32", "*=***", Bits::umin(Bits::umin(s[0], s[1]), s[2])),
  KABI_ROW("v_max3_u16 v_max3_u32", "*=***", Bits::umax(Bits::umax(s[0], s[1]), s[2])),
  KABI_ROW("v_min3_i16 v_min3_i32", "*=***", Bits::smin(Bits::smin(s[0], s[1]), s[2])),
  KABI_ROW("v_max3_i16 v_max3_i32", "*=***", Bits::smax(Bits::smax(s[0], s[1]), s[2])),
  KABI_ROW("v_med3_u16 v_med3_u32", "*=***", median(s, Bits::umin, Bits::umax)),
  KABI_ROW("v_med3_i16 v_med3_i32", "*=***", median(s, Bits::smin, Bits::smax)),
  KABI_ROW("v_minmax_u32", "w=www", Bits::umax(Bits::umin(s[0], s[1]), s[2])),
  KABI_ROW("v_maxmin_u32", "w=www", Bits::umin(Bits::umax(s[0], s[1]), s[2])),
  KABI_ROW("v_minmax_i32", "w=www", Bits::smax(Bits::smin(s[0], s[1]), s[2])),
  KABI_ROW("v_maxmin_i32", "w=www", Bits::smin(Bits::smax(s[0], s[1]), s[2])),
  KABI_ROW("s_absdiff_i32", "wN=ww", (s[0] - s[1]).abs()),
  KABI_ROW("s_abs_i32", "wN=w", s[0].abs()),

  KABI_ROW("s_mul_i32 s_mul_u64 v_mul_lo_u16 v_mul_lo_u32 v_mul_u64", "*=**", s[0] * s[1]),
  KABI_ROW("s_mulk_i32", "w=th", s[0] * s[1].sext(32)),
  KABI_ROW("s_mul_hi_u32 v_mul_hi_u32", "w=ww", Bits::mulhu(s[0], s[1])),
  KABI_ROW("s_mul_hi_i32 v_mul_hi_i32", "w=ww", Bits::mulhs(s[0], s[1])),
  KABI_ROW("v_mul_u32_u24", "w=ww", u24(s[0]) * u24(s[1])),
  KABI_ROW("v_mul_i32_i24", "w=ww", i24(s[0]) * i24(s[1])),
  KABI_ROW("v_mul_hi_u32_u24", "w=ww", upper(u24(s[0]) * u24(s[1]))),
  KABI_ROW("v_mul_hi_i32_i24", "w=ww", upper(i24(s[0]) * i24(s[1]))),
  KABI_ROW("v_mad_u16 v_mad_legacy_u16 v_mad_u32", "*=***", s[0] * s[1] + s[2]),
  KABI_ROW("v_mad_u32_u24", "w=www", u24(s[0]) * u24(s[1]) + s[2].zext(64)),
  KABI_ROW("v_mad_i32_i24", "w=www", i24(s[0]) * i24(s[1]) + s[2].zext(64)),
  KABI_ROW("v_mad_nc_u64_u32", "d=wwd", s[0].zext(64) * s[1].zext(64) + s[2]),
  KABI_ROW("v_mad_nc_i64_i32", "d=wwd", s[0].sext(64) * s[1].sext(64) + s[2]),
  KABI_ROW("v_mad_u64_u32 v_mad_co_u64_u32", "dc=wwd", s[0].zext(65) * s[1].zext(65) + s[2].zext(65)),
  KABI_ROW("v_mad_i64_i32 v_mad_co_i64_i32", "dc=wwd", s[0].sext(65) * s[1].sext(65) + s[2].sext(65)),
};
// clang-format on

std::string machine_code::resolveShape(std::string shape, StringRef mnemonic) {
  replace(shape, '*',
          mnemonic.ends_with("16")   ? 'h'
          : mnemonic.ends_with("64") ? 'd'
                                     : 'w');
  return shape;
}

static void addComparisons(OperationTable &table) {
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

void machine_code::addRows(OperationTable &table, ArrayRef<Row> rows) {
  for (const Row &row : rows)
    for (StringRef name : split(row.mnemonics, ' '))
      table[name] = {resolveShape(row.shape, name), row.compute};
}

static OperationTable makeTable(bool mayEstimate) {
  OperationTable table;
  addRows(table, rows);
  addComparisons(table);
  addExactFloats(table);
  if (mayEstimate)
    addEstimatedFloats(table);
  return table;
}

const Operation *machine_code::lookUpOperation(StringRef mnemonic,
                                               bool mayEstimate) {
  static const OperationTable tables[] = {makeTable(false), makeTable(true)};
  auto found = tables[mayEstimate].find(mnemonic);
  return found == tables[mayEstimate].end() ? nullptr : &found->second;
}
