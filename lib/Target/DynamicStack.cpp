//===- DynamicStack.cpp - Stack objects of dynamic size or place ----------===//
//
// LLVM 22 makes and frees these by moving the stack pointer, which all lanes of
// a wave share. So one branch frees what the lanes of another still use. It
// also confuses what that pointer counts: a lane's bytes with flat scratch, and
// a wave's without.
//
// Here each lane keeps the top of its own objects, and the stack pointer just
// stays above all of them, for the sake of calls. Lanes that make an object
// together still get one address, as earlier passes have relied on that.
//
//===----------------------------------------------------------------------===//

#include "BackendPasses.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace kabi;

Instruction *kabi::gatherStaticObjects(Function &function) {
  Instruction *rest = nullptr;
  for (Instruction &instruction : make_early_inc_range(function.front())) {
    auto *object = dyn_cast<AllocaInst>(&instruction);
    if (!object || !object->isStaticAlloca())
      rest = rest ? rest : &instruction;
    else if (rest)
      object->moveBefore(rest->getIterator());
  }
  return rest;
}

namespace {
class LaneStack {
public:
  LaneStack(Function &function, StackKind kind);

  void replace(Instruction &instruction);
  /// Turns the top from a variable into values.
  void finish();

private:
  Value *allocate(AllocaInst &object);
  /// Returns the highest top of the active lanes.
  Value *getTop() {
    return findLargest(builder.CreateLoad(builder.getInt32Ty(), top),
                       builder.getInt32(0));
  }
  void setTop(Value *address);
  Value *findLargest(Value *value, Value *least);
  Value *alignUp(Value *address, Align align) {
    return builder.CreateAnd(
        builder.CreateAdd(address, builder.getInt32(align.value() - 1)),
        builder.getInt32(~uint32_t(align.value() - 1)));
  }
  Value *getLanesWith(Value *condition) {
    return builder.CreateIntrinsic(Intrinsic::amdgcn_ballot,
                                   builder.getIntNTy(kind.waveSize), condition);
  }
  Value *toInteger(Value *pointer) {
    return builder.CreatePtrToInt(pointer, builder.getInt32Ty());
  }

  IRBuilder<> builder;
  StackKind kind;
  AllocaInst *top;
  /// The lanes that have entered the function.
  Value *allLanes;
};
} // namespace

LaneStack::LaneStack(Function &function, StackKind kind)
    : builder(gatherStaticObjects(function)), kind(kind) {
  top = builder.CreateAlloca(builder.getInt32Ty());
  allLanes = getLanesWith(builder.getTrue());
  // One object that LLVM takes for dynamic makes it keep a frame pointer, and
  // tell the runtime. Its address is the stack pointer.
  Value *start = toInteger(builder.CreateAlloca(
      builder.getInt8Ty(), builder.CreateFreeze(builder.getInt32(0))));
  builder.CreateStore(
      kind.isFlat ? start : builder.CreateLShr(start, Log2_32(kind.waveSize)),
      top);
}

/// Returns the largest of `least` and each active lane's `value`. Unlike
/// LLVM's reduction, this visits few lanes, and is right if none is active.
Value *LaneStack::findLargest(Value *value, Value *least) {
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *after = SplitBlock(before, builder.GetInsertPoint());
  BasicBlock *test = SplitBlock(before, before->getTerminator());
  BasicBlock *raise = SplitBlock(test, test->getTerminator());
  raise->getTerminator()->setSuccessor(0, test);
  test->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(test);
  PHINode *largest = builder.CreatePHI(value->getType(), 2);
  Value *above = getLanesWith(builder.CreateICmpUGT(value, largest));
  builder.CreateCondBr(builder.CreateIsNull(above), after, raise);

  builder.SetInsertPoint(raise->getTerminator());
  Value *lane = builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, above, builder.getTrue()),
      builder.getInt32Ty());
  largest->addIncoming(least, before);
  largest->addIncoming(builder.CreateIntrinsic(Intrinsic::amdgcn_readlane,
                                               value->getType(), {value, lane}),
                       raise);
  builder.SetInsertPoint(&after->front());
  return largest;
}

void LaneStack::setTop(Value *address) {
  builder.CreateStore(address, top);
  // The stack pointer is saved and restored in units of the wave size.
  constexpr Align frameAlign = Align::Constant<16>();
  Value *needed =
      kind.isFlat ? builder.CreateLShr(alignUp(address, Align(kind.waveSize)),
                                       Log2_32(kind.waveSize))
                  : alignUp(address, frameAlign);
  // It cannot sink while some lanes wait, as they may need all that it covers.
  Value *saved = builder.CreateStackSave();
  Value *hasAll =
      builder.CreateICmpEQ(getLanesWith(builder.getTrue()), allLanes);
  Value *least =
      builder.CreateSelect(hasAll, builder.getInt32(0), toInteger(saved));
  builder.CreateStackRestore(
      builder.CreateIntToPtr(findLargest(needed, least), saved->getType()));
}

Value *LaneStack::allocate(AllocaInst &object) {
  Value *bytes = builder.CreateMul(
      builder.CreateZExtOrTrunc(object.getArraySize(), builder.getInt32Ty()),
      builder.getInt32(
          object.getDataLayout().getTypeAllocSize(object.getAllocatedType())));
  Value *address = alignUp(getTop(), object.getAlign());
  setTop(builder.CreateAdd(address, bytes));
  return address;
}

static bool isCallOf(const Instruction &instruction, Intrinsic::ID id) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == id;
}

void LaneStack::replace(Instruction &instruction) {
  builder.SetInsertPoint(&instruction);
  if (isCallOf(instruction, Intrinsic::stackrestore)) {
    setTop(toInteger(instruction.getOperand(0)));
  } else {
    for (User *user : make_early_inc_range(instruction.users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        marker->eraseFromParent();
    auto *object = dyn_cast<AllocaInst>(&instruction);
    instruction.replaceAllUsesWith(builder.CreateIntToPtr(
        object ? allocate(*object) : getTop(), instruction.getType()));
  }
  instruction.eraseFromParent();
}

void LaneStack::finish() {
  DominatorTree dominators(*top->getFunction());
  PromoteMemToReg(top, dominators);
}

bool kabi::repairDynamicStack(Function &function, StackKind kind) {
  SmallVector<Instruction *> found;
  for (Instruction &instruction : instructions(function)) {
    auto *object = dyn_cast<AllocaInst>(&instruction);
    if (object ? !object->isStaticAlloca()
               : isCallOf(instruction, Intrinsic::stacksave) ||
                     isCallOf(instruction, Intrinsic::stackrestore))
      found.push_back(&instruction);
  }
  if (none_of(found, IsaPred<AllocaInst>)) {
    // There is nothing to free, and a restore could round down into the frame.
    for (Instruction *call : found)
      if (isCallOf(*call, Intrinsic::stackrestore))
        call->eraseFromParent();
    return !found.empty();
  }
  LaneStack stack(function, kind);
  for (Instruction *instruction : found)
    stack.replace(*instruction);
  stack.finish();
  return true;
}
