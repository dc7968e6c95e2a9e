//===- Narrow.cpp - Index arithmetic in 32 bits ---------------------------===//

#include "Narrow.h"

#include "Division.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kabi;

namespace {
/// How a value can be had from its low 32 bits.
enum class Fit { None, Signed, Unsigned };

class Narrower {
public:
  Narrower(ArrayRef<BasicBlock *> blocks, const DominatorTree &dominators,
           Uniforms &uniforms)
      : blocks(blocks), dominators(dominators), loops(dominators),
        uniforms(uniforms), indices(findIndices()), assumed(findAssumable()),
        plain(blocks, dominators, uniforms, nothing),
        ranges(blocks, dominators, uniforms, assumed) {}

  Narrowing run();

private:
  SetVector<Value *> findIndices();
  Assumptions findAssumable();
  void findCounters();

  Fit getFit(Use &use) { return getFit(ranges.get(use, use)); }
  Fit getFit(const ConstantRange &range) const {
    return fitsUnsigned(range, uniforms.facts.unsignedBits) ? Fit::Unsigned
           : range.getMinSignedBits() <= 32                 ? Fit::Signed
                                                            : Fit::None;
  }
  void relyOn(Use &use) { ranges.justify(use, &use, plain, result.needed); }
  void relyOn(Value *value) {
    ranges.justify(value, nullptr, plain, result.needed);
  }

  Value *getLow(Value *value);
  Value *buildLow(Instruction &wide);

  Value *rewriteDivision(Instruction &division);
  Value *rewriteProduct(Instruction &product);
  Value *rewriteComparison(ICmpInst &compare);
  Value *rewrite(Instruction &instruction);
  Value *getRewritten(Instruction &instruction);

  ArrayRef<BasicBlock *> blocks;
  const DominatorTree &dominators;
  LoopInfo loops;
  Uniforms &uniforms;
  SetVector<Value *> indices;
  Assumptions nothing, assumed;
  Ranges plain, ranges;
  DenseMap<Value *, Value *> lows;
  /// The second are those that their user no longer needs in full.
  DenseSet<Value *> usedOnce, absorbed;
  DenseSet<Value *> counters;
  /// These take effect at the end, since the ranges are those of the old code.
  MapVector<Instruction *, WeakTrackingVH> replacements;
  Narrowing result;
};
} // namespace

/// Returns the integers that addresses and divisions are made of, and what
/// those are compared with. Other arithmetic, such as a hash, is likely to be
/// large.
SetVector<Value *> Narrower::findIndices() {
  SetVector<Value *> found;
  auto addOperands = [&](User &user) {
    for (Value *operand : user.operands())
      if (isHostInteger(operand->getType()) && !isa<Constant>(operand))
        found.insert(operand);
  };
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block)
      if (isa<GetElementPtrInst>(instruction) ||
          uniforms.isDivision(&instruction))
        addOperands(instruction);
  for (size_t i = 0; i < found.size(); ++i) {
    if (uniforms.isInSlice(found[i]))
      continue;
    if (isa<BinaryOperator, CastInst, ICmpInst, MinMaxIntrinsic, PHINode,
            SelectInst>(found[i]))
      addOperands(*cast<User>(found[i]));
    for (User *user : found[i]->users())
      if (isa<ICmpInst>(user))
        found.insert(user);
  }
  return found;
}

/// A uniform of 32 bits may well be negative, or use its top bit, unless it is
/// a divisor or a bound. Nothing else needs its sign.
Assumptions Narrower::findAssumable() {
  Assumptions found;
  for (BasicBlock *block : blocks) {
    for (Instruction &user : *block) {
      if (isGroupId(&user))
        found.insert(&user);
      bool isSize = uniforms.isDivision(&user) || isa<ICmpInst>(user);
      if (!indices.contains(&user) && !uniforms.isDivision(&user))
        continue;
      for (Value *operand :
           make_filter_range(user.operands(), [&](Value *each) {
             return uniforms.isVariable(each);
           }))
        if (unsigned width = operand->getType()->getIntegerBitWidth();
            isSize ? width >= 32
                   : width == 64 && !isa<SExtInst, ZExtInst>(operand) &&
                         !user.isBitwiseLogicOp() && !user.isShift())
          found.insert(operand);
    }
  }
  return found;
}

/// Finds what grows evenly in a loop of small steps. The backend turns its
/// products into additions, as long as no truncation is in the way. A loop that
/// steps over the grid is short, and better off without that.
void Narrower::findCounters() {
  for (BasicBlock *block : blocks) {
    for (Instruction &each : *block) {
      auto isStep = [&](Value *next) {
        return match(
            next, m_Add(m_Specific(&each), m_CheckedInt([](const APInt &step) {
                          return step.abs().ule(16);
                        })));
      };
      if (isa<PHINode>(each)
              ? any_of(each.operands(), isStep)
              : (isa<SExtInst, ZExtInst, OverflowingBinaryOperator>(each) ||
                 match(&each, m_DisjointOr(m_Value(), m_Value()))) &&
                    any_of(each.operands(),
                           [&](Value *operand) {
                             return counters.contains(operand);
                           }) &&
                    !matchRemainder(&each))
        counters.insert(&each);
    }
  }
}

/// Returns the same operation on the low halves, if that gives the low half.
Value *Narrower::buildLow(Instruction &wide) {
  IRBuilder<> body(&wide);
  if (auto *phi = dyn_cast<PHINode>(&wide)) {
    PHINode *low = body.CreatePHI(body.getInt32Ty(), phi->getNumOperands());
    lows[phi] = low;
    for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
      low->addIncoming(getLow(value), block);
    return low;
  }
  Value *a, *b, *c;
  const APInt *amount;
  if (match(&wide, m_Select(m_Value(c), m_Value(a), m_Value(b)))) {
    a = getLow(a);
    return body.CreateSelect(c, a, getLow(b));
  }
  if (match(&wide, m_Sub(m_Value(a), m_Mul(m_Value(b), m_Value(c)))) &&
      usedOnce.contains(wide.getOperand(1)) &&
      (uniforms.isVariable(b) || uniforms.isVariable(c))) {
    if (uniforms.isVariable(b))
      std::swap(b, c);
    absorbed.insert(wide.getOperand(1));
    a = getLow(a);
    b = getLow(b);
    return subtractProduct(a, b, getLow(c), body, uniforms);
  }
  if (!wide.isBitwiseLogicOp() &&
      !is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                    wide.getOpcode()) &&
      !(match(&wide, m_Shl(m_Value(), m_APInt(amount))) && amount->ult(32)))
    return nullptr;
  a = getLow(wide.getOperand(0));
  return body.CreateBinOp(cast<BinaryOperator>(wide).getOpcode(), a,
                          getLow(wide.getOperand(1)));
}

/// Returns the low 32 bits of an integer that has more, whatever its range.
Value *Narrower::getLow(Value *value) {
  if (Value *low = lows.lookup(value))
    return low;
  Value *low = nullptr;
  if (uniforms.isInSlice(value)) {
    low = uniforms.getLow(value);
  } else {
    auto *wide = cast<Instruction>(value);
    Value *rewritten = getRewritten(*wide);
    // A loop may have led back here.
    if ((low = lows.lookup(value)))
      return low;
    if (!match(rewritten ? rewritten : value, m_ZExtOrSExt(m_Value(low))) ||
        !low->getType()->isIntegerTy(32))
      low = rewritten && (isa<SelectInst>(wide) || isa<Constant>(rewritten))
                ? getLow(rewritten)
                : nullptr;
    if (!low && usedOnce.contains(wide) && !isa<PHINode>(wide) &&
        (low = buildLow(*wide)))
      absorbed.insert(wide);
    if (!low)
      low = new TruncInst(wide, uniforms.slice.getInt32Ty(), "",
                          *wide->getInsertionPointAfterDef());
  }
  return lows[value] = low;
}

Value *Narrower::rewriteDivision(Instruction &division) {
  Use &numerator = division.getOperandUse(0),
      &divisor = division.getOperandUse(1);
  DivisionForm form(division, ranges.get(numerator, numerator),
                    ranges.get(divisor, divisor), uniforms);
  DivisionForm general(division, plain.get(numerator, numerator),
                       plain.get(divisor, divisor), uniforms);
  if (form.isBetterLeft(division, loops, dominators))
    return nullptr;
  if (form.getCost() < general.getCost()) {
    result.gain += general.getCost() - form.getCost();
    relyOn(numerator);
    relyOn(divisor);
  } else {
    form = general;
  }
  IRBuilder<> body(&division);
  bool isSigned = form.hasSignedNumerator || form.hasSignedDivisor;
  auto resize = [&](IRBuilder<> &builder, Value *value) {
    return value->getType()->getIntegerBitWidth() > form.width
               ? getLow(value)
               : builder.CreateIntCast(value, builder.getIntNTy(form.width),
                                       isSigned);
  };
  Value *left = resize(body, numerator);
  Value *value = form.build(division, left, resize(uniforms.slice, divisor),
                            body, uniforms);
  return body.CreateIntCast(value, division.getType(), isSigned);
}

Value *Narrower::rewriteProduct(Instruction &product) {
  auto isNarrowed = [&](Use &use) {
    return !counters.contains(use) && getFit(use) != Fit::None &&
           getFit(plain.get(use, use)) == Fit::None;
  };
  if (none_of(product.operands(), isNarrowed))
    return nullptr;
  // The chips multiply two signed halves, or two unsigned ones.
  bool wantsSigned = any_of(
      product.operands(), [&](Use &use) { return getFit(use) == Fit::Signed; });
  IRBuilder<> body(&product);
  auto factors = map_to_vector(product.operands(), [&](Use &use) -> Value * {
    if (getFit(use) == Fit::None || isa<Constant>(use) ||
        counters.contains(use))
      return use;
    result.gain += 3 * isNarrowed(use);
    ConstantRange range = plain.get(use, use);
    if (getFit(range) != (wantsSigned ? Fit::Signed : Fit::Unsigned)) {
      range = ranges.get(use, use);
      relyOn(use);
    }
    return body.CreateIntCast(getLow(use), use->getType(),
                              wantsSigned && range.getMinSignedBits() <= 32);
  });
  return body.CreateMul(factors[0], factors[1]);
}

Value *Narrower::rewriteComparison(ICmpInst &compare) {
  Use &a = compare.getOperandUse(0), &b = compare.getOperandUse(1);
  bool areUnsigned = getFit(a) == Fit::Unsigned && getFit(b) == Fit::Unsigned;
  if (counters.contains(a) || counters.contains(b))
    return nullptr;
  if (!areUnsigned && any_of(compare.operands(), [&](Use &use) {
        return ranges.get(use, use).getMinSignedBits() > 32;
      }))
    return nullptr;
  relyOn(a);
  relyOn(b);
  Value *left = getLow(a), *right = getLow(b);
  return IRBuilder<>(&compare).CreateICmp(
      areUnsigned ? compare.getUnsignedPredicate() : compare.getPredicate(),
      left, right);
}

Value *Narrower::rewrite(Instruction &instruction) {
  if (uniforms.isDivision(&instruction))
    return rewriteDivision(instruction);
  if (!indices.contains(&instruction))
    return nullptr;
  ConstantRange range = ranges.get(&instruction);
  if (const APInt *only = range.getSingleElement()) {
    relyOn(&instruction);
    ++result.gain;
    return ConstantInt::get(instruction.getType(), *only);
  }
  if (auto *choice = dyn_cast<SelectInst>(&instruction)) {
    ConstantRange condition = ranges.get(choice->getCondition());
    if (condition.isSingleElement()) {
      relyOn(choice->getCondition());
      ++result.gain;
      return choice->getOperand(condition.getUnsignedMax().isOne() ? 1 : 2);
    }
  }
  if (auto *compare = dyn_cast<ICmpInst>(&instruction))
    return compare->getOperand(0)->getType()->isIntegerTy(64)
               ? rewriteComparison(*compare)
               : nullptr;
  if (counters.contains(&instruction))
    return nullptr;
  if (isa<SExtInst>(instruction) &&
      ranges.get(instruction.getOperand(0), instruction.getOperandUse(0))
          .isAllNonNegative() &&
      isHostInteger(instruction.getType())) {
    relyOn(instruction.getOperandUse(0));
    return IRBuilder<>(&instruction)
        .CreateZExt(instruction.getOperand(0), instruction.getType());
  }
  if (!instruction.getType()->isIntegerTy(64))
    return nullptr;
  if (Fit fit = getFit(range); fit != Fit::None) {
    if (Value *low = buildLow(instruction)) {
      relyOn(&instruction);
      lows[&instruction] = low;
      result.gain += instruction.getOpcode() == Instruction::Mul
                         ? 2
                         : instruction.getOpcode() != Instruction::Add;
      IRBuilder<> body(instruction.getParent(),
                       *instruction.getInsertionPointAfterDef());
      return body.CreateIntCast(low, instruction.getType(), fit == Fit::Signed);
    }
  }
  return nullptr;
}

Value *Narrower::getRewritten(Instruction &instruction) {
  if (!replacements.try_emplace(&instruction).second)
    return replacements[&instruction];
  Value *value = rewrite(instruction);
  replacements[&instruction] = value;
  return value;
}

Narrowing Narrower::run() {
  findCounters();
  SmallVector<Instruction *> original;
  for (BasicBlock *block : blocks)
    append_range(original, make_pointer_range(*block));
  // The uses that new code adds must not hide that a value had only one.
  for (Instruction *instruction : original)
    if (instruction->hasOneUse())
      usedOnce.insert(instruction);
  for (Instruction *instruction : original)
    getRewritten(*instruction);
  // Only now does it show which wide products are still needed.
  for (Instruction *product : original)
    if (product->getOpcode() == Instruction::Mul &&
        product->getType()->isIntegerTy(64) && indices.contains(product) &&
        !absorbed.contains(product) && !replacements[product]) {
      Value *value = rewriteProduct(*product);
      replacements[product] = value;
    }
  // One value may stand for another, and so must follow its replacement.
  for (auto &[instruction, value] : replacements)
    if (value)
      instruction->replaceAllUsesWith(value);
  return std::move(result);
}

Narrowing kabi::narrowBlocks(ArrayRef<BasicBlock *> blocks,
                             const DominatorTree &dominators,
                             Uniforms &uniforms) {
  return Narrower(blocks, dominators, uniforms).run();
}
