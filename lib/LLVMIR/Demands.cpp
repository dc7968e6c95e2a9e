//===- Demands.cpp - The bits of arguments that matter --------------------===//

#include "Slice.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace kabi;

/// Bits of `value` that are not demanded are about to change, so flags that
/// speak of them may no longer hold.
static void dropAssumptions(Value &value, DemandedBits &demands) {
  SmallVector<Value *> worklist = {&value};
  SmallPtrSet<Value *, 16> seen;
  while (!worklist.empty()) {
    for (User *user : worklist.pop_back_val()->users()) {
      auto *instruction = cast<Instruction>(user);
      if (!instruction->getType()->isIntOrIntVectorTy() ||
          !seen.insert(user).second)
        continue;
      instruction->dropPoisonGeneratingAnnotations();
      if (!demands.getDemandedBits(instruction).isAllOnes())
        worklist.push_back(instruction);
    }
  }
}

void kabi::maskIgnoredBits(IRBuilder<> &slice) {
  BasicBlock &head = *slice.GetInsertBlock();
  Function &kernel = *head.getParent();
  AssumptionCache assumptions(kernel);
  DominatorTree dominators(kernel);
  DemandedBits demands(kernel, assumptions, dominators);

  SmallVector<std::pair<Value *, APInt>> masks;
  for (Value *value : concat<Value *>(make_pointer_range(kernel.args()),
                                      make_pointer_range(head))) {
    auto *type = dyn_cast<IntegerType>(value->getType());
    auto *load = dyn_cast<LoadInst>(value);
    // Hidden fields are passed whole.
    if (!type || type->getBitWidth() < 16 || value->use_empty() ||
        (load &&
         !isa<Argument>(getUnderlyingObject(load->getPointerOperand()))))
      continue;
    unsigned width = type->getBitWidth();
    APInt demanded(width, 0);
    // LLVM asks for the size of the user's type, which a store does not have.
    for (Use &use : value->uses())
      demanded |= use.getUser()->getType()->isIntOrIntVectorTy()
                      ? demands.getDemandedBits(&use)
                      : APInt::getAllOnes(width);
    unsigned low = demanded.countr_zero(), high = demanded.getActiveBits();
    if (low >= width / 2 || high <= width - width / 2)
      masks.emplace_back(
          value,
          APInt::getBitsSet(width, high ? alignDown(low, 8) : 0,
                            std::min<unsigned>(alignTo(high, 8), width)));
  }
  for (auto &[value, mask] : masks)
    dropAssumptions(*value, demands);
  for (auto &[value, mask] : masks) {
    Value *masked =
        mask.isZero() ? slice.getInt(mask) : slice.CreateAnd(value, mask);
    value->replaceUsesWithIf(masked,
                             [&](Use &use) { return use.getUser() != masked; });
  }
}
