//===- TranslateMemory.cpp - Translate memory accesses --------------------===//

#include "Translator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace kabi::exec;

Value *Translator::addAccessSite(unsigned space, MaybeAlign alignment,
                                 bool writes) {
  if (space == AMDGPUAS::REGION_ADDRESS || space > AMDGPUAS::PRIVATE_ADDRESS)
    refuse("an access in address space " + Twine(space));
  return addSite({{}, {}, space, alignment.valueOrOne().value(), writes});
}

Value *Translator::access(const Value *pointer, Type *type, Align alignment,
                          bool writes) {
  uint64_t size = layout.getTypeStoreSize(type);
  if (size == 0)
    return nullptr;
  unsigned space = pointer->getType()->getPointerAddressSpace();
  return callHook(hooks::access, {addAccessSite(space, alignment, writes),
                                  getScalar(pointer), builder.getInt64(size)});
}

Value *Translator::allocate(Type *type, Value *count, Align alignment,
                            unsigned space) {
  if (type->isScalableTy() ||
      (space != AMDGPUAS::PRIVATE_ADDRESS && space != AMDGPUAS::FLAT_ADDRESS)) {
    refuse("a stack object that is scalable or outside scratch");
    return getUndefined(builder.getInt64Ty());
  }
  Value *address =
      callHook(hooks::allocate,
               {addAccessSite(AMDGPUAS::PRIVATE_ADDRESS, alignment, true),
                count, builder.getInt64(layout.getTypeAllocSize(type))});
  return castAddress(AMDGPUAS::PRIVATE_ADDRESS, space,
                     builder.CreateTrunc(address, builder.getInt32Ty()));
}

/// Visits the scalars and vectors in `type`.
void Translator::forEachField(Type *type, uint64_t offset,
                              function_ref<void(Type *, uint64_t)> visit) {
  if (countLeaves(type) == 0)
    return;
  if (auto *record = dyn_cast<StructType>(type)) {
    const StructLayout *fields = layout.getStructLayout(record);
    for (auto [index, field] : enumerate(record->elements()))
      forEachField(field, offset + fields->getElementOffset(index), visit);
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    uint64_t stride = layout.getTypeAllocSize(array->getElementType());
    for (uint64_t index = 0; index < array->getNumElements(); ++index)
      forEachField(array->getElementType(), offset + index * stride, visit);
  } else {
    visit(type, offset);
  }
}

/// Elements that are not whole bytes are bit-packed, and move byte by byte.
static unsigned getUnitWidth(unsigned elementWidth) {
  return elementWidth % 8 == 0 ? elementWidth : 8;
}

Translator::Leaves Translator::load(Type *type, Value *hostAddress) {
  Leaves leaves;
  forEachField(type, 0, [&](Type *field, uint64_t offset) {
    unsigned width = getScalarWidth(field), unit = getUnitWidth(width);
    Leaves units;
    for (uint64_t at = 0; at < layout.getTypeStoreSize(field); at += unit / 8)
      units.push_back(builder.CreateAlignedLoad(
          builder.getIntNTy(unit),
          builder.CreatePtrAdd(hostAddress, builder.getInt64(offset + at)),
          Align(1)));
    append_range(leaves, regroup(units, width, countLeaves(field)));
  });
  return leaves;
}

void Translator::store(Type *type, LeafRange leaves, Value *hostAddress) {
  forEachField(type, 0, [&](Type *field, uint64_t offset) {
    unsigned unit = getUnitWidth(getScalarWidth(field));
    uint64_t count = countLeaves(field);
    for (Value *value : regroup(leaves.take_front(count), unit,
                                layout.getTypeStoreSizeInBits(field) / unit)) {
      builder.CreateAlignedStore(
          value, builder.CreatePtrAdd(hostAddress, builder.getInt64(offset)),
          Align(1));
      offset += unit / 8;
    }
    leaves = leaves.drop_front(count);
  });
}

Value *Translator::translateAtomicUpdate(AtomicRMWInst::BinOp operation,
                                         Type *type, Value *old,
                                         Value *operand) {
  if (operation == AtomicRMWInst::FAdd)
    return translateBinary(Instruction::FAdd, type, old, operand);
  if (operation == AtomicRMWInst::FSub)
    return translateBinary(Instruction::FSub, type, old, operand);
  if (AtomicRMWInst::isFPOperation(operation))
    return callMath(AtomicRMWInst::getOperationName(operation), type,
                    {old, operand});
  return buildAtomicRMWValue(operation, builder, old, operand);
}

Translator::Leaves Translator::update(AtomicRMWInst::BinOp operation,
                                      const Value *operand,
                                      Value *hostAddress) {
  Type *type = operand->getType();
  Leaves old = load(type, hostAddress), updated;
  for (auto [leaf, other] : zip_equal(old, get(operand)))
    updated.push_back(
        translateAtomicUpdate(operation, type->getScalarType(), leaf, other));
  store(type, updated, hostAddress);
  return old;
}

Translator::Leaves Translator::compareAndSwap(const Value *expected,
                                              const Value *replacement,
                                              Value *hostAddress) {
  Type *type = expected->getType();
  Value *old = load(type, hostAddress).front();
  Value *equal = builder.CreateICmpEQ(old, getScalar(expected));
  store(type, builder.CreateSelect(equal, getScalar(replacement), old),
        hostAddress);
  return {old, equal};
}

/// Work-items never interleave except where they wait, so plain accesses are
/// already atomic and ordered.
Translator::Leaves Translator::translateMemory(const Instruction &instruction) {
  if (const auto *object = dyn_cast<AllocaInst>(&instruction))
    return {allocate(object->getAllocatedType(), operand(0), object->getAlign(),
                     object->getAddressSpace())};

  if (const auto *read = dyn_cast<LoadInst>(&instruction))
    return load(read->getType(),
                access(read->getPointerOperand(), read->getType(),
                       read->getAlign(), false));

  if (const auto *write = dyn_cast<StoreInst>(&instruction)) {
    Type *type = write->getValueOperand()->getType();
    store(type, get(write->getValueOperand()),
          access(write->getPointerOperand(), type, write->getAlign(), true));
    return {};
  }

  if (const auto *atomic = dyn_cast<AtomicRMWInst>(&instruction))
    return update(atomic->getOperation(), atomic->getValOperand(),
                  access(atomic->getPointerOperand(), atomic->getType(),
                         atomic->getAlign(), true));

  if (const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return compareAndSwap(swap->getCompareOperand(), swap->getNewValOperand(),
                          access(swap->getPointerOperand(),
                                 swap->getNewValOperand()->getType(),
                                 swap->getAlign(), true));
  return {};
}

/// A resource holds a 48-bit base and, in its third dword, the size. The
/// hardware drops accesses past the size, which is how Triton masks lanes.
Value *Translator::accessBuffer(unsigned resourceIndex, Type *type) {
  bool writes = resourceIndex != 0;
  auto wide = [&](Value *value) {
    return builder.CreateZExt(value, builder.getInt64Ty());
  };
  uint64_t size = layout.getTypeStoreSize(type);
  if (size == 0)
    return nullptr;
  Value *base = wide(regroup(operand(resourceIndex), 48, 1)[0]);
  Value *limit = wide(regroup(operand(resourceIndex), 32, 3)[2]);
  Value *offset = wide(operand(resourceIndex + 1));
  Value *inRange = builder.CreateICmpULE(
      builder.CreateAdd(offset, builder.getInt64(size)), limit);
  failIf(
      builder.CreateXor(inRange, builder.CreateICmpULT(offset, limit)),
      "an access that straddles the end of a buffer resource is not supported");
  Value *address = builder.CreateAdd(builder.CreateAdd(base, offset),
                                     wide(operand(resourceIndex + 2)));
  return callHook(hooks::accessIf,
                  {addAccessSite(AMDGPUAS::GLOBAL_ADDRESS, {}, writes), address,
                   builder.getInt64(size), inRange});
}

/// Each element has its own pointer, or follows the one before it; in a
/// compressed access, the last that was not masked off.
Translator::Leaves Translator::translateMaskedAccess(const CallInst &call,
                                                     bool writes) {
  const Value *pointer = call.getArgOperand(writes);
  Leaves addresses = get(pointer), mask = get(call.getArgOperand(writes + 1));
  const Value *data = call.getArgOperand(writes ? 0 : 2);
  Type *type = data->getType()->getScalarType();
  uint64_t stride = layout.getTypeAllocSize(type);
  bool isCompressed = call.getIntrinsicID() == Intrinsic::masked_expandload ||
                      call.getIntrinsicID() == Intrinsic::masked_compressstore;
  Value *site = addAccessSite(
      pointer->getType()->getPointerAddressSpace(),
      commonAlignment(call.getParamAlign(writes).valueOrOne(), stride), writes);

  Leaves elements = get(data);
  Value *next = addresses.front();
  for (auto [index, element] : enumerate(elements)) {
    Value *address = pointer->getType()->isVectorTy() ? addresses[index] : next;
    Value *at = callHook(hooks::accessIf,
                         {site, address,
                          builder.getInt64(layout.getTypeStoreSize(type)),
                          mask[index]});
    if (writes)
      store(type, element, at);
    else
      element = builder.CreateSelect(mask[index], load(type, at)[0], element);
    next = builder.CreateAdd(next, ConstantInt::get(next->getType(), stride));
    if (isCompressed)
      next = builder.CreateSelect(mask[index], next, address);
  }
  return writes ? Leaves() : elements;
}

Translator::CallResult Translator::translateMemoryCall(const CallInst &call) {
  if (const auto *memory = dyn_cast<MemIntrinsic>(&call)) {
    Value *site = addAccessSite(memory->getDestAddressSpace(),
                                memory->getDestAlign(), true);
    if (const auto *copy = dyn_cast<MemTransferInst>(memory))
      callHook(hooks::copy, {site, operand(0),
                             addAccessSite(copy->getSourceAddressSpace(),
                                           copy->getSourceAlign(), false),
                             operand(1), operand(2)});
    else
      callHook(hooks::fill, {site, operand(0), operand(1), operand(2)});
    return Leaves();
  }

  auto isIn = [&](uint64_t aperture) {
    return Leaves{builder.CreateICmpEQ(builder.CreateLShr(operand(0), 32),
                                       builder.getInt64(Hi_32(aperture)))};
  };
  auto updateBuffer = [&](AtomicRMWInst::BinOp operation) {
    return update(operation, call.getArgOperand(0),
                  accessBuffer(1, call.getType()));
  };
  switch (call.getIntrinsicID()) {
  case Intrinsic::amdgcn_is_shared:
    return isIn(ldsAperture);
  case Intrinsic::amdgcn_is_private:
    return isIn(scratchAperture);
  case Intrinsic::amdgcn_addrspacecast_nonnull:
    return Leaves{
        castAddress(call.getArgOperand(0)->getType()->getPointerAddressSpace(),
                    call.getType()->getPointerAddressSpace(), operand(0))};
  case Intrinsic::amdgcn_make_buffer_rsrc: {
    if (call.getType()->getPointerAddressSpace() != AMDGPUAS::BUFFER_RESOURCE)
      return std::nullopt;
    Leaves words = regroup(operand(0), 16, 3);
    words.push_back(operand(1));
    append_range(words, regroup(operand(2), 16, 2));
    append_range(words, regroup(operand(3), 16, 2));
    return regroup(words, 128, 1);
  }
  case Intrinsic::amdgcn_raw_ptr_buffer_load:
    return load(call.getType(), accessBuffer(0, call.getType()));
  case Intrinsic::amdgcn_raw_ptr_buffer_store: {
    const Value *data = call.getArgOperand(0);
    store(data->getType(), get(data), accessBuffer(1, data->getType()));
    return Leaves();
  }
  case Intrinsic::amdgcn_raw_ptr_buffer_atomic_fadd:
    return updateBuffer(AtomicRMWInst::FAdd);
  case Intrinsic::amdgcn_raw_ptr_buffer_atomic_fmax:
    return updateBuffer(AtomicRMWInst::FMax);
  case Intrinsic::amdgcn_raw_ptr_buffer_atomic_smax:
    return updateBuffer(AtomicRMWInst::Max);
  case Intrinsic::amdgcn_raw_ptr_buffer_atomic_umin:
    return updateBuffer(AtomicRMWInst::UMin);
  case Intrinsic::amdgcn_raw_ptr_buffer_atomic_cmpswap:
    return Leaves{compareAndSwap(call.getArgOperand(1), call.getArgOperand(0),
                                 accessBuffer(2, call.getType()))[0]};
  case Intrinsic::masked_expandload:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_load:
    return translateMaskedAccess(call, /*writes=*/false);
  case Intrinsic::masked_compressstore:
  case Intrinsic::masked_scatter:
  case Intrinsic::masked_store:
    return translateMaskedAccess(call, /*writes=*/true);
  case Intrinsic::stacksave:
    return asResult(callHook(hooks::saveStack));
  case Intrinsic::stackrestore:
    callHook(hooks::restoreStack, {operand(0)});
    return Leaves();
  default:
    return std::nullopt;
  }
}
