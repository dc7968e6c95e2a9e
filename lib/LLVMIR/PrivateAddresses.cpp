//===- PrivateAddresses.cpp - Keeping 32-bit address sums -----------------===//

#include "kabi/LLVMIR/PrivateAddresses.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi;

bool kabi::rebaseWrappingSteps(Value &base) {
  if (base.getType() !=
      PointerType::get(base.getContext(), AMDGPUAS::PRIVATE_ADDRESS))
    return false;
  SmallVector<Value *> pointers = {&base};
  for (size_t i = 0; i < pointers.size(); ++i)
    for (User *user : pointers[i]->users())
      if (isa<GetElementPtrInst>(user) && user->getType() == base.getType())
        pointers.push_back(user);

  bool changed = false;
  for (Value *pointer : drop_begin(pointers)) {
    auto *step = cast<GetElementPtrInst>(pointer);
    if (step->isInBounds())
      continue;
    IRBuilder<> builder(step);
    Value *sum = builder.getInt32(0);
    for (; pointer != &base; pointer = cast<User>(pointer)->getOperand(0))
      sum = builder.CreateAdd(
          emitGEPOffset(&builder, step->getDataLayout(), cast<User>(pointer)),
          sum);
    step->replaceAllUsesWith(builder.CreatePtrAdd(&base, sum));
    step->eraseFromParent();
    changed = true;
  }
  return changed;
}

/// Whether an argument or a global is copied to `pointer`.
static bool isCopy(Value &pointer) {
  return any_of(pointer.users(), [&](User *user) {
    auto *copy = dyn_cast<MemTransferInst>(user);
    return copy ? isa<Argument, GlobalVariable>(
                      getUnderlyingObject(copy->getRawSource()))
                : isa<AddrSpaceCastInst>(user) && isCopy(*user);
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
