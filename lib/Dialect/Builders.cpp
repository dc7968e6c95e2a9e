//===- Builders.cpp - Bytes as values in the LLVM dialect -----------------===//

#include "kabi/Dialect/Builders.h"

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace kabi;

Value kabi::createInteger(OpBuilder &builder, Location loc, unsigned width,
                          int64_t value) {
  return LLVM::ConstantOp::create(
      builder, loc, builder.getIntegerType(width),
      APInt(width, value, /*isSigned=*/true, /*implicitTrunc=*/true));
}

Value kabi::resizeInteger(OpBuilder &builder, Location loc, Value value,
                          unsigned width, Extension extension) {
  Type type = builder.getIntegerType(width);
  unsigned oldWidth = value.getType().getIntOrFloatBitWidth();
  if (width == oldWidth)
    return value;
  if (width < oldWidth)
    return LLVM::TruncOp::create(builder, loc, type, value);
  if (extension == Extension::Sign)
    return LLVM::SExtOp::create(builder, loc, type, value);
  return LLVM::ZExtOp::create(builder, loc, type, value);
}

Value kabi::toBits(OpBuilder &builder, Location loc, Value value) {
  if (isa<IntegerType>(value.getType()))
    return value;
  Type type = builder.getIntegerType(getTypeLayout(value.getType()).bits);
  return LLVM::PtrToIntOp::create(builder, loc, type, value);
}

Value kabi::fromBits(OpBuilder &builder, Location loc, Value bits,
                     unsigned byteOffset, Type type) {
  if (byteOffset)
    bits = LLVM::LShrOp::create(
        builder, loc, bits,
        createInteger(builder, loc, bits.getType().getIntOrFloatBitWidth(),
                      8 * byteOffset));
  bits = resizeInteger(builder, loc, bits, getTypeLayout(type).bits);

  Type element = getElementTypeOrSelf(type);
  if (!isa<LLVM::LLVMPointerType>(element))
    return builder.createOrFold<LLVM::BitcastOp>(loc, type, bits);
  if (auto vector = dyn_cast<VectorType>(type))
    bits = LLVM::BitcastOp::create(
        builder, loc,
        vector.clone(builder.getIntegerType(getTypeLayout(element).bits)),
        bits);
  return LLVM::IntToPtrOp::create(builder, loc, type, bits);
}

Value kabi::offsetPointer(OpBuilder &builder, Location loc, Value pointer,
                          int64_t byteOffset) {
  if (!byteOffset)
    return pointer;
  return LLVM::GEPOp::create(builder, loc, pointer.getType(),
                             builder.getI8Type(), pointer,
                             createInteger(builder, loc, 64, byteOffset));
}

Value kabi::castPointer(OpBuilder &builder, Location loc, Value pointer,
                        unsigned addressSpace) {
  Type type = LLVM::LLVMPointerType::get(builder.getContext(), addressSpace);
  if (pointer.getType() == type)
    return pointer;
  return LLVM::AddrSpaceCastOp::create(builder, loc, type, pointer);
}

Value kabi::readImplicitPieces(OpBuilder &builder, Location loc,
                               ArrayRef<ImplicitPiece> pieces, Type type) {
  unsigned width = 8 * getTypeLayout(type).getStoreSize();
  unsigned shift = 0;
  Value joined;
  for (const ImplicitPiece &piece : pieces) {
    Value field = ImplicitOp::create(builder, loc, piece.field);
    if (field.getType() == type && pieces.size() == 1)
      return field;
    Value part =
        fromBits(builder, loc, toBits(builder, loc, field), piece.offsetInField,
                 builder.getIntegerType(8 * piece.size));
    part = resizeInteger(builder, loc, part, width);
    if (shift) {
      part = LLVM::ShlOp::create(builder, loc, part,
                                 createInteger(builder, loc, width, shift));
      part = LLVM::OrOp::create(builder, loc, joined, part);
    }
    joined = part;
    shift += 8 * piece.size;
  }
  return fromBits(builder, loc, joined, 0, type);
}
