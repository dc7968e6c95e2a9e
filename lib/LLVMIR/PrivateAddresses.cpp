//===- PrivateAddresses.cpp - Keeping 32-bit address sums -----------------===//

#include "kabi/LLVMIR/PrivateAddresses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi;

using Pointers = SetVector<Value *, SmallVector<Value *>>;

static bool isPrivate(const Value &pointer) {
  return pointer.getType()->isPtrOrPtrVectorTy() &&
         pointer.getType()->getPointerAddressSpace() ==
             AMDGPUAS::PRIVATE_ADDRESS;
}

/// Returns `base` and the steps, phis and selects that come of it, each step
/// after the pointer that it starts from. With `throughCasts`, flat pointers
/// are among them.
static Pointers findPointers(Value &base, bool throughCasts = false) {
  Pointers pointers;
  pointers.insert(&base);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (User *user : pointers[i]->users())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)
              ? user->getType() == pointers[i]->getType()
              : throughCasts && isa<AddrSpaceCastInst>(user) &&
                    !isPrivate(*user))
        pointers.insert(user);
  return pointers;
}

/// Returns a bound on the bytes that the terms of `step` move, taken together.
static uint64_t getReach(GetElementPtrInst &step) {
  const DataLayout &dataLayout = step.getDataLayout();
  uint64_t reach = 0;
  for (auto term = gep_type_begin(step); term != gep_type_end(step); ++term) {
    uint64_t count = 1, stride = 0;
    if (StructType *type = term.getStructTypeOrNull()) {
      stride = dataLayout.getTypeAllocSize(type).getKnownMinValue();
    } else {
      unsigned bits = ComputeMaxSignificantBits(term.getOperand(), dataLayout);
      count <<= std::min(bits - 1, 32U);
      stride = term.getSequentialElementStride(dataLayout).getKnownMinValue();
    }
    reach = SaturatingMultiplyAdd(count, stride, reach);
  }
  // No lane has a larger stack.
  constexpr uint64_t largestObject = 1 << 24;
  return step.isInBounds() ? std::min(reach, largestObject) : reach;
}

/// Returns the steps among `pointers` whose offsets may depend on the width of
/// the sum, given that those before them no longer do.
static SmallVector<GetElementPtrInst *>
findWrappingSteps(ArrayRef<Value *> pointers) {
  constexpr uint64_t limit = uint64_t(1) << 31;
  SmallVector<GetElementPtrInst *> steps;
  DenseMap<Value *, uint64_t> reaches;
  for (Value *pointer : drop_begin(pointers)) {
    uint64_t reach = limit;
    if (auto *step = dyn_cast<GetElementPtrInst>(pointer)) {
      reach = SaturatingAdd(reaches.lookup(step->getPointerOperand()),
                            getReach(*step));
      if (reach >= limit && !step->isInBounds())
        steps.push_back(step);
    }
    reaches[pointer] = std::min(reach, limit);
  }
  return steps;
}

/// Returns the bytes from the first of `pointers` to each, modulo 2^32.
static DenseMap<Value *, Value *> emitOffsets(ArrayRef<Value *> pointers) {
  IRBuilder<> builder(pointers.front()->getContext());
  DenseMap<Value *, Value *> offsets = {{pointers[0], builder.getInt32(0)}};
  SmallVector<Instruction *> merges;
  for (Value *pointer : drop_begin(pointers)) {
    builder.SetInsertPoint(cast<Instruction>(pointer));
    if (auto *step = dyn_cast<GetElementPtrInst>(pointer)) {
      Value *start = offsets.at(step->getPointerOperand());
      offsets[pointer] = builder.CreateAdd(
          emitGEPOffset(&builder, step->getDataLayout(), step), start);
      continue;
    }
    merges.push_back(cast<Instruction>(pointer)->clone());
    merges.back()->mutateType(builder.getInt32Ty());
    offsets[pointer] = builder.Insert(merges.back());
  }
  for (Instruction *merge : merges)
    for (Use &source : merge->operands())
      if (Value *offset = offsets.lookup(source))
        source = offset;
  return offsets;
}

/// Makes each step that may wrap a single one from the first of `pointers`, by
/// an index of 2^`unit` bytes that has wrapped already.
static bool rebase(ArrayRef<Value *> pointers, unsigned unit) {
  SmallVector<GetElementPtrInst *> steps = findWrappingSteps(pointers);
  if (steps.empty())
    return false;
  DenseMap<Value *, Value *> offsets = emitOffsets(pointers);
  for (GetElementPtrInst *step : steps) {
    IRBuilder<> builder(step);
    Value *index = offsets.at(step);
    Type *element = builder.getInt8Ty();
    if (unit) {
      index = builder.CreateAShr(index, unit);
      element = ArrayType::get(element, 1 << unit);
    }
    step->replaceAllUsesWith(builder.CreateGEP(element, pointers[0], index));
    step->eraseFromParent();
  }
  // InstCombine gives up on a copy if it finds a new step before the phi or the
  // select that the step feeds.
  pointers[0]->sortUseList([](const Use &left, const Use &right) {
    return isa<PHINode, SelectInst>(left.getUser()) &&
           !isa<PHINode, SelectInst>(right.getUser());
  });
  return true;
}

bool kabi::rebaseWrappingSteps(Value &base) {
  return isPrivate(base) &&
         rebase(findPointers(base).getArrayRef(), /*unit=*/0);
}

/// If LLVM may make a vector of `object`, returns the log2 of a unit that
/// divides all its steps. That takes a small object, no copy to or from
/// another, no phi or select, and one variable at most on the way to each
/// pointer.
static std::optional<unsigned> getVectorUnit(AllocaInst &object,
                                             const Pointers &pointers) {
  const DataLayout &dataLayout = object.getDataLayout();
  std::optional<TypeSize> size = object.getAllocationSize(dataLayout);
  uint64_t registers = object.getFunction()->getFnAttributeAsParsedInteger(
      "amdgpu-promote-alloca-to-vector-max-regs", 32);
  if (!size || size->getKnownMinValue() > 4 * registers)
    return std::nullopt;
  for (Value *pointer : pointers)
    for (User *user : pointer->users())
      if (auto *copy = dyn_cast<MemTransferInst>(user);
          copy && !(pointers.contains(copy->getRawDest()) &&
                    pointers.contains(copy->getRawSource())))
        return std::nullopt;
  // No vector has wider elements.
  unsigned unit = 4;
  DenseMap<Value *, Value *> variables;
  for (Value *pointer : drop_begin(pointers)) {
    auto *step = dyn_cast<GetElementPtrInst>(pointer);
    SmallMapVector<Value *, APInt, 4> scales;
    APInt constant(32, 0);
    if (!step || !step->collectOffset(dataLayout, 32, scales, constant))
      return std::nullopt;
    unit = std::min(unit, constant.countr_zero());
    Value *variable = variables.lookup(step->getPointerOperand());
    for (auto &[index, scale] : scales) {
      if (variable && variable != index)
        return std::nullopt;
      variable = index;
      // InstCombine turns the index that `rebase` makes back into bytes.
      KnownBits bits = computeKnownBits(index, dataLayout);
      unit = std::min(unit, scale.countr_zero() + bits.countMinTrailingZeros());
    }
    variables[step] = variable;
  }
  return unit;
}

bool kabi::wrapVectorIndices(Function &function) {
  bool changed = false;
  for (Instruction &instruction : function.front()) {
    auto *object = dyn_cast<AllocaInst>(&instruction);
    if (!object || !isPrivate(*object))
      continue;
    Pointers pointers = findPointers(*object);
    if (std::optional<unsigned> unit = getVectorUnit(*object, pointers))
      changed |= rebase(pointers.getArrayRef(), *unit);
  }
  return changed;
}

/// Whether `fill` copies to the start of `object` from memory that InstCombine
/// can read in its place.
static bool copiesConstant(MemTransferInst &fill, AllocaInst &object) {
  Value *source = fill.getRawSource();
  if (fill.getDest() != &object || isa<Instruction>(source) ||
      !isDereferenceablePointer(source, object.getAllocatedType(),
                                object.getDataLayout()))
    return false;
  auto *argument = dyn_cast<Argument>(source);
  return !argument ||
         AMDGPU::isConstantAddressSpace(fill.getSourceAddressSpace()) ||
         (argument->hasNoAliasAttr() && argument->onlyReadsMemory());
}

namespace {
/// Whether a stack object is a mere copy of constant memory.
enum class IsCopy { No, Yes, NotYet };
} // namespace

static IsCopy classify(AllocaInst &object) {
  // Flat steps have 64 bits already. A cast back is a use that is not known.
  Pointers pointers = findPointers(object, /*throughCasts=*/true);
  SmallVector<MemTransferInst *> fills;
  bool isWritten = false;
  auto isForeign = [&](Value *source) {
    return source->getType()->isPointerTy() && !pointers.contains(source);
  };
  for (Value *pointer : pointers) {
    for (Use &use : pointer->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (auto *copy = dyn_cast<MemTransferInst>(user)) {
        if (&use == &copy->getRawDestUse())
          fills.push_back(copy);
      } else if (isa<MemSetInst>(user) ||
                 (isa<StoreInst>(user) &&
                  use.getOperandNo() == StoreInst::getPointerOperandIndex())) {
        isWritten = true;
      } else if (pointers.contains(user)
                     ? any_of(user->operands(), isForeign)
                     : !isa<LoadInst, LifetimeIntrinsic>(user)) {
        return IsCopy::NotYet;
      }
    }
  }
  if (fills.empty())
    return IsCopy::No;
  return !isWritten && fills.size() == 1 && copiesConstant(*fills[0], object)
             ? IsCopy::Yes
             : IsCopy::NotYet;
}

bool StackCopyGuard::hold(Function &function) {
  SmallVector<AllocaInst *> objects;
  bool copies = false, mayWrap = false;
  for (Instruction &instruction : instructions(function)) {
    copies |= isa<MemTransferInst>(instruction);
    if (auto *object = dyn_cast<AllocaInst>(&instruction);
        object && isPrivate(*object))
      objects.push_back(object);
    if (auto *step = dyn_cast<GetElementPtrInst>(&instruction);
        step && isPrivate(*step))
      mayWrap |= !step->isInBounds() || !step->hasAllConstantIndices();
  }
  if (!copies || !mayWrap)
    return false;

  auto addUse = [&](Value *value, Instruction *before) {
    CallInst *use =
        IRBuilder<>(before).CreateIntrinsic(Intrinsic::fake_use, {}, value);
    extraUses.emplace_back(use);
    return use;
  };
  bool hasCopy = false;
  for (AllocaInst *object : objects) {
    IsCopy isCopy = classify(*object);
    // It stays for now, as the run could find steps that nothing has rebased.
    if (isCopy == IsCopy::NotYet)
      addUse(object, object->getNextNode())
          ->addParamAttr(0, Attribute::getWithCaptureInfo(function.getContext(),
                                                          CaptureInfo::none()));
    if (isCopy != IsCopy::Yes)
      continue;
    hasCopy = true;
    rebaseWrappingSteps(*object);
    // InstCombine splits only an index that has no other use.
    for (Value *pointer : findPointers(*object))
      if (auto *step = dyn_cast<GetElementPtrInst>(pointer))
        for (Value *index : step->indices())
          if (isa<Instruction>(index))
            addUse(index, step);
  }
  return hasCopy;
}

void StackCopyGuard::release() {
  for (Value *use : extraUses)
    if (use)
      cast<Instruction>(use)->eraseFromParent();
  extraUses.clear();
}
