//===- WrappingIndices.cpp - Hiding indices that may wrap -----------------===//

#include "BackendPasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

/// Returns the uses of the narrow values that addresses sign-extend, but for
/// those with a bit to spare. The difference of two of these cannot wrap.
static SetVector<Use *> findIndices(Function &function) {
  const DataLayout &layout = function.getDataLayout();
  SetVector<Use *> found;
  for (Instruction &instruction : instructions(function)) {
    auto *step = dyn_cast<GetElementPtrInst>(&instruction);
    if (!step || step->getType()->isVectorTy())
      continue;
    for (Use &index : step->indices()) {
      auto *extension = dyn_cast<SExtInst>(index);
      Use &narrow = extension ? extension->getOperandUse(0) : index;
      if (narrow->getType()->getIntegerBitWidth() <
              layout.getIndexTypeSizeInBits(step->getType()) &&
          !isa<ConstantInt>(narrow) && ComputeNumSignBits(narrow, layout) == 1)
        found.insert(&narrow);
    }
  }
  return found;
}

SmallVector<WeakVH> kabi::hideIndices(Function &function) {
  SmallVector<WeakVH> freezes;
  // With one freeze for each value, addresses may still share an index.
  DenseMap<Value *, Value *> shared;
  for (Use *use : findIndices(function)) {
    Value *index = use->get(), *standIn = shared.lookup(index);
    if (!standIn) {
      auto *source = dyn_cast<Instruction>(index);
      std::optional<BasicBlock::iterator> top =
          source ? source->getInsertionPointAfterDef()
                 : function.front().getFirstNonPHIOrDbgOrAlloca();
      standIn = freezes.emplace_back(new FreezeInst(
          index, "",
          top.value_or(cast<Instruction>(use->getUser())->getIterator())));
      if (top)
        shared[index] = standIn;
    }
    use->set(standIn);
  }
  return freezes;
}

bool kabi::revealIndices(ArrayRef<WeakVH> freezes) {
  for (Value *value : freezes) {
    if (auto *freeze = cast_or_null<FreezeInst>(value)) {
      freeze->replaceAllUsesWith(freeze->getOperand(0));
      freeze->eraseFromParent();
    }
  }
  return !freezes.empty();
}
