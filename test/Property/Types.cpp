//===- Types.cpp - Random types, and their bytes --------------------------===//
//
// The layout is written out from the ABI's rules, not taken from LLVM or kabi.
//
//===----------------------------------------------------------------------===//

#include "Types.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::property;
using LLVM::LLVMArrayType;
using LLVM::LLVMPointerType;
using LLVM::LLVMStructType;

bool property::isAggregate(Type type) {
  return isa<LLVMStructType, LLVMArrayType>(type);
}

unsigned property::getWidth(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements() * getWidth(vector.getElementType());
  if (auto pointer = dyn_cast<LLVMPointerType>(type))
    return llvm::is_contained({Flat, Global, Constant},
                              pointer.getAddressSpace())
               ? 64
               : 32;
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

uint64_t property::getAlign(Type type) {
  if (auto array = dyn_cast<LLVMArrayType>(type))
    return getAlign(array.getElementType());
  if (auto record = dyn_cast<LLVMStructType>(type)) {
    uint64_t align = 1;
    for (Type field : record.getBody())
      align = std::max(align, record.isPacked() ? 1 : getAlign(field));
    return align;
  }
  uint64_t natural = llvm::PowerOf2Ceil(llvm::divideCeil(getWidth(type), 8));
  return type.isInteger() ? std::min<uint64_t>(natural, 8) : natural;
}

/// Returns the offset of each field, and then the end of the last.
static SmallVector<uint64_t> getOffsets(LLVMStructType record) {
  SmallVector<uint64_t> offsets = {0};
  for (Type field : record.getBody()) {
    if (!record.isPacked())
      offsets.back() = llvm::alignTo(offsets.back(), getAlign(field));
    offsets.push_back(offsets.back() + getSize(field));
  }
  return offsets;
}

uint64_t property::getSize(Type type) {
  if (auto array = dyn_cast<LLVMArrayType>(type))
    return array.getNumElements() * getSize(array.getElementType());
  auto record = dyn_cast<LLVMStructType>(type);
  return llvm::alignTo(record ? getOffsets(record).back()
                              : llvm::divideCeil(getWidth(type), 8),
                       getAlign(type));
}

static void appendLeaves(const Leaf &part, SmallVectorImpl<Leaf> &leaves) {
  auto descend = [&](Type type, uint64_t index, uint64_t offset,
                     std::optional<std::pair<uint64_t, uint64_t>> array) {
    Leaf inner{type, part.offset + offset, part.path, part.arrays};
    inner.path.push_back(index);
    inner.arrays.push_back(array);
    appendLeaves(inner, leaves);
  };
  if (auto array = dyn_cast<LLVMArrayType>(part.type)) {
    uint64_t count = array.getNumElements();
    uint64_t stride = getSize(array.getElementType());
    for (uint64_t i = 0; i < count; ++i)
      descend(array.getElementType(), i, i * stride, std::pair(count, stride));
  } else if (auto record = dyn_cast<LLVMStructType>(part.type)) {
    SmallVector<uint64_t> offsets = getOffsets(record);
    for (auto [i, field] : llvm::enumerate(record.getBody()))
      descend(field, i, offsets[i], std::nullopt);
  } else {
    leaves.push_back(part);
  }
}

SmallVector<Leaf, 0> property::getLeaves(Type type) {
  SmallVector<Leaf, 0> leaves;
  appendLeaves({type}, leaves);
  return leaves;
}

static Type pickScalarType(Random &random, Builder builder) {
  switch (random.below(8)) {
  case 0:
    return builder.getIntegerType(
        random.pick({1, 1, 2, 7, 9, 17, 24, 33, 48, 65, 96, 127, 128, 128}));
  case 1:
    return random.pick<Type>({builder.getF16Type(), builder.getBF16Type(),
                              builder.getF32Type(), builder.getF64Type()});
  case 2:
  case 3:
    return builder.getType<LLVMPointerType>(random.pick<unsigned>(
        {Flat, Flat, Flat, Flat, Global, Global, Constant, Lds, Stack, 2, 6}));
  default:
    return builder.getIntegerType(random.pick({8, 8, 16, 32, 32, 64}));
  }
}

Type property::pickLeafType(Random &random, Builder builder) {
  if (!random.oneIn(7))
    return pickScalarType(random, builder);
  Type element = random.pick<Type>(
      {builder.getI1Type(), builder.getI4Type(), builder.getI8Type(),
       builder.getI16Type(), builder.getI32Type(), builder.getI64Type(),
       builder.getF16Type(), builder.getBF16Type(), builder.getF32Type(),
       builder.getType<LLVMPointerType>(Global)});
  int64_t count = random.pick({1, 2, 3, 3, 4, 5, 8});
  return VectorType::get(
      getWidth(element) == 64 ? std::min<int64_t>(count, 4) : count, element);
}

Type property::pickAggregateType(Random &random, Builder builder,
                                 unsigned depth) {
  auto pickMember = [&] {
    return depth < 2 && random.oneIn(4)
               ? pickAggregateType(random, builder, depth + 1)
               : pickLeafType(random, builder);
  };
  if (random.oneIn(depth ? 2 : 6)) {
    Type element = pickMember();
    uint64_t count = random.pick({0, 1, 2, 3, 4, 4, 7, 20});
    return LLVMArrayType::get(
        element, getSize(element) > 8 ? std::min<uint64_t>(count, 3) : count);
  }
  SmallVector<Type> fields(random.oneIn(16) ? 0 : random.between(1, 6));
  for (Type &field : fields)
    field = pickMember();
  return LLVMStructType::getLiteral(builder.getContext(), fields,
                                    /*isPacked=*/random.oneIn(5));
}

Type property::pickPlainType(Random &random, Builder builder,
                             uint64_t maxSize) {
  while (true) {
    Type type = random.oneIn(4)
                    ? pickLeafType(random, builder)
                    : builder.getIntegerType(random.pick({8, 16, 32, 32, 64}));
    if (getWidth(type) % 8 == 0 && getWidth(type) <= 8 * maxSize)
      return type;
  }
}

APInt property::readBits(ArrayRef<uint8_t> bytes, uint64_t offset,
                         unsigned width) {
  APInt bits(llvm::alignTo(width, 8), 0);
  for (unsigned i = 0; 8 * i < width; ++i)
    bits.insertBits(bytes[offset + i], 8 * i, 8);
  return bits.trunc(width);
}

void property::writeBits(MutableArrayRef<uint8_t> bytes, uint64_t offset,
                         const APInt &bits) {
  APInt whole = bits.zext(llvm::alignTo(bits.getBitWidth(), 8));
  for (unsigned i = 0; 8 * i < whole.getBitWidth(); ++i)
    bytes[offset + i] = whole.extractBitsAsZExtValue(8, 8 * i);
}
