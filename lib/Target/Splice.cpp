//===- Splice.cpp - Putting imported bodies back in kernels ---------------===//

#include "Splice.h"

#include "kabi/Analysis/Uses.h"
#include "kabi/Conversion/Passes.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kabi;

void kabi::promoteLoadedPointers(Function &body, ArrayRef<int32_t> roots) {
  SmallPtrSet<const Value *, 16> proven;
  for (Argument &parameter : body.args())
    if (is_contained(roots, int32_t(parameter.getArgNo())))
      proven.insert(&parameter);

  auto comesFromRoots = [&](LoadInst &load) {
    SmallVector<const Value *> worklist = {&load};
    SmallPtrSet<const Value *, 8> seen;
    while (!worklist.empty()) {
      const Value *object = worklist.pop_back_val();
      if (proven.contains(object) ||
          isa<ConstantPointerNull, UndefValue>(object) ||
          !seen.insert(object).second)
        continue;
      const auto *step = dyn_cast<LoadInst>(object);
      if (!step || !step->isSimple() ||
          !is_contained({FlatSpace, GlobalSpace, ConstantSpace},
                        step->getType()->getPointerAddressSpace()))
        return false;
      getUnderlyingObjects(step->getPointerOperand(), worklist, nullptr,
                           /*MaxLookup=*/0);
    }
    proven.insert_range(seen);
    return true;
  };

  SmallVector<LoadInst *> loads;
  Type *flat = PointerType::get(body.getContext(), FlatSpace);
  for (Instruction &instruction : instructions(body))
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      if (load->getType() == flat && comesFromRoots(*load))
        loads.push_back(load);
  for (LoadInst *load : loads) {
    IRBuilder<> builder(load);
    Instruction *global = load->clone();
    global->mutateType(builder.getPtrTy(GlobalSpace));
    load->replaceAllUsesWith(
        builder.CreateAddrSpaceCast(builder.Insert(global), flat));
    load->eraseFromParent();
  }
}

/// The body knows how it is to be compiled; the kernel knows what it is passed.
static void mergeAttributes(Function &kernel, const Function &body) {
  LLVMContext &context = kernel.getContext();
  AttrBuilder merged(context, body.getAttributes().getFnAttrs());
  auto takeFromKernel = [&](StringRef name) {
    merged.removeAttribute(name);
    if (kernel.hasFnAttribute(name))
      merged.addAttribute(kernel.getFnAttribute(name));
  };
  for (const AbsenceAttribute &absence : getAbsenceAttributes())
    takeFromKernel(absence.name);
  takeFromKernel(implicitBytesName);
  takeFromKernel(keepFlatName);
  // What was memory behind an argument may now be behind a loaded pointer.
  merged.removeAttribute(Attribute::Memory);

  AttributeList attributes = kernel.getAttributes();
  kernel.copyAttributesFrom(&body);
  kernel.setAttributes(
      attributes.removeFnAttributes(context).addFnAttributes(context, merged));
}

void kabi::spliceBody(CallInst &call) {
  Function &kernel = *call.getFunction();
  Function &body = *call.getCalledFunction();
  mergeAttributes(kernel, body);
  kernel.clearMetadata();
  kernel.copyMetadata(&body, 0);
  for (auto [parameter, operand] : zip_equal(body.args(), call.args()))
    parameter.replaceAllUsesWith(operand);

  // The call is the last thing that the kernel does, so the body's returns
  // serve.
  BasicBlock *head = call.getParent(), *entry = &body.getEntryBlock();
  head->getTerminator()->eraseFromParent();
  call.eraseFromParent();
  kernel.splice(kernel.end(), &body);
  BranchInst::Create(entry, head);
  MergeBlockIntoPredecessor(entry);

  // The backend loads arguments after the leading allocas, and no others count
  // as static for it.
  BasicBlock::iterator first = head->begin();
  for (Instruction &instruction : make_early_inc_range(*head)) {
    auto *alloca = dyn_cast<AllocaInst>(&instruction);
    if (alloca && alloca->isStaticAlloca() && alloca != &*first)
      alloca->moveBefore(first);
  }
  body.replaceAllUsesWith(&kernel);
  body.eraseFromParent();
}
