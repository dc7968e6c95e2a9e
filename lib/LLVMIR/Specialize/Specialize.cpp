//===- Specialize.cpp - Leaving launch-uniform work to the slice ----------===//

#include "../Slice.h"
#include "Division.h"
#include "Narrow.h"
#include "Strides.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kabi;

/// These keep the analyses quick, and the host's table within its limit.
static constexpr size_t maxSliceSize = 1000, maxCopiedSize = 1500,
                        maxDivisions = 200;
/// Two thirds of the SGPRs, and most of the 64 VGPRs that full occupancy
/// leaves.
static constexpr uint64_t maxPassedDwords = 68, maxCarriedDwords = 48;

namespace {
using Blocks = SmallVector<BasicBlock *>;

class Specializer {
public:
  Specializer(IRBuilder<> &slice, const HostFacts &facts)
      : slice(slice), kernel(*slice.GetInsertBlock()->getParent()),
        uniforms(slice, facts) {}

  Specialization run(function_ref<void()> hoist);

private:
  bool isPassed(Value *value) const;
  bool makeDefined(Value *root);
  bool thaw(FreezeInst &freeze);
  bool hoistDivision(Instruction &division);
  bool splitDivision(Instruction &division);
  std::optional<std::string> findShortage() const;
  std::optional<std::string> findObstacle(ArrayRef<BasicBlock *> blocks);
  Value *buildGuard(Assumptions needed, ArrayRef<BasicBlock *> fast,
                    IRBuilder<> &entry);
  unsigned assumeUnitStrides(ArrayRef<BasicBlock *> fast, Assumptions &needed);
  bool addFastPath(const Blocks &general);
  void expandDivisions(const Blocks &blocks, bool isFallback);

  IRBuilder<> &slice;
  Function &kernel;
  Uniforms uniforms;
  Specialization result;
};
} // namespace

/// What a dispatch passes is never poison.
bool Specializer::isPassed(Value *value) const {
  return isa<Argument>(value) ||
         (isa<LoadInst>(value) && uniforms.isInSlice(value));
}

/// Drops the flags that could make `root` poison, if nothing else could.
bool Specializer::makeDefined(Value *root) {
  constexpr size_t maxCone = 64;
  SmallSetVector<Value *, 16> cone;
  cone.insert(root);
  SmallVector<Instruction *> flagged;
  for (size_t i = 0; i < cone.size(); ++i) {
    Value *value = cone[i];
    if (isPassed(value) || isGuaranteedNotToBeUndefOrPoison(value))
      continue;
    if (!isa<BinaryOperator, CastInst, ICmpInst, PHINode, SelectInst,
             MinMaxIntrinsic>(value) ||
        cone.size() > maxCone ||
        canCreateUndefOrPoison(cast<Operator>(value),
                               /*ConsiderFlagsAndMetadata=*/false))
      return false;
    flagged.push_back(cast<Instruction>(value));
    cone.insert_range(
        drop_end(cast<User>(value)->operand_values(), isa<CallInst>(value)));
  }
  for (Instruction *instruction : flagged)
    instruction->dropPoisonGeneratingAnnotations();
  return true;
}

/// LLVM freezes the operands of a division that it shares with a remainder, or
/// what those are made of, which hides their ranges.
bool Specializer::thaw(FreezeInst &freeze) {
  auto isDivision = [&](User *user) {
    if (!cast<Instruction>(user)->isIntDivRem())
      return false;
    Value *divisor = user->getOperand(1);
    return uniforms.isVariable(isa<FreezeInst>(divisor)
                                   ? cast<User>(divisor)->getOperand(0)
                                   : divisor);
  };
  Value *value = freeze.getOperand(0);
  if (!isPassed(value) &&
      (none_of(freeze.users(), isDivision) || !makeDefined(value)))
    return false;
  freeze.replaceAllUsesWith(value);
  freeze.eraseFromParent();
  return result.isChanged = true;
}

/// The slice always runs, so there a division must not trap, nor may its
/// divisor be poison.
bool Specializer::hoistDivision(Instruction &division) {
  if (!division.isIntDivRem() || uniforms.isInSlice(&division) ||
      !all_of(division.operands(),
              [&](Value *value) { return uniforms.contains(value); }) ||
      !all_of(division.operands(),
              [&](Value *value) { return makeDefined(value); }))
    return false;
  Value *numerator = division.getOperand(0), *divisor = division.getOperand(1);
  auto *type = cast<IntegerType>(division.getType());
  Value *traps = slice.CreateIsNull(divisor);
  if (isSignedDivision(division)) {
    Value *isLeast = slice.CreateICmpEQ(
        numerator,
        ConstantInt::get(type, type->getMask().shl(type->getBitWidth() - 1)));
    traps = slice.CreateOr(
        traps, slice.CreateAnd(isLeast,
                               slice.CreateICmpEQ(
                                   divisor, Constant::getAllOnesValue(type))));
  }
  divisor = slice.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
  division.replaceAllUsesWith(slice.CreateBinOp(
      cast<BinaryOperator>(division).getOpcode(), numerator, divisor));
  division.eraseFromParent();
  return result.isChanged = true;
}

/// LLVM's vectorisers join divisions, which the chips do one by one anyway.
bool Specializer::splitDivision(Instruction &division) {
  auto *type = dyn_cast<FixedVectorType>(division.getType());
  if (!type || !division.isIntDivRem())
    return false;
  auto divisors = map_to_vector(seq(type->getNumElements()), [&](unsigned i) {
    return findScalarElement(division.getOperand(1), i);
  });
  if (!all_of(divisors,
              [&](Value *each) { return each && uniforms.isVariable(each); }))
    return false;
  IRBuilder<> body(&division);
  Value *vector = PoisonValue::get(type);
  for (auto [index, divisor] : enumerate(divisors)) {
    Value *numerator = findScalarElement(division.getOperand(0), index);
    if (!numerator)
      numerator = body.CreateExtractElement(division.getOperand(0), index);
    vector = body.CreateInsertElement(
        vector,
        body.CreateBinOp(cast<BinaryOperator>(division).getOpcode(), numerator,
                         divisor),
        index);
  }
  division.replaceAllUsesWith(vector);
  // The old vector of divisors would keep them in the segment.
  auto *old = dyn_cast<InsertElementInst>(division.getOperand(1));
  division.eraseFromParent();
  while (old && old->use_empty())
    std::exchange(old, dyn_cast<InsertElementInst>(old->getOperand(0)))
        ->eraseFromParent();
  return result.isChanged = true;
}

std::optional<std::string>
Specializer::findObstacle(ArrayRef<BasicBlock *> blocks) {
  if (kernel.hasOptSize())
    return "the kernel is optimised for size";
  if (kernel.getInstructionCount() > maxCopiedSize)
    return formatv("the kernel has more than {0} instructions", maxCopiedSize);
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block)
      if (auto *call = dyn_cast<CallBase>(&instruction);
          block->hasAddressTaken() ||
          (call && (call->cannotDuplicate() || call->isInlineAsm() ||
                    call->getType()->isTokenTy() || call->isTerminator())))
        return "the kernel has inline assembly, or another instruction that "
               "cannot be copied";
  // These stay wide, and so both paths would be short of registers.
  if (any_of(instructions(kernel), [](Instruction &each) {
        return each.getOpcode() == Instruction::Mul &&
               each.getType()->isVectorTy() &&
               each.getType()->isIntOrIntVectorTy(64);
      }))
    return "the kernel multiplies vectors of 64-bit integers";
  return std::nullopt;
}

/// Returns whether this group must take the general path.
Value *Specializer::buildGuard(Assumptions needed, ArrayRef<BasicBlock *> fast,
                               IRBuilder<> &entry) {
  // Small factors of a small product are as good as certain, and each frees the
  // upper half of its slot.
  for (size_t i = 0; i < needed.size(); ++i)
    if (auto *product = dyn_cast<Instruction>(needed[i]);
        product && product->getOpcode() == Instruction::Mul &&
        !isa<Constant>(product->getOperand(1)))
      for (Value *factor : product->operands())
        if (factor->getType()->isIntegerTy(64) &&
            !isa<Constant, SExtInst, ZExtInst>(factor))
          needed.insert(factor);

  SmallVector<Value *> operands = {slice.getInt32(getGroupLimit(kernel))};
  SmallSetVector<Function *, 3> ids;
  DenseSet<BasicBlock *> isFast(from_range, fast);
  for (Value *value : needed) {
    if (isGroupId(value)) {
      ids.insert(cast<CallInst>(value)->getCalledFunction());
      continue;
    }
    operands.push_back(value);
    value->replaceUsesWithIf(
        slice.CreateZExtOrTrunc(uniforms.getLow(value), value->getType()),
        [&](Use &use) {
          return isFast.contains(cast<Instruction>(use.getUser())->getParent());
        });
  }
  Value *limit = operands.size() == 1 ? operands[0]
                                      : uniforms.create("kabi.guard", operands);
  Value *largest = entry.getInt32(0);
  for (Function *id : ids)
    largest = entry.CreateOr(entry.CreateCall(id), largest);
  return entry.CreateICmpUGE(largest, limit);
}

/// Returns the gain. Divisions have too much to lose if a stride is not 1.
unsigned Specializer::assumeUnitStrides(ArrayRef<BasicBlock *> fast,
                                        Assumptions &needed) {
  if (any_of(instructions(kernel),
             [&](Instruction &each) { return uniforms.isDivision(&each); }))
    return 0;
  SetVector<Value *> strides;
  unsigned count = joinNeighbours(fast, uniforms, strides);
  for (Value *stride : strides)
    needed.insert(
        slice.CreateSelect(slice.CreateICmpEQ(stride, slice.getInt64(1)),
                           slice.getInt32(0), slice.getInt32(UINT32_MAX)));
  return 7 * count;
}

bool Specializer::addFastPath(const Blocks &general) {
  if (std::optional<std::string> obstacle = findObstacle(general)) {
    result.note = *obstacle;
    return false;
  }
  size_t size = 0;
  for (BasicBlock *block : general)
    size += block->size();

  // The copy lies under a branch, so that there is one tree of dominators.
  BasicBlock *entry = general.front()->getSinglePredecessor();
  ValueToValueMapTy copies;
  // The order of the blocks guides the backend, so the copy keeps it.
  for (BasicBlock &block :
       make_range(general.front()->getIterator(), kernel.end())) {
    BasicBlock *copy = CloneBasicBlock(&block, copies);
    copy->insertInto(&kernel, general.front());
    copies[&block] = copy;
  }
  Blocks fast = map_to_vector(general, [&](BasicBlock *block) {
    return cast<BasicBlock>(copies[block]);
  });
  remapInstructionsInBlocks(fast, copies);
  auto *branch =
      BranchInst::Create(general.front(), fast.front(), slice.getTrue());
  ReplaceInstWithInst(entry->getTerminator(), branch);
  Assumptions conditions;
  unsigned gain = assumeUnitStrides(fast, conditions);
  recoverDivisions(fast, uniforms, conditions);
  gain += foldStrides(fast, uniforms);
  Narrowing narrowing = narrowBlocks(fast, DominatorTree(kernel), uniforms);
  narrowing.gain += gain;
  narrowing.needed.insert_range(conditions);

  // The test takes instructions, and the copy takes time to compile.
  size_t price = 6 + count_if(narrowing.needed, isGroupId) + size / 12;
  if (narrowing.needed.empty() || narrowing.gain < price) {
    ReplaceInstWithInst(branch, BranchInst::Create(general.front()));
    DeleteDeadBlocks(fast);
    result.note = narrowing.needed.empty() || !narrowing.gain
                      ? "no index arithmetic would be cheaper in 32 bits"
                      : formatv("it would save about {0} instructions, and is "
                                "worth its code from {1}",
                                narrowing.gain, price)
                            .str();
    return false;
  }
  IRBuilder<> builder(branch);
  branch->setCondition(buildGuard(narrowing.needed, fast, builder));
  // With these weights the backend copies the test of which path ran into each,
  // where it folds.
  branch->setMetadata(
      LLVMContext::MD_prof,
      MDBuilder(kernel.getContext()).createUnlikelyBranchWeights());
  for (BasicBlock *block : reverse(fast))
    removeDeadCode(*block);
  // The same strides then serve both paths.
  foldStrides(general, uniforms);
  for (auto [slow, copy] : zip_equal(general, fast))
    result.paths.insert_range(ArrayRef<std::pair<BasicBlock *, Path>>{
        {slow, GeneralPath}, {copy, FastPath}});
  return true;
}

/// A path that typical launches do not take gets multipliers only for a few
/// bytes.
void Specializer::expandDivisions(const Blocks &blocks, bool isFallback) {
  SmallVector<Instruction *> divisions;
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block)
      if (uniforms.isDivision(&instruction) && divisions.size() < maxDivisions)
        divisions.push_back(&instruction);
  if (divisions.empty())
    return;
  if (isFallback && !all_equal(map_range(divisions, [](Instruction *each) {
        return each->getOperand(1);
      }))) {
    result.note = "its general path keeps its divisions, whose multipliers "
                  "would enlarge the segment";
    return;
  }
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  Assumptions nothing;
  Ranges ranges(blocks, dominators, uniforms, nothing);
  auto forms = map_to_vector(divisions, [&](Instruction *division) {
    Use &numerator = division->getOperandUse(0),
        &divisor = division->getOperandUse(1);
    return DivisionForm(*division, ranges.get(numerator, numerator),
                        ranges.get(divisor, divisor), uniforms);
  });

  for (auto [division, form] : zip_equal(divisions, forms)) {
    if (form.isBetterLeft(*division, loops, dominators))
      continue;
    IRBuilder<> body(division);
    Type *type = body.getIntNTy(form.width);
    bool isSigned = form.hasSignedNumerator || form.hasSignedDivisor;
    Value *numerator =
        body.CreateIntCast(division->getOperand(0), type, isSigned);
    Value *value =
        form.build(*division, numerator,
                   slice.CreateIntCast(division->getOperand(1), type, isSigned),
                   body, uniforms);
    division->replaceAllUsesWith(
        body.CreateIntCast(value, division->getType(), isSigned));
    division->eraseFromParent();
  }
  result.isChanged = true;
}

/// Returns how much of `value` is read, and so takes registers.
static uint64_t getUsedBytes(const Value &value, const DataLayout &layout) {
  // The loads through such a pointer count in its place.
  if (auto *argument = dyn_cast<Argument>(&value);
      argument && argument->hasByRefAttr())
    return 0;
  SmallPtrSet<const Value *, 8> lanes;
  for (const User *user : value.users()) {
    if (!isa<ExtractElementInst>(user) || !isa<Constant>(user->getOperand(1)))
      return layout.getTypeStoreSize(value.getType()).getKnownMinValue();
    lanes.insert(user->getOperand(1));
  }
  return lanes.size() *
         layout.getTypeStoreSize(value.getType()->getScalarType())
             .getKnownMinValue();
}

/// Where registers are short, the backend may answer any change with spills,
/// which cost more than cheaper indices save.
std::optional<std::string> Specializer::findShortage() const {
  auto countDwords = [&](auto &&values) {
    uint64_t bytes = 0;
    for (const Value &value : values)
      bytes += getUsedBytes(value, kernel.getDataLayout());
    return bytes / 4;
  };
  auto loads = make_filter_range(*slice.GetInsertBlock(), IsaPred<LoadInst>);
  if (countDwords(kernel.args()) + countDwords(loads) > maxPassedDwords)
    return formatv("the kernel reads more than {0} dwords of arguments",
                   maxPassedDwords);
  LoopInfo loops{DominatorTree(kernel)};
  for (Loop *loop : loops.getLoopsInPreorder())
    if (countDwords(loop->getHeader()->phis()) > maxCarriedDwords)
      return formatv("a loop carries more than {0} dwords", maxCarriedDwords);
  return std::nullopt;
}

Specialization Specializer::run(function_ref<void()> hoist) {
  result.isChanged = EliminateUnreachableBlocks(kernel);
  if (std::optional<std::string> shortage = findShortage()) {
    result.note = *shortage + ", so registers are short, and divisions stay";
    return result;
  }
  // Each of these may make more of the body uniform.
  constexpr unsigned maxRounds = 4;
  bool changed = true;
  for (unsigned round = 0; hoist(), changed && round < maxRounds; ++round) {
    if (slice.GetInsertBlock()->size() > maxSliceSize) {
      result.note = formatv(
          "more than {0} operations depend on arguments alone", maxSliceSize);
      return result;
    }
    changed = false;
    for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
      changed |=
          isa<FreezeInst>(instruction) && isHostInteger(instruction.getType())
              ? thaw(cast<FreezeInst>(instruction))
              : splitDivision(instruction) || hoistDivision(instruction);
  }

  // Both paths share the stack objects, which stay in a first block.
  BasicBlock *first = slice.GetInsertBlock()->getSingleSuccessor();
  BasicBlock *entry = first->splitBasicBlockBefore(first->begin());
  for (Instruction &instruction : make_early_inc_range(*first))
    if (auto *object = dyn_cast<AllocaInst>(&instruction);
        object && isa<Constant>(object->getArraySize()))
      object->moveBefore(entry->getTerminator()->getIterator());
  auto blocks = to_vector(ReversePostOrderTraversal<BasicBlock *>(first));
  bool hasFastPath = addFastPath(blocks);
  expandDivisions(blocks, hasFastPath);
  result.isChanged |= hasFastPath;
  if (result.isChanged)
    kernel.addFnAttr(cleanUpName);
  if (!hasFastPath)
    MergeBlockIntoPredecessor(first);
  return std::move(result);
}

Specialization kabi::specialize(IRBuilder<> &slice, const HostFacts &facts,
                                function_ref<void()> hoist) {
  return Specializer(slice, facts).run(hoist);
}
