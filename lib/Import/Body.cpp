//===- Body.cpp - Making a function of a kernel's body --------------------===//

#include "Boundary.h"

#include "SourceSignature.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace kabi;

/// Bits of `value` that are not demanded are about to change, so flags that
/// speak of them may no longer hold.
static void dropAssumptions(Value &value, DemandedBits &demands) {
  SmallVector<Value *> worklist = {&value};
  SmallPtrSet<Value *, 16> seen;
  while (!worklist.empty()) {
    for (User *user : worklist.pop_back_val()->users()) {
      auto *instruction = cast<Instruction>(user);
      if (!instruction->getType()->isIntOrIntVectorTy() ||
          !seen.insert(user).second)
        continue;
      instruction->dropPoisonGeneratingAnnotations();
      if (!demands.getDemandedBits(instruction).isAllOnes())
        worklist.push_back(instruction);
    }
  }
}

static std::optional<Extension> getCommonExtension(Value &value) {
  if (all_of(value.users(), IsaPred<SExtInst>))
    return Extension::Sign;
  if (all_of(value.users(), IsaPred<ZExtInst>))
    return Extension::Zero;
  return std::nullopt;
}

void kabi::findIntegerDemands(Function &kernel,
                              MutableArrayRef<BoundaryValue> boundary) {
  AssumptionCache assumptions(kernel);
  DominatorTree dominators(kernel);
  DemandedBits demands(kernel, assumptions, dominators);
  for (BoundaryValue &value : boundary) {
    auto *type = dyn_cast<IntegerType>(value.standIn->getType());
    bool isWhole = std::holds_alternative<BoundaryValue::Whole>(value.source);
    if (!type || (!isWhole &&
                  !std::holds_alternative<BoundaryValue::Field>(value.source)))
      continue;
    unsigned width = type->getBitWidth();
    if (isWhole && width <= 16)
      value.extension = getCommonExtension(*value.standIn);
    if (value.extension || width < 16)
      continue;

    APInt demanded(width, 0);
    // LLVM asks for the size of the user's type, which a store does not have.
    for (Use &use : value.standIn->uses())
      demanded |= use.getUser()->getType()->isIntOrIntVectorTy()
                      ? demands.getDemandedBits(&use)
                      : APInt::getAllOnes(width);
    // Only a half can be left out.
    if (demanded.countl_zero() >= width / 2 ||
        demanded.countr_zero() >= width / 2)
      value.demanded = demanded;
  }
  for (BoundaryValue &value : boundary)
    if (value.demanded)
      dropAssumptions(*value.standIn, demands);
}

/// Erases the address arithmetic that is left on a byref argument.
static void eraseUsers(Value &pointer) {
  for (User *user : make_early_inc_range(pointer.users())) {
    eraseUsers(*user);
    cast<Instruction>(user)->eraseFromParent();
  }
}

Function &kabi::extractBody(Function &kernel,
                            ArrayRef<BoundaryValue> boundary) {
  Type *wide = Type::getInt32Ty(kernel.getContext());
  auto types = map_to_vector(boundary, [&](const BoundaryValue &value) {
    return value.extension ? wide : value.standIn->getType();
  });
  return replaceParameters(kernel, types, [&](Function &body) {
    for (auto [value, parameter] : zip_equal(boundary, body.args())) {
      if (!value.extension) {
        value.standIn->replaceAllUsesWith(&parameter);
        if (auto *instruction = dyn_cast<Instruction>(value.standIn))
          instruction->eraseFromParent();
        continue;
      }
      for (User *user : make_early_inc_range(value.standIn->users())) {
        auto *extension = cast<Instruction>(user);
        extension->replaceAllUsesWith(IRBuilder<>(extension).CreateIntCast(
            &parameter, extension->getType(),
            value.extension == Extension::Sign));
        extension->eraseFromParent();
      }
      // Debug records still want the narrow value.
      if (value.standIn->isUsedByMetadata())
        value.standIn->replaceAllUsesWith(
            IRBuilder<>(&body.front(),
                        body.front().getFirstNonPHIOrDbgOrAlloca())
                .CreateTrunc(&parameter, value.standIn->getType()));
    }
    for (Argument &old : kernel.args())
      eraseUsers(old);
    // These describe the source parameters, as the signature now does.
    for (StringRef name : {"access_qual", "addr_space", "base_type", "name",
                           "type", "type_qual"})
      body.setMetadata(("kernel_arg_" + name).str(), nullptr);
  });
}
