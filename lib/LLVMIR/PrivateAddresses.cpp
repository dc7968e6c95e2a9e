//===- PrivateAddresses.cpp - Keeping 32-bit address sums -----------------===//

#include "kabi/LLVMIR/PrivateAddresses.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi;

/// Returns the steps from a private `base` that are not known to stay in
/// bounds, each after those that lead to it.
static SmallVector<GetElementPtrInst *> findLooseSteps(Value &base) {
  if (base.getType() !=
      PointerType::get(base.getContext(), AMDGPUAS::PRIVATE_ADDRESS))
    return {};
  SmallVector<Value *> pointers = {&base};
  for (size_t i = 0; i < pointers.size(); ++i)
    for (User *user : pointers[i]->users())
      if (isa<GetElementPtrInst>(user) && user->getType() == base.getType())
        pointers.push_back(user);
  SmallVector<GetElementPtrInst *> steps;
  for (Value *pointer : drop_begin(pointers))
    if (auto *step = cast<GetElementPtrInst>(pointer); !step->isInBounds())
      steps.push_back(step);
  return steps;
}

/// Returns the bytes from `base` to `step`, modulo 2^32.
static Value *emitOffset(IRBuilder<> &builder, Value &base,
                         GetElementPtrInst &step) {
  Value *sum = builder.getInt32(0);
  for (Value *link = &step; link != &base;
       link = cast<User>(link)->getOperand(0))
    sum = builder.CreateAdd(
        emitGEPOffset(&builder, step.getDataLayout(), cast<User>(link)), sum);
  return sum;
}

bool kabi::rebaseWrappingSteps(Value &base) {
  SmallVector<GetElementPtrInst *> steps = findLooseSteps(base);
  for (GetElementPtrInst *step : steps) {
    IRBuilder<> builder(step);
    step->replaceAllUsesWith(
        builder.CreatePtrAdd(&base, emitOffset(builder, base, *step)));
    step->eraseFromParent();
  }
  return !steps.empty();
}

/// If the offset from `base` to `step` may wrap, returns the log2 of a unit
/// that divides it.
static std::optional<unsigned> getWrappingUnit(Value &base,
                                               GetElementPtrInst &step) {
  SmallMapVector<Value *, APInt, 4> scales;
  APInt constant(32, 0);
  for (Value *link = &step; link != &base;
       link = cast<User>(link)->getOperand(0))
    if (!cast<GEPOperator>(link)->collectOffset(step.getDataLayout(), 32,
                                                scales, constant))
      return std::nullopt;
  // No vector has wider elements.
  unsigned unit = std::min(constant.countr_zero(), 4U);
  ConstantRange total(constant.sext(64));
  for (auto &[index, scale] : scales) {
    unit = std::min(unit, scale.countr_zero());
    KnownBits bits = computeKnownBits(index, step.getDataLayout());
    total = total.add(ConstantRange::fromKnownBits(bits.sextOrTrunc(32), true)
                          .signExtend(64)
                          .multiply(scale.sext(64)));
  }
  if (total.getSignedMin().sge(INT32_MIN) &&
      total.getSignedMax().sle(UINT32_MAX))
    return std::nullopt;
  return unit;
}

void kabi::wrapStackIndices(Function &function) {
  for (Instruction &object : function.front()) {
    if (!isa<AllocaInst>(object))
      continue;
    SmallVector<GetElementPtrInst *> steps = findLooseSteps(object);
    // Last steps first, so that those which only lead to them fall away.
    for (GetElementPtrInst *step : reverse(steps)) {
      if (step->use_empty()) {
        step->eraseFromParent();
      } else if (std::optional<unsigned> unit =
                     getWrappingUnit(object, *step)) {
        IRBuilder<> builder(step);
        step->replaceAllUsesWith(builder.CreateGEP(
            ArrayType::get(builder.getInt8Ty(), 1 << *unit), &object,
            builder.CreateLShr(emitOffset(builder, object, *step), *unit)));
        step->eraseFromParent();
      }
    }
  }
}

/// Whether anything is copied to `pointer`. Any source counts, as the optimiser
/// may yet trace it to constant memory.
static bool isCopy(Value &pointer) {
  return any_of(pointer.users(), [&](User *user) {
    if (auto *copy = dyn_cast<MemTransferInst>(user))
      return copy->getRawDest() == &pointer;
    auto *step = dyn_cast<GetElementPtrInst>(user);
    return (isa<AddrSpaceCastInst>(user) ||
            (step && step->hasAllZeroIndices())) &&
           isCopy(*user);
  });
}

PreservedAnalyses RebaseStackCopies::run(Function &function,
                                         FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &instruction : function.front())
    if (isa<AllocaInst>(instruction) && isCopy(instruction))
      changed |= rebaseWrappingSteps(instruction);
  return changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                 : PreservedAnalyses::all();
}
