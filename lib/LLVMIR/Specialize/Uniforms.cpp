//===- Uniforms.cpp - The integers that a host can compute ----------------===//

#include "Uniforms.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kabi;

bool Uniforms::contains(Value *value) {
  if (!isHostInteger(value->getType()) || !isInSlice(value))
    return false;
  if (auto *parameter = dyn_cast<Argument>(value))
    return facts.isKnownToHost(*parameter);
  if (auto *load = dyn_cast<LoadInst>(value))
    return isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
  if (!isa<BinaryOperator, ICmpInst, MinMaxIntrinsic, SelectInst, SExtInst,
           TruncInst, ZExtInst>(value) &&
      !known.contains(value))
    return isa<ConstantInt>(value);
  if (auto found = known.find(value); found != known.end())
    return found->second;
  bool isUniform =
      all_of(drop_end(cast<User>(value)->operands(), isa<CallInst>(value)),
             [&](Value *operand) { return contains(operand); });
  return known[value] = isUniform;
}

bool Uniforms::isDivision(Value *value) {
  auto *division = dyn_cast<BinaryOperator>(value);
  return division && division->isIntDivRem() && !isInSlice(division) &&
         isVariable(division->getOperand(1));
}

Value *Uniforms::getLow(Value *value) {
  if (auto *extension = dyn_cast<CastInst>(value);
      isa<SExtInst, ZExtInst>(value) &&
      extension->getSrcTy()->getIntegerBitWidth() <= 32)
    return slice.CreateIntCast(extension->getOperand(0), slice.getInt32Ty(),
                               isa<SExtInst>(value));
  return slice.CreateZExtOrTrunc(value, slice.getInt32Ty());
}

Value *Uniforms::create(StringRef operation, ArrayRef<Value *> operands) {
  Type *type = operands.front()->getType();
  FunctionCallee callee =
      slice.GetInsertBlock()->getModule()->getOrInsertFunction(
          (operation + " " + to_string(*type)).str(),
          FunctionType::get(type, /*isVarArg=*/true));
  Value *call = slice.CreateCall(callee, operands);
  known[call] = true;
  return call;
}

void kabi::removeDeadCode(BasicBlock &block) {
  for (Instruction &instruction : make_early_inc_range(reverse(block)))
    if (isInstructionTriviallyDead(&instruction)) {
      salvageDebugInfo(instruction);
      instruction.eraseFromParent();
    }
}
