//===- StackCopies.cpp - Moving stack objects out of a body ---------------===//

#include "Slice.h"

#include "kabi/LLVMIR/PrivateAddresses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kabi;

/// Whether all the uses of `object` but `fill` are reads, here or in callees,
/// that `redirect` can handle.
static bool isOnlyReadAfter(AllocaInst &object, const MemCpyInst &fill) {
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
          use->getType()->getPointerAddressSpace() != AMDGPUAS::FLAT_ADDRESS ||
          call->isPassPointeeByValueArgument(use.getOperandNo()) ||
          !callsLeft--)
        return false;
      pointers.push_back(callee->getArg(use.getOperandNo()));
    }
  }
  return true;
}

/// Makes the users of `pointer` use `flat`, which may be the same value.
/// Callees are cloned, as they may have been specialised for the stack.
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

SmallVector<Value *> kabi::hoistCopies(IRBuilder<> &slice) {
  BasicBlock &entry = *slice.GetInsertBlock()->getNextNode();
  const DataLayout &dataLayout = entry.getDataLayout();
  SmallVector<MemCpyInst *> fills;
  for (Instruction &instruction : instructions(entry.getParent()))
    if (auto *fill = dyn_cast<MemCpyInst>(&instruction);
        fill && !fill->isVolatile())
      fills.push_back(fill);

  SmallVector<Value *> copies;
  for (MemCpyInst *fill : fills) {
    int64_t to = 0, from = 0;
    auto *object =
        dyn_cast<AllocaInst>(stripSteps(fill->getRawDest(), to, dataLayout));
    auto *argument =
        dyn_cast<Argument>(stripSteps(fill->getRawSource(), from, dataLayout));
    auto *length = dyn_cast<ConstantInt>(fill->getLength());
    uint64_t size = length ? length->getLimitedValue(UINT32_MAX) : 0;
    if (!object || !argument || !size || to || from < 0 ||
        object->getParent() != &entry ||
        object->getAllocationSize(dataLayout) != TypeSize::getFixed(size) ||
        from + size > getDispatchBytes(*argument) ||
        !isOnlyReadAfter(*object, *fill))
      continue;
    AllocaInst *copy =
        slice.CreateAlloca(ArrayType::get(slice.getInt8Ty(), size));
    copy->setAlignment(object->getAlign());
    slice.CreateMemCpy(
        copy, {}, slice.CreateConstGEP1_64(slice.getInt8Ty(), argument, from),
        {}, size);
    copies.push_back(slice.CreateAddrSpaceCast(copy, slice.getPtrTy()));
    fill->eraseFromParent();
    redirect(*object, *copies.back());
    object->eraseFromParent();
  }
  return copies;
}
