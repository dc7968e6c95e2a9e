//===- Splice.cpp - Putting imported bodies back in kernels ---------------===//

#include "Splice.h"

#include "kabi/Analysis/Uses.h"
#include "kabi/Conversion/Passes.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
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

/// Whether the kernel around `call` does more than fetch its operands.
static bool hasOtherCode(CallInst &call) {
  return !isa<ReturnInst>(call.getNextNode()) ||
         call.getFunction()->size() > 1 ||
         any_of(*call.getParent(), [&](Instruction &instruction) {
           auto *other = dyn_cast<CallInst>(&instruction);
           if (!other || other == &call)
             return !other && instruction.mayWriteToMemory();
           Function *callee = other->getCalledFunction();
           return !isa<MemCpyInst>(other) &&
                  !(callee &&
                    (getImplicitOfIntrinsic(callee->getName()) ||
                     (callee->isIntrinsic() && !callee->isTargetIntrinsic() &&
                      callee->isSpeculatable())));
         });
}

/// The optimiser inferred these of the body alone.
static void dropInferredAttributes(Function &body) {
  AttributeMask inferred;
  for (Attribute attribute : body.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() &&
        attribute.getKindAsString().starts_with("amdgpu-no-"))
      inferred.addAttribute(attribute);
  for (Attribute::AttrKind kind : {Attribute::NoFree, Attribute::NoReturn,
                                   Attribute::NoSync, Attribute::WillReturn})
    inferred.addAttribute(kind);
  body.removeFnAttrs(inferred.addAttribute("amdgpu-agpr-alloc"));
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

bool kabi::spliceBody(CallInst &call) {
  Function &kernel = *call.getFunction();
  Function &body = *call.getCalledFunction();
  bool isExtended = hasOtherCode(call);
  if (isExtended)
    dropInferredAttributes(body);
  mergeAttributes(kernel, body);
  kernel.clearMetadata();
  kernel.copyMetadata(&body, 0);
  for (auto [parameter, operand] : zip_equal(body.args(), call.args()))
    parameter.replaceAllUsesWith(operand);

  BasicBlock *head = call.getParent(), *entry = &body.getEntryBlock();
  BasicBlock *tail = head->splitBasicBlock(&call);
  call.eraseFromParent();
  head->getTerminator()->setSuccessor(0, entry);
  for (BasicBlock &block : body)
    if (isExtended && isa<ReturnInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(tail));
  SmallVector<AllocaInst *> objects;
  for (BasicBlock *block : {&kernel.front(), entry})
    for (Instruction &instruction : *block)
      if (auto *object = dyn_cast<AllocaInst>(&instruction);
          object && object->isStaticAlloca())
        objects.push_back(object);
  kernel.splice(tail->getIterator(), &body);
  if (!isExtended)
    tail->eraseFromParent();
  MergeBlockIntoPredecessor(entry);

  // The backend loads arguments after the leading allocas, and no others count
  // as static for it.
  for (AllocaInst *object : reverse(objects))
    if (object != &kernel.front().front())
      object->moveBefore(kernel.front().begin());
  body.replaceAllUsesWith(&kernel);
  body.eraseFromParent();
  return isExtended;
}
