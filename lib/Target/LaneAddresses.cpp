//===- LaneAddresses.cpp - Addresses of dynamic stack objects -------------===//

#include "BackendPasses.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

/// Returns the log2 of the lanes whose bytes the stack pointer counts.
static unsigned getStackScale(const TargetSubtargetInfo &subtarget) {
  if (subtarget.checkFeatures("+architected-flat-scratch") ||
      subtarget.checkFeatures("+enable-flat-scratch,+flat-scratch-insts"))
    return 0;
  return subtarget.checkFeatures("+wavefrontsize32") ? 5 : 6;
}

bool kabi::useLaneAddresses(Function &function, const TargetMachine &machine) {
  bool changed = false;
  for (Instruction &instruction : instructions(function)) {
    auto *object = dyn_cast<AllocaInst>(&instruction);
    if (!object || object->isStaticAlloca())
      continue;
    unsigned scale = getStackScale(*machine.getSubtargetImpl(function));
    if (!scale)
      break;
    IRBuilder<> builder(object->getNextNode());
    Value *ofWave = builder.CreatePtrToInt(object, builder.getInt32Ty());
    Value *ofLane = builder.CreateIntToPtr(builder.CreateLShr(ofWave, scale),
                                           object->getType());
    object->replaceUsesWithIf(ofLane, [&](Use &use) {
      auto *user = cast<Instruction>(use.getUser());
      return user != ofWave && !user->isLifetimeStartOrEnd();
    });
    changed = true;
  }
  return changed;
}
