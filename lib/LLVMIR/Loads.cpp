//===- Loads.cpp - Loads of what a dispatch passes ------------------------===//

#include "Slice.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kabi;

Value *kabi::stripSteps(Value *pointer, int64_t &offset,
                        const DataLayout &dataLayout) {
  APInt step(dataLayout.getIndexTypeSizeInBits(pointer->getType()), 0);
  Value *base =
      pointer->stripAndAccumulateConstantOffsets(dataLayout, step,
                                                 /*AllowNonInbounds=*/true);
  if (!step.isSignedIntN(32))
    return pointer;
  offset += step.getSExtValue();
  return base;
}

uint64_t kabi::getDispatchBytes(const Value &base) {
  if (const auto *argument = dyn_cast<Argument>(&base))
    return argument->hasByRefAttr()
               ? argument->getParent()->getDataLayout().getTypeAllocSize(
                     argument->getParamByRefType())
               : uint64_t(0);
  const auto *call = dyn_cast<IntrinsicInst>(&base);
  Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  return id == Intrinsic::amdgcn_implicitarg_ptr ? 256
         : id == Intrinsic::amdgcn_dispatch_ptr  ? 64
                                                 : 0;
}

/// Whether `type` is a scalar or vector that is no more than its bytes.
static bool isPlain(Type *type) {
  Type *scalar = type->getScalarType();
  return !isa<ScalableVectorType>(type) &&
         (scalar->isIntegerTy() || scalar->isIEEELikeFPTy() ||
          (scalar->isPointerTy() &&
           scalar->getPointerAddressSpace() < AMDGPUAS::BUFFER_FAT_POINTER));
}

namespace {
struct LoadHoister {
  Value *resolve(Value *pointer, int64_t offset, Type *type, bool build,
                 unsigned depth = 0);
  Value *load(Value *base, int64_t offset, Type *type);

  IRBuilder<> &slice;
  const DataLayout &dataLayout;
  /// By argument or intrinsic, offset and type.
  DenseMap<std::tuple<Value *, int64_t, Type *>, Value *> loads{};
};
} // namespace

Value *LoadHoister::load(Value *base, int64_t offset, Type *type) {
  auto *call = dyn_cast<CallInst>(base);
  Value *&value = loads[{call ? call->getCalledOperand() : base, offset, type}];
  if (value)
    return value;
  if (call)
    base = slice.CreateCall(call->getCalledFunction());
  return value = slice.CreateAlignedLoad(
             type, slice.CreateConstGEP1_64(slice.getInt8Ty(), base, offset),
             commonAlignment(base->getPointerAlignment(dataLayout), offset));
}

/// Returns the value of `type` at `offset` from `pointer`, if that is one of a
/// few known places. Unless `build` is set nothing changes, and the result only
/// tells success.
Value *LoadHoister::resolve(Value *pointer, int64_t offset, Type *type,
                            bool build, unsigned depth) {
  Value *base = stripSteps(pointer, offset, dataLayout);
  if (offset >= 0 &&
      offset + dataLayout.getTypeStoreSize(type) <= getDispatchBytes(*base))
    return build ? load(base, offset, type) : base;

  // The choice is of pointers, or of the index of one step.
  auto *choice = dyn_cast<Instruction>(base);
  auto *gep = dyn_cast<GetElementPtrInst>(base);
  if (gep)
    choice = gep->getNumIndices() == 1
                 ? dyn_cast<Instruction>(gep->getOperand(1))
                 : nullptr;
  constexpr unsigned maxDepth = 3, maxChoices = 8;
  if (!isa_and_nonnull<SelectInst, PHINode>(choice) || depth == maxDepth ||
      choice->getNumOperands() > maxChoices)
    return nullptr;

  SmallVector<Value *> values;
  for (Value *option :
       drop_begin(choice->operands(), isa<SelectInst>(choice))) {
    int64_t step = 0;
    if (gep) {
      auto *index = dyn_cast<ConstantInt>(option);
      uint64_t scale = dataLayout.getTypeAllocSize(gep->getSourceElementType());
      if (!index || !index->getValue().isSignedIntN(24) || scale > INT32_MAX)
        return nullptr;
      step = index->getSExtValue() * int64_t(scale);
      option = gep->getPointerOperand();
      // The base must not vary, as the choice may be made before it is known.
      int64_t unused = 0;
      if (isa<SelectInst, PHINode, GetElementPtrInst>(
              stripSteps(option, unused, dataLayout)))
        return nullptr;
    }
    if (!values.emplace_back(
            resolve(option, offset + step, type, build, depth + 1)))
      return nullptr;
  }
  if (!build)
    return base;
  IRBuilder<> builder(choice);
  if (auto *select = dyn_cast<SelectInst>(choice))
    return builder.CreateSelect(select->getCondition(), values[0], values[1]);
  PHINode *phi = builder.CreatePHI(type, values.size());
  for (auto [value, block] :
       zip_equal(values, cast<PHINode>(choice)->blocks())) {
    int earlier = phi->getBasicBlockIndex(block);
    phi->addIncoming(earlier < 0 ? value : phi->getIncomingValue(earlier),
                     block);
  }
  return phi;
}

/// Whether `value` makes, within `loop`, a divisor of more than 32 bits.
static bool makesWideDivisor(const Value &value, const Loop &loop,
                             unsigned depth = 0) {
  constexpr unsigned maxDepth = 3;
  return any_of(value.uses(), [&](const Use &use) {
    const auto *user = cast<Instruction>(use.getUser());
    if (!isa<BinaryOperator, CastInst>(user) || !loop.contains(user))
      return false;
    if (user->isIntDivRem())
      return use.getOperandNo() == 1 &&
             user->getType()->getScalarSizeInBits() > 32;
    return depth < maxDepth && makesWideDivisor(*user, loop, depth + 1);
  });
}

/// A size of the grid that the optimiser has left in an outer loop also keeps
/// the set-up of a division by it there. Hoisted, that would hold a dozen SGPRs
/// through the inner loops. So a copy that cannot move takes the load's place.
static void pinDivisors(ArrayRef<LoadInst *> loads, Function &kernel) {
  std::optional<LoopInfo> loops;
  for (LoadInst *load : loads) {
    // Only what lies at a fixed place is the same in every lane.
    int64_t offset = 0;
    const Value *base =
        stripSteps(load->getPointerOperand(), offset, kernel.getDataLayout());
    if (!load->getType()->isIntegerTy(32) || !isa<CallInst>(base) ||
        !getDispatchBytes(*base))
      continue;
    if (!loops)
      loops.emplace(DominatorTree(kernel));
    const Loop *loop = loops->getLoopFor(load->getParent());
    if (!loop || loop->isInnermost() || !makesWideDivisor(*load, *loop))
      continue;
    Value *copy =
        IRBuilder<>(load->getNextNode())
            .CreateUnaryIntrinsic(Intrinsic::amdgcn_readfirstlane, load);
    load->replaceUsesWithIf(copy,
                            [&](Use &use) { return use.getUser() != copy; });
  }
}

void kabi::hoistLoads(IRBuilder<> &slice) {
  Function &kernel = *slice.GetInsertBlock()->getParent();
  SmallVector<LoadInst *> loads;
  for (Instruction &instruction : instructions(kernel))
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && load->isSimple() && isPlain(load->getType()))
      loads.push_back(load);

  pinDivisors(loads, kernel);
  LoadHoister hoister{slice, kernel.getDataLayout()};
  SmallVector<WeakTrackingVH> addresses;
  for (LoadInst *load : loads) {
    Value *pointer = load->getPointerOperand();
    if (!hoister.resolve(pointer, 0, load->getType(), false))
      continue;
    load->replaceAllUsesWith(
        hoister.resolve(pointer, 0, load->getType(), true));
    load->eraseFromParent();
    addresses.push_back(pointer);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(addresses);
}
