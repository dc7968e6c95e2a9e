//===- WrappingIndices.cpp - Hiding index arithmetic that wraps -----------===//

#include "WrappingIndices.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// Whether `value` is arithmetic that gives the same in any wider type.
static bool isExact(const Value *value) {
  if (const auto *op = dyn_cast<OverflowingBinaryOperator>(value))
    return op->hasNoSignedWrap();
  return match(value, m_DisjointOr(m_Value(), m_Value()));
}

/// Whether `phi` goes up or down in steps that may wrap.
static bool countsAround(PHINode &phi) {
  BinaryOperator *step;
  Value *start, *amount;
  return matchSimpleRecurrence(&phi, step, start, amount) && !isExact(step);
}

/// Appends the narrow values that are sign-extended to make the index `use`.
static void findNarrow(Use &use, unsigned width, SmallVectorImpl<Use *> &narrow,
                       unsigned depth = 0) {
  constexpr unsigned maxDepth = 3;
  if (!use->getType()->isIntegerTy())
    return;
  if (use->getType()->getIntegerBitWidth() < width)
    narrow.push_back(&use);
  // The backend moves constants out of an index before it reduces that.
  else if (depth < maxDepth &&
           (isa<SExtInst>(use) ||
            match(use.get(), m_AddLike(m_Value(), m_ConstantInt()))))
    findNarrow(cast<Instruction>(use)->getOperandUse(0), width, narrow,
               depth + 1);
}

void kabi::hideWrappingIndices(Function &function, const SimplifyQuery &query) {
  SmallVector<Use *> worklist;
  for (Instruction &instruction : instructions(function))
    if (auto *step = dyn_cast<GetElementPtrInst>(&instruction))
      for (Use &index : step->indices())
        findNarrow(index, query.DL.getIndexTypeSizeInBits(step->getType()),
                   worklist);

  // What stands for each value. With one freeze for all its uses, indices that
  // differ by exact arithmetic alone are still reduced.
  DenseMap<Value *, Value *> standIns;
  SmallVector<Use *> uses;
  while (!worklist.empty()) {
    Use *use = worklist.pop_back_val();
    auto *value = dyn_cast<Instruction>(use->get());
    if (!isa_and_nonnull<BinaryOperator, TruncInst, PHINode>(value))
      continue;
    uses.push_back(use);
    auto [entry, isNew] = standIns.try_emplace(value, value);
    if (!isNew)
      continue;
    auto *phi = dyn_cast<PHINode>(value);
    if (phi ? !countsAround(*phi) : isExact(value))
      append_range(worklist, make_pointer_range(value->operands()));
    else if (auto next = value->getInsertionPointAfterDef();
             next && ComputeNumSignBits(value, query.DL, query.AC, value,
                                        query.DT) == 1)
      entry->second = new FreezeInst(value, "", *next);
  }
  for (Use *use : uses)
    use->set(standIns.lookup_or(use->get(), use->get()));
}
