//===- Splice.cpp - Putting bodies back in their kernels ------------------===//

#include "kabi/LLVMIR/Splice.h"

#include "Specialize/Paths.h"
#include "kabi/LLVMIR/Kernels.h"
#include "kabi/LLVMIR/Optimized.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::AMDGPUAS;
using namespace kabi;

void kabi::promoteLoadedPointers(Function &body, ArrayRef<int32_t> roots) {
  SmallPtrSet<const Value *, 16> proven, refuted;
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
      if (!step || !step->isSimple() || refuted.contains(step) ||
          !is_contained({FLAT_ADDRESS, GLOBAL_ADDRESS, CONSTANT_ADDRESS},
                        step->getType()->getPointerAddressSpace())) {
        refuted.insert(&load);
        return false;
      }
      getUnderlyingObjects(step->getPointerOperand(), worklist, nullptr,
                           /*MaxLookup=*/0);
    }
    proven.insert_range(seen);
    return true;
  };

  SmallVector<LoadInst *> loads;
  Type *flat = PointerType::get(body.getContext(), FLAT_ADDRESS);
  for (Instruction &instruction : instructions(body))
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      if (load->getType() == flat && comesFromRoots(*load))
        loads.push_back(load);
  for (LoadInst *load : loads) {
    IRBuilder<> builder(load);
    Instruction *global = load->clone();
    global->mutateType(builder.getPtrTy(GLOBAL_ADDRESS));
    load->replaceAllUsesWith(
        builder.CreateAddrSpaceCast(builder.Insert(global), flat));
    load->eraseFromParent();
  }
}

/// The body knows how it is to be compiled; the kernel knows what it is passed.
static void mergeAttributes(Function &kernel, Function &body,
                            ArrayRef<StringRef> kept, bool isAlone) {
  // The optimiser inferred these of the body alone.
  if (!isAlone) {
    dropAbsenceClaims(body);
    body.removeFnAttr("amdgpu-agpr-alloc");
    for (Attribute::AttrKind kind : {Attribute::NoFree, Attribute::NoReturn,
                                     Attribute::NoSync, Attribute::WillReturn})
      body.removeFnAttr(kind);
    for (Instruction &instruction : instructions(body))
      instruction.setMetadata("amdgpu.noclobber", nullptr);
  }
  LLVMContext &context = kernel.getContext();
  AttrBuilder merged(context, body.getAttributes().getFnAttrs());
  for (StringRef name : kept) {
    merged.removeAttribute(name);
    if (kernel.hasFnAttribute(name))
      merged.addAttribute(kernel.getFnAttribute(name));
  }
  // What was memory behind an argument may now be behind a loaded pointer.
  merged.removeAttribute(Attribute::Memory);

  AttributeList attributes = kernel.getAttributes();
  kernel.copyAttributesFrom(&body);
  kernel.setAttributes(
      attributes.removeFnAttributes(context).addFnAttributes(context, merged));
}

/// Moves arithmetic back to where it is needed, though not into a loop.
static void sink(Function &kernel, ArrayRef<Instruction *> slice) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  for (Instruction *instruction : reverse(slice)) {
    BasicBlock *target = nullptr;
    for (Use &use : instruction->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      auto *phi = dyn_cast<PHINode>(user);
      BasicBlock *block = phi ? phi->getIncomingBlock(use) : user->getParent();
      if (dominators.isReachableFromEntry(block))
        target = dominators.findNearestCommonDominator(target ? target : block,
                                                       block);
    }
    while (Loop *loop = loops.getLoopFor(target))
      target = dominators[loop->getHeader()]->getIDom()->getBlock();
    if (target && target != instruction->getParent())
      instruction->moveBefore(target->getFirstInsertionPt());
  }
}

/// Hands the location that the cut left on `marker` to what computes its value.
static void restoreLocations(Instruction &marker) {
  SmallVector<Value *> worklist(marker.operands());
  while (!worklist.empty()) {
    auto *source = dyn_cast<Instruction>(worklist.pop_back_val());
    if (!source || source->getDebugLoc() || source->mayReadFromMemory())
      continue;
    source->setDebugLoc(marker.getDebugLoc());
    append_range(worklist, source->operands());
  }
  marker.eraseFromParent();
}

void kabi::spliceBody(CallInst &call, ArrayRef<StringRef> kept, bool isAlone,
                      bool hasFastPath) {
  hasFastPath &=
      call.getCalledFunction()->front().getTerminator()->getNumSuccessors() ==
      2;
  Function &kernel = *call.getFunction();
  Function &body = *call.getCalledFunction();
  mergeAttributes(kernel, body, kept, isAlone);
  kernel.clearMetadata();
  kernel.copyMetadata(&body, 0);
  for (auto [parameter, operand] : zip_equal(body.args(), call.args()))
    parameter.replaceAllUsesWith(operand);
  for (Instruction &marker : make_early_inc_range(body.front()))
    if (isa<FreezeInst>(marker) && marker.use_empty() && marker.getDebugLoc())
      restoreLocations(marker);

  BasicBlock *head = call.getParent(), *entry = &body.getEntryBlock();
  BasicBlock *tail = head->splitBasicBlock(&call);
  call.eraseFromParent();
  head->getTerminator()->setSuccessor(0, entry);
  for (BasicBlock &block : body)
    if (!isAlone && isa<ReturnInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(tail));
  SmallVector<AllocaInst *> objects;
  for (BasicBlock *block : {&kernel.front(), entry})
    for (Instruction &instruction : *block)
      if (auto *object = dyn_cast<AllocaInst>(&instruction);
          object && object->isStaticAlloca())
        objects.push_back(object);
  kernel.splice(tail->getIterator(), &body);
  if (isAlone)
    tail->eraseFromParent();
  auto slice = filter_to_vector(make_pointer_range(*head), [](Instruction *op) {
    return !op->mayReadFromMemory() && isSafeToSpeculativelyExecute(op);
  });
  MergeBlockIntoPredecessor(entry);
  if (isAlone && hasFastPath)
    sink(kernel, copyForFastPath(kernel, slice));
  if (isAlone)
    sink(kernel, slice);
  if (isAlone && hasFastPath)
    reloadInGeneralPath(kernel);

  // The backend loads arguments after the leading allocas, and no others count
  // as static for it.
  for (AllocaInst *object : reverse(objects))
    if (object != &kernel.front().front())
      object->moveBefore(kernel.front().begin());
  body.replaceAllUsesWith(&kernel);
  body.eraseFromParent();
}
