//===- DynamicStack.cpp - Stack objects of dynamic size or place ----------===//
//
// The stack pointer counts a lane's bytes with flat scratch, and those of a
// whole wave without. LLVM 22 takes the first for granted in the address of a
// dynamic object, and the second wherever it moves, saves or restores the
// pointer.
//
//===----------------------------------------------------------------------===//

#include "BackendPasses.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

static void replaceAddress(AllocaInst &object,
                           function_ref<Value *(IRBuilder<> &, Value *)> map) {
  IRBuilder<> builder(object.getNextNode());
  Value *given = builder.CreatePtrToInt(&object, builder.getInt32Ty());
  Value *meant = builder.CreateIntToPtr(map(builder, given), object.getType());
  object.replaceUsesWithIf(meant, [&](Use &use) {
    auto *user = cast<Instruction>(use.getUser());
    return user != given && !user->isLifetimeStartOrEnd();
  });
}

/// Returns the stack pointer divided by the wave size, rounded down.
static Value *getStackLevel(IRBuilder<> &builder) {
  return builder.CreatePtrToInt(builder.CreateStackSave(),
                                builder.getInt32Ty());
}

static void setStackLevel(IRBuilder<> &builder, Value *level) {
  builder.CreateStackRestore(builder.CreateIntToPtr(
      level, builder.GetInsertBlock()->getDataLayout().getAllocaPtrType(
                 builder.getContext())));
}

static Value *divideRoundingUp(IRBuilder<> &builder, Value *value, Align by) {
  return builder.CreateLShr(
      builder.CreateAdd(value, builder.getInt32(by.value() - 1)), Log2(by));
}

/// LLVM gives `object` the wave size times its bytes, and times its alignment.
/// This takes the excess back. The stack pointer must be a multiple of the wave
/// size, and stays one.
static void trim(AllocaInst &object, Align waveSize) {
  IRBuilder<> builder(&object);
  Align align = object.getAlign();
  Value *bytes = builder.CreateMul(
      builder.CreateZExtOrTrunc(object.getArraySize(), builder.getInt32Ty()),
      builder.getInt32(
          object.getDataLayout().getTypeAllocSize(object.getAllocatedType())));
  if (align > waveSize) {
    bytes = builder.CreateAdd(
        bytes, builder.getInt32(align.value() - waveSize.value()));
    replaceAddress(object, [&](IRBuilder<> &after, Value *address) {
      return after.CreateShl(divideRoundingUp(after, address, align),
                             Log2(align));
    });
  }
  object.setAllocatedType(builder.getInt8Ty());
  object.setOperand(0, bytes);
  object.setAlignment(Align(1));

  Value *start = getStackLevel(builder);
  builder.SetInsertPoint(object.getNextNode());
  // Lanes may differ in size, and LLVM has found the largest.
  Value *largest = builder.CreateSub(getStackLevel(builder), start);
  setStackLevel(
      builder,
      builder.CreateAdd(start, divideRoundingUp(builder, largest, waveSize)));
}

bool kabi::repairDynamicStack(Function &function,
                              const TargetMachine &machine) {
  SmallVector<AllocaInst *> objects;
  SmallVector<Instruction *> restores;
  for (Instruction &instruction : instructions(function)) {
    if (auto *object = dyn_cast<AllocaInst>(&instruction);
        object && !object->isStaticAlloca())
      objects.push_back(object);
    else if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
             call && call->getIntrinsicID() == Intrinsic::stackrestore)
      restores.push_back(call);
  }
  if (objects.empty()) {
    // They have nothing to free, and could round down into the frame.
    for (Instruction *restore : restores)
      restore->eraseFromParent();
    return !restores.empty();
  }

  const TargetSubtargetInfo &subtarget = *machine.getSubtargetImpl(function);
  Align waveSize(subtarget.checkFeatures("+wavefrontsize32") ? 32 : 64);
  if (!subtarget.checkFeatures("+architected-flat-scratch") &&
      !subtarget.checkFeatures("+enable-flat-scratch,+flat-scratch-insts")) {
    for (AllocaInst *object : objects)
      replaceAddress(*object, [&](IRBuilder<> &after, Value *address) {
        return after.CreateLShr(address, Log2(waveSize));
      });
    return true;
  }

  // From a multiple of the wave size on, saving the pointer loses no bits.
  IRBuilder<> builder(&function.front().front());
  setStackLevel(builder,
                builder.CreateAdd(getStackLevel(builder), builder.getInt32(1)));
  for (AllocaInst *object : objects)
    trim(*object, waveSize);
  return true;
}
