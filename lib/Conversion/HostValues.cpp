//===- HostValues.cpp - Device bytes in host code -------------------------===//

#include "kabi/Conversion/HostValues.h"

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace kabi;

static constexpr uint64_t wordSize = 8;

Value kabi::toStorage(OpBuilder &builder, Location loc, Value value) {
  Type type = value.getType(), storage = getTypeLayout(type).storage;
  if (type == storage)
    return value;
  if (type.isIndex())
    return builder.createOrFold<arith::IndexCastOp>(loc, storage, value);
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(builder, loc, storage, value);
  return UnrealizedConversionCastOp::create(builder, loc, storage, value)
      .getResult(0);
}

Value kabi::widenSize(OpBuilder &builder, Location loc, Value size) {
  return resizeInteger(builder, loc, toStorage(builder, loc, size), 64);
}

SmallVector<Value> kabi::unpackMemRef(OpBuilder &builder, Location loc,
                                      Value memref, bool needsAllocated) {
  Type descriptor = getTypeLayout(memref.getType()).storage;
  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(builder, loc, memref);
  Value aligned = LLVM::IntToPtrOp::create(
      builder, loc, getMember(descriptor, AlignedField).type,
      toStorage(builder, loc, address));
  Value allocated = aligned;
  if (needsAllocated)
    allocated = LLVM::ExtractValueOp::create(
        builder, loc, toStorage(builder, loc, memref), int64_t(AllocatedField));

  SmallVector<Value> fields = {allocated, aligned};
  auto shape = memref::ExtractStridedMetadataOp::create(builder, loc, memref);
  for (Value field : shape.getResults().drop_front())
    fields.push_back(toStorage(builder, loc, field));
  return fields;
}

/// Whether `type` takes the same bytes on both sides, and has no spare bit.
static bool isPortable(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return isPortable(array.getElementType());
  const TypeLayout &layout = getTypeLayout(type);
  if (isa<LLVM::LLVMStructType>(type) || layout.bits != 8 * layout.size)
    return false;
  if (auto vector = dyn_cast<VectorType>(type))
    return isPortable(vector.getElementType());
  return isa<LLVM::LLVMPointerType>(type) ? layout.size == wordSize
                                          : layout.size <= wordSize;
}

/// Whether a leaf of `type` has another size or alignment on some host.
static bool hasOtherLeaf(Type type) {
  if (auto structType = dyn_cast<LLVM::LLVMStructType>(type))
    return llvm::any_of(structType.getBody(), hasOtherLeaf);
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return hasOtherLeaf(array.getElementType());
  type = getElementTypeOrSelf(type);
  uint64_t size = getTypeLayout(type).size;
  return isa<LLVM::LLVMPointerType>(type) ? size != wordSize : size > wordSize;
}

bool kabi::hasOtherHostLayout(Type type) {
  Type storage = getTypeLayout(type).storage;
  // The runtime takes the low bytes of a scalar, which is right.
  return !isa<MemRefType>(type) &&
         isa<LLVM::LLVMStructType, LLVM::LLVMArrayType, VectorType>(storage) &&
         hasOtherLeaf(storage);
}

Value kabi::toInteger(OpBuilder &builder, Location loc, Value value) {
  Type element = getElementTypeOrSelf(value.getType());
  if (isa<LLVM::LLVMPointerType>(element)) {
    Type type = builder.getIntegerType(getTypeLayout(element).bits);
    if (auto vector = dyn_cast<VectorType>(value.getType()))
      type = vector.clone(type);
    value = LLVM::PtrToIntOp::create(builder, loc, type, value);
  }
  return builder.createOrFold<LLVM::BitcastOp>(
      loc, builder.getIntegerType(getTypeLayout(value.getType()).bits), value);
}

/// Returns the size of the widest portable integer within `size` bytes.
static uint64_t getChunkSize(uint64_t size) {
  return std::min(wordSize, llvm::bit_floor(size));
}

/// Returns one value for the portable `pieces`, with no byte between them.
static Value join(OpBuilder &builder, Location loc, ArrayRef<Value> pieces) {
  if (pieces.size() == 1)
    return pieces.front();
  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), llvm::to_vector(ValueRange(pieces).getTypes()),
      /*isPacked=*/true);
  Value joined = LLVM::ZeroOp::create(builder, loc, type);
  for (auto [index, piece] : llvm::enumerate(pieces))
    joined = LLVM::InsertValueOp::create(builder, loc, joined, piece,
                                         int64_t(index));
  return joined;
}

namespace {
/// Cuts the bytes from `cursor` to `end` of a value into portable pieces.
struct Cutter {
  /// Takes what is wanted of `value`, which starts at `start`.
  void take(Value value, uint64_t start) {
    Type type = value.getType();
    const TypeLayout &layout = getTypeLayout(type);
    if (start + layout.size <= cursor || !layout.size)
      return;
    padTo(start);
    if (start == cursor && start + layout.size <= end && isPortable(type))
      return append(value);
    if (getNumMembers(type))
      return takeMembers(value, start);

    Value bits = resizeInteger(builder, loc, toInteger(builder, loc, value),
                               8 * layout.size);
    for (uint64_t last = std::min(end, start + layout.size); cursor < last;)
      append(fromBits(builder, loc, bits, cursor - start,
                      builder.getIntegerType(8 * getChunkSize(last - cursor))));
  }

  void takeMembers(Value aggregate, uint64_t start) {
    Type type = aggregate.getType();
    auto indices = llvm::seq(getNumMembers(type));
    uint64_t index =
        llvm::partition_point(indices,
                              [&](uint64_t i) {
                                Member member = getMember(type, i);
                                return start + member.offset +
                                           getTypeLayout(member.type).size <=
                                       cursor;
                              }) -
        indices.begin();
    while (index < indices.size()) {
      Member member = getMember(type, index);
      uint64_t offset = start + member.offset;
      if (offset >= end)
        break;
      uint64_t whole = 0;
      if (isa<LLVM::LLVMArrayType>(type) && offset == cursor)
        whole = std::min<uint64_t>(indices.size() - index,
                                   (end - offset) /
                                       getTypeLayout(member.type).size);
      if (whole > 1)
        takeElements(aggregate, index, whole);
      else
        take(extract(aggregate, index), offset);
      index += std::max<uint64_t>(whole, 1);
    }
  }

  /// Keeps whole elements in an array, so that its type stays short.
  void takeElements(Value array, uint64_t first, uint64_t count) {
    Value result;
    for (uint64_t i = 0; i < count; ++i) {
      Value element = extract(array, first + i);
      element = extractBytes(builder, loc, element, 0,
                             getTypeLayout(element.getType()).size);
      if (!result)
        result = LLVM::PoisonOp::create(
            builder, loc, LLVM::LLVMArrayType::get(element.getType(), count));
      result = LLVM::InsertValueOp::create(builder, loc, result, element,
                                           int64_t(i));
    }
    append(result);
  }

  Value extract(Value aggregate, int64_t index) {
    return builder.createOrFold<LLVM::ExtractValueOp>(loc, aggregate, index);
  }

  void padTo(uint64_t offset) {
    if (offset > cursor)
      append(LLVM::ZeroOp::create(
          builder, loc,
          LLVM::LLVMArrayType::get(builder.getI8Type(), offset - cursor)));
  }

  void append(Value piece) {
    pieces.push_back(piece);
    cursor += getTypeLayout(piece.getType()).size;
  }

  OpBuilder &builder;
  Location loc;
  uint64_t cursor;
  uint64_t end;
  SmallVector<Value> pieces = {};
};
} // namespace

Value kabi::extractBytes(OpBuilder &builder, Location loc, Value value,
                         uint64_t offset, uint64_t size) {
  Cutter cutter{builder, loc, offset, offset + size};
  cutter.take(value, 0);
  cutter.padTo(cutter.end);
  return join(builder, loc, cutter.pieces);
}

Value kabi::joinBytes(OpBuilder &builder, Location loc,
                      const std::map<uint32_t, Value> &pieces) {
  Cutter cutter{builder, loc, pieces.begin()->first, UINT64_MAX};
  for (auto [offset, piece] : pieces) {
    cutter.padTo(offset);
    cutter.append(piece);
  }
  return join(builder, loc, cutter.pieces);
}

Value kabi::loadBytes(OpBuilder &builder, Location loc, Value address,
                      uint64_t offset, uint64_t size) {
  SmallVector<Value> pieces;
  for (uint64_t end = offset + size; offset < end;) {
    Type type = builder.getIntegerType(8 * getChunkSize(end - offset));
    if (uint64_t words = (end - offset) / wordSize; words > 1)
      type = LLVM::LLVMArrayType::get(type, words);
    pieces.push_back(LLVM::LoadOp::create(
        builder, loc, type, offsetPointer(builder, loc, address, offset),
        /*alignment=*/1));
    offset += getTypeLayout(type).size;
  }
  return join(builder, loc, pieces);
}
