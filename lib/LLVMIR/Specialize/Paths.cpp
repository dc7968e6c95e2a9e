//===- Paths.cpp - Keeping a kernel's two paths apart ---------------------===//

#include "Paths.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

SmallVector<Instruction *>
kabi::copyForFastPath(Function &kernel, ArrayRef<Instruction *> slice) {
  DominatorTree dominators(kernel);
  BasicBlock &entry = kernel.front(),
             *fast = entry.getTerminator()->getSuccessor(1);
  SmallSetVector<Instruction *, 32> copies;
  for (Instruction *instruction : reverse(slice)) {
    auto isFast = [&](Use &use) {
      auto *user = cast<Instruction>(use.getUser());
      return copies.contains(user) || dominators.dominates({&entry, fast}, use);
    };
    if (none_of(instruction->uses(), isFast) ||
        (isa<CallInst>(instruction) && !isa<MinMaxIntrinsic>(instruction)))
      continue;
    Instruction *copy = instruction->clone();
    copy->insertBefore(instruction->getIterator());
    instruction->replaceUsesWithIf(copy, isFast);
    copies.insert(copy);
  }
  return to_vector(reverse(copies));
}

void kabi::reloadInGeneralPath(Function &kernel) {
  DominatorTree dominators(kernel);
  BasicBlock &entry = kernel.front(),
             *general = entry.getTerminator()->getSuccessor(0);
  auto isGeneral = [&](Use &use) {
    return dominators.dominates({&entry, general}, use);
  };
  IRBuilder<> builder(general, general->getFirstInsertionPt());
  Value *segment = builder.CreateLaunderInvariantGroup(
      builder.CreateIntrinsic(Intrinsic::amdgcn_kernarg_segment_ptr, {}));
  auto reload = [&](Value &value, uint64_t offset) {
    if (none_of(value.uses(), isGeneral))
      return;
    LoadInst *copy =
        builder.CreateAlignedLoad(value.getType(),
                                  builder.CreateConstInBoundsGEP1_64(
                                      builder.getInt8Ty(), segment, offset),
                                  commonAlignment(Align(16), offset));
    copy->setMetadata(LLVMContext::MD_invariant_load,
                      MDNode::get(kernel.getContext(), {}));
    value.replaceUsesWithIf(copy, isGeneral);
  };

  const DataLayout &layout = kernel.getDataLayout();
  uint64_t end = 0;
  for (Argument &argument : kernel.args()) {
    if (!argument.hasInRegAttr())
      break;
    uint64_t offset = alignTo(end, layout.getABITypeAlign(argument.getType()));
    // A second name for such a pointer would break its promise.
    if (!argument.hasNoAliasAttr())
      reload(argument, offset);
    end = offset + layout.getTypeAllocSize(argument.getType());
  }
  using namespace PatternMatch;
  for (Instruction &load : entry) {
    int64_t offset = 0;
    if (!isa<LoadInst>(load) ||
        !match(GetPointerBaseWithConstantOffset(load.getOperand(0), offset,
                                                layout),
               m_Intrinsic<Intrinsic::amdgcn_kernarg_segment_ptr>()))
      continue;
    // The backend joins these anew, without the dwords that are not needed.
    for (User *user : to_vector(load.users())) {
      uint64_t index;
      if (match(user, m_ExtractElt(m_Value(), m_ConstantInt(index))))
        reload(*user,
               offset + index * layout.getTypeStoreSize(user->getType()));
    }
    if (!load.getType()->isVectorTy())
      reload(load, offset);
  }
}
