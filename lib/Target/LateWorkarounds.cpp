//===- LateWorkarounds.cpp - Workarounds among the backend's passes -------===//

#include "BackendPasses.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

static kabi::StackKind getStackKind(const TargetSubtargetInfo &subtarget) {
  return {
      subtarget.checkFeatures("+wavefrontsize32") ? 32U : 64U,
      subtarget.checkFeatures("+architected-flat-scratch") ||
          subtarget.checkFeatures("+enable-flat-scratch,+flat-scratch-insts")};
}

/// Without flat scratch, a caller puts `inreg` arguments where the scratch
/// buffer is described, and the callee looks elsewhere.
static bool passInVectorRegisters(Function &function) {
  bool changed = false;
  auto drop = [&](auto &holder) {
    if (!is_contained({CallingConv::C, CallingConv::Fast, CallingConv::Cold},
                      holder.getCallingConv()) ||
        !holder.getAttributes().hasAttrSomewhere(Attribute::InReg))
      return;
    for (unsigned i = 0; i < holder.arg_size(); ++i)
      holder.removeParamAttr(i, Attribute::InReg);
    changed = true;
  };
  drop(function);
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      drop(*call);
  return changed;
}

/// LLVM does not join the exits that follow such a call, so the first to be
/// taken leaves the other lanes behind. It still makes the tail calls it can.
static bool relaxTailCalls(Function &function) {
  bool changed = false;
  for (BasicBlock &block : function) {
    if (CallInst *call = block.getTerminatingMustTailCall()) {
      call->setTailCallKind(CallInst::TCK_Tail);
      changed = true;
    }
  }
  return changed;
}

bool kabi::avoidCallFaults(Function &function, const TargetMachine &machine) {
  bool changed = !getStackKind(*machine.getSubtargetImpl(function)).isFlat &&
                 passInVectorRegisters(function);
  return relaxTailCalls(function) || changed;
}

/// A reduction becomes a loop only after scheduling, and then overwrites a
/// scalar condition that is live. None is, in a block of its own.
static bool isolateReductions(Function &function) {
  SmallVector<Instruction *> reductions;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getCalledFunction()->getName().starts_with(
                    "llvm.amdgcn.wave.reduce."))
      reductions.push_back(call);
  if (reductions.empty())
    return false;
  kabi::gatherStaticObjects(function);
  for (Instruction *call : reductions)
    SplitBlock(SplitBlock(call->getParent(), call), call->getNextNode());
  return true;
}

bool kabi::avoidLateFaults(Function &function, const TargetMachine &machine) {
  StackKind kind = getStackKind(*machine.getSubtargetImpl(function));
  bool changed = repairDynamicStack(function, kind);
  return isolateReductions(function) || changed;
}
