//===- Ranges.cpp - The values that a body's integers can have ------------===//

#include "Ranges.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kabi;

static uint32_t getLargestGroup(const Function &kernel) {
  constexpr uint32_t most = 1024;
  uint32_t size = 0;
  StringRef sizes =
      kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  return to_integer(sizes.split(',').second, size) && size
             ? std::min(size, most)
             : most;
}

uint32_t kabi::getGroupLimit(const Function &kernel) {
  return (1u << 31) / bit_ceil(getLargestGroup(kernel));
}

static Intrinsic::ID getIntrinsic(const Value *value) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

bool kabi::isGroupId(const Value *value) {
  return is_contained({Intrinsic::amdgcn_workgroup_id_x,
                       Intrinsic::amdgcn_workgroup_id_y,
                       Intrinsic::amdgcn_workgroup_id_z},
                      getIntrinsic(value));
}

static bool isWorkItemId(const Value *value) {
  return is_contained({Intrinsic::amdgcn_workitem_id_x,
                       Intrinsic::amdgcn_workitem_id_y,
                       Intrinsic::amdgcn_workitem_id_z},
                      getIntrinsic(value));
}

/// Returns [0, end), as far as `width` bits reach.
static ConstantRange getBelow(uint64_t end, unsigned width) {
  return isUIntN(width, end) ? ConstantRange(APInt(width, 0), APInt(width, end))
                             : ConstantRange::getFull(width);
}

/// Whether the range of `value` follows from those of its operands.
static bool isTransparent(const Value *value) {
  return isa<BinaryOperator, ICmpInst, MinMaxIntrinsic, PHINode, SelectInst,
             SExtInst, TruncInst, ZExtInst>(value) &&
         isHostInteger(value->getType()) &&
         cast<User>(value)->getNumOperands() != 0 &&
         isHostInteger(cast<User>(value)->getOperand(0)->getType());
}

BinaryOperator *kabi::matchRemainder(Value *value) {
  Value *numerator, *a, *b;
  if (!match(value, m_Sub(m_Value(numerator), m_Mul(m_Value(a), m_Value(b)))))
    return nullptr;
  for (auto [quotient, divisor] : {std::pair(a, b), std::pair(b, a)})
    if (match(quotient, m_IDiv(m_Specific(numerator), m_Specific(divisor))))
      return cast<BinaryOperator>(quotient);
  return nullptr;
}

void Ranges::addConditions(Value *condition, bool holds, BasicBlockEdge edge,
                           unsigned depth) {
  Value *a, *b;
  CmpPredicate predicate;
  if (depth < MaxAnalysisRecursionDepth &&
      (holds ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
             : match(condition, m_LogicalOr(m_Value(a), m_Value(b))))) {
    addConditions(a, holds, edge, depth + 1);
    addConditions(b, holds, edge, depth + 1);
  } else if (match(condition, m_ICmp(predicate, m_Value(a), m_Value(b))) &&
             isHostInteger(a->getType())) {
    CmpInst::Predicate known = holds ? CmpInst::Predicate(predicate)
                                     : CmpInst::getInversePredicate(predicate);
    for (Condition each :
         {Condition{edge, known, a, b},
          Condition{edge, CmpInst::getSwappedPredicate(known), b, a}}) {
      // A few are enough, and keep the analysis linear.
      constexpr size_t maxConditions = 8;
      Value *narrow = nullptr;
      match(each.subject, m_ZExtOrSExt(m_Value(narrow)));
      for (Value *key : {each.subject, narrow})
        if (key && !isa<Constant>(key) &&
            conditions[key].size() < maxConditions)
          conditions[key].push_back(each);
    }
  }
}

ConstantRange Ranges::getOpaque(Value *value) {
  unsigned width = value->getType()->getIntegerBitWidth();
  ConstantRange range = computeConstantRange(
      value, /*ForSigned=*/false, /*UseInstrInfo=*/!uniforms.isInSlice(value) ||
                                      isa<LoadInst, Argument>(value));
  if (isWorkItemId(value) ||
      (uniforms.isInSlice(value) && uniforms.facts.isGroupSize(*value)))
    range =
        range.intersectWith(getBelow(groupSize + !isWorkItemId(value), width));
  return range;
}

ConstantRange Ranges::get(Value *value) {
  if (auto found = ranges.find(value); found != ranges.end())
    return found->second;
  // What a loop computes later starts out with no value at all.
  if (!uniforms.isInSlice(value))
    return ConstantRange::getEmpty(value->getType()->getIntegerBitWidth());
  // A guard sees the bits that a uniform has, so it is not reasoned about.
  auto *extension = dyn_cast<CastInst>(value);
  ConstantRange range =
      isTransparent(value) && (extension || !uniforms.contains(value))
          ? compute(*cast<Instruction>(value))
          : getOpaque(value);
  if (assumed.contains(value))
    range = range.intersectWith(getBelow(1u << 31, range.getBitWidth()));
  return ranges.try_emplace(value, range).first->second;
}

ConstantRange Ranges::get(Value *value, const Use &place) {
  ConstantRange range = get(value);
  unsigned width = range.getBitWidth();
  if (isa<SExtInst, ZExtInst>(value))
    range = range.intersectWith(
        get(cast<User>(value)->getOperand(0), place)
            .castOp(cast<CastInst>(value)->getOpcode(), width));
  auto found = conditions.find(value);
  if (found == conditions.end())
    return range;
  for (const Condition &each : found->second)
    if (dominators.dominates(each.edge, place))
      range = range.intersectWith(
          ConstantRange::makeAllowedICmpRegion(each.predicate, get(each.bound))
              .intersectWith(get(each.subject))
              .zextOrTrunc(width));
  return range;
}

ConstantRange Ranges::compute(Instruction &instruction) {
  if (!isTransparent(&instruction))
    return getOpaque(&instruction);
  unsigned width = instruction.getType()->getIntegerBitWidth();
  auto operand = [&](unsigned i) {
    return get(instruction.getOperand(i), instruction.getOperandUse(i));
  };
  if (auto *phi = dyn_cast<PHINode>(&instruction)) {
    ConstantRange range = ConstantRange::getEmpty(width);
    for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
      if (dominators.isReachableFromEntry(phi->getIncomingBlock(i)))
        range = range.unionWith(operand(i), ConstantRange::Signed);
    return range;
  }
  ConstantRange a = operand(0);
  if (auto *conversion = dyn_cast<CastInst>(&instruction))
    return a.castOp(conversion->getOpcode(), width);
  ConstantRange b = operand(1);
  if (isa<SelectInst>(instruction))
    return a.isEmptySet() ? ConstantRange::getEmpty(width)
           : a.isSingleElement()
               ? operand(a.getUnsignedMax().isOne() ? 1 : 2)
               : b.unionWith(operand(2), ConstantRange::Signed);
  if (auto *compare = dyn_cast<ICmpInst>(&instruction)) {
    bool isTrue = a.icmp(compare->getPredicate(), b),
         isFalse = a.icmp(compare->getInversePredicate(), b);
    return isTrue == isFalse ? ConstantRange(1, /*isFullSet=*/!isTrue)
                             : APInt(1, isTrue);
  }
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&instruction))
    return ConstantRange::intrinsic(extreme->getIntrinsicID(), {a, b});
  if (BinaryOperator *division = matchRemainder(&instruction)) {
    ConstantRange divisor =
        get(division->getOperand(1), instruction.getOperandUse(0));
    return isSignedDivision(*division) ? a.srem(divisor) : a.urem(divisor);
  }
  auto *wrapping = dyn_cast<OverflowingBinaryOperator>(&instruction);
  Instruction::BinaryOps opcode = cast<BinaryOperator>(instruction).getOpcode();
  if (auto *merge = dyn_cast<PossiblyDisjointInst>(&instruction);
      merge && merge->isDisjoint())
    return a.add(b).intersectWith(a.binaryOr(b));
  return wrapping ? a.overflowingBinaryOp(opcode, b, wrapping->getNoWrapKind())
                  : a.binaryOp(opcode, b);
}

/// Returns whether a phi has changed. Phis only grow, and so the analysis ends.
bool Ranges::update(Instruction &instruction, bool widens) {
  // A phi with no value yet may still get one from a later block, if its loop
  // has a second entry.
  bool isNew = !ranges.contains(&instruction);
  ConstantRange old = get(&instruction), range = compute(instruction);
  unsigned width = range.getBitWidth();
  if (assumed.contains(&instruction))
    range = range.intersectWith(getBelow(groupLimit, width));
  bool grows = isa<PHINode>(instruction) && (isNew || !old.contains(range));
  if (isa<PHINode>(instruction))
    range = old.unionWith(range, ConstantRange::Signed);
  if (grows && widens) {
    unsigned bits = range.getActiveBits();
    range = bits >= width
                ? ConstantRange::getFull(width)
                : getBelow(uint64_t(1)
                               << (bits <= 32 ? std::min(std::max(bits, 31u),
                                                         width - 1)
                                              : width - 1),
                           width);
  }
  ranges.insert_or_assign(&instruction, range);
  return grows;
}

Ranges::Ranges(ArrayRef<BasicBlock *> blocks, const DominatorTree &dominators,
               Uniforms &uniforms, const Assumptions &assumed)
    : dominators(dominators), uniforms(uniforms), assumed(assumed),
      groupLimit(getGroupLimit(*blocks.front()->getParent())),
      groupSize(getLargestGroup(*blocks.front()->getParent())) {
  for (BasicBlock *block : blocks) {
    auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch && branch->isConditional() &&
        branch->getSuccessor(0) != branch->getSuccessor(1))
      for (unsigned i : {0, 1})
        addConditions(branch->getCondition(), i == 0,
                      {block, branch->getSuccessor(i)});
  }
  // A value can cross only one back edge in a round. Past these many, phis that
  // still grow are given up.
  constexpr unsigned exactRounds = 3, maxRounds = 16;
  bool changed = true;
  for (unsigned round = 0; changed; ++round) {
    changed = false;
    for (BasicBlock *block : blocks)
      for (Instruction &instruction : *block) {
        if (!isHostInteger(instruction.getType()))
          continue;
        if (round == maxRounds && isa<PHINode>(instruction))
          ranges.insert_or_assign(
              &instruction, ConstantRange::getFull(
                                instruction.getType()->getIntegerBitWidth()));
        changed |= update(instruction, round >= exactRounds);
      }
    changed |= round == maxRounds;
  }
}

void Ranges::justify(Value *value, const Use *place, Ranges &plain,
                     Assumptions &needed) {
  SmallVector<std::pair<Value *, const Use *>> worklist = {{value, place}};
  while (!worklist.empty()) {
    auto [next, at] = worklist.pop_back_val();
    if (!isHostInteger(next->getType()) ||
        (at ? get(next, *at) == plain.get(next, *at)
            : get(next) == plain.get(next)))
      continue;
    if (at) {
      worklist.emplace_back(next, nullptr);
      if (isa<SExtInst, ZExtInst>(next))
        worklist.emplace_back(cast<User>(next)->getOperand(0), at);
      for (const Condition &each : conditions.lookup(next))
        if (dominators.dominates(each.edge, *at))
          worklist.append({{each.subject, nullptr}, {each.bound, nullptr}});
    } else if (justified.insert(next).second) {
      if (assumed.contains(next))
        needed.insert(next);
      if (!isTransparent(next) ||
          (uniforms.contains(next) && !isa<CastInst>(next)))
        continue;
      for (Use &operand : cast<User>(next)->operands())
        worklist.emplace_back(operand.get(), &operand);
      if (BinaryOperator *division = matchRemainder(next))
        worklist.emplace_back(division->getOperand(1),
                              &cast<User>(next)->getOperandUse(0));
    }
  }
}
