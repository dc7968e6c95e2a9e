//===- StackCopies.cpp - Moving stack objects out of a body ---------------===//

#include "StackCopies.h"

#include "kabi/Dialect/KABIDialect.h"
#include "kabi/Target/PrivateAddresses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kabi;

bool kabi::isOnlyReadAfter(AllocaInst &object, const MemCpyInst &fill) {
  // Each call gets a clone, so their number is bounded; this ends recursion
  // too.
  unsigned callsLeft = 32;
  SmallVector<Value *> pointers = {&object};
  while (!pointers.empty()) {
    for (Use &use : pointers.pop_back_val()->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (user == &fill || isa<LoadInst>(user) || user->isLifetimeStartOrEnd())
        continue;
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user) &&
          user->getType()->isPointerTy()) {
        pointers.push_back(user);
        continue;
      }
      if (auto *copy = dyn_cast<MemTransferInst>(user);
          copy && &use == &copy->getRawSourceUse())
        continue;
      auto *call = dyn_cast<CallInst>(user);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isDeclaration() ||
          use.getOperandNo() >= callee->arg_size() ||
          use->getType()->getPointerAddressSpace() != FlatSpace ||
          call->isPassPointeeByValueArgument(use.getOperandNo()) ||
          !callsLeft--)
        return false;
      pointers.push_back(callee->getArg(use.getOperandNo()));
    }
  }
  return true;
}

/// Makes the users of `pointer` use `flat`, which may be the same value.
static void redirect(Value &pointer, Value &flat) {
  rebaseWrappingSteps(pointer);
  for (Use *use : to_vector(make_pointer_range(pointer.uses()))) {
    auto *user = cast<Instruction>(use->getUser());
    if (user->isLifetimeStartOrEnd() || isa<AddrSpaceCastInst>(user)) {
      redirect(*user, flat);
      user->eraseFromParent();
      continue;
    }
    use->set(&flat);
    user->setMetadata(LLVMContext::MD_noalias_addrspace, nullptr);
    if (isa<GetElementPtrInst>(user)) {
      user->mutateType(flat.getType());
      redirect(*user, *user);
    } else if (auto *copy = dyn_cast<MemTransferInst>(user)) {
      copy->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          copy->getModule(), copy->getIntrinsicID(),
          {copy->getRawDest()->getType(), flat.getType(),
           copy->getLength()->getType()}));
    } else if (auto *call = dyn_cast<CallInst>(user)) {
      ValueToValueMapTy mapping;
      Function *clone = CloneFunction(call->getCalledFunction(), mapping);
      call->setCalledFunction(clone);
      Argument &parameter = *clone->getArg(use->getOperandNo());
      redirect(parameter, parameter);
    }
  }
}

void kabi::makeFlat(AllocaInst &object, Value &flat) {
  redirect(object, flat);
  object.eraseFromParent();
}
