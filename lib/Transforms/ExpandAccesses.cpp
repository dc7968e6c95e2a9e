//===- ExpandAccesses.cpp - From typed reads to bytes ---------------------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Runtime/Plan.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace kabi;

static Value castTo(OpBuilder &builder, Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, loc, type, value)
      .getResult(0);
}

/// Builds a descriptor from what the type knows, and reads the rest.
static Value readDescriptor(OpBuilder &builder, ArgOp op, MemRefType type) {
  Location loc = op.getLoc();
  SmallVector<Value> fields;
  for (auto [field, value] :
       llvm::zip_equal(getParameters(op.getSource(), op.getIndex()),
                       getStaticDescriptor(type)))
    fields.push_back(
        ShapedType::isStatic(value)
            ? LLVM::ConstantOp::create(builder, loc, field.type, value)
                  .getResult()
            : ReadOp::create(builder, loc, field.type, op.getIndex(),
                             field.offsetInArgument));

  auto descriptor =
      MemRefDescriptor::poison(builder, loc, op.getSource().getStorageType());
  descriptor.setAllocatedPtr(builder, loc, fields[AllocatedField]);
  descriptor.setAlignedPtr(builder, loc, fields[AlignedField]);
  descriptor.setOffset(builder, loc, fields[OffsetField]);
  for (unsigned i = 0, rank = type.getRank(); i < rank; ++i) {
    descriptor.setSize(builder, loc, i, fields[FirstSizeField + i]);
    descriptor.setStride(builder, loc, i, fields[FirstSizeField + rank + i]);
  }
  return descriptor;
}

static LogicalResult expandArg(ArgOp op, PatternRewriter &rewriter) {
  auto memref = dyn_cast<MemRefType>(op.getType());
  Value value = memref ? readDescriptor(rewriter, op, memref)
                       : ReadOp::create(rewriter, op.getLoc(),
                                        getTypeLayout(op.getType()).storage,
                                        op.getIndex(), 0);
  rewriter.replaceOp(op, castTo(rewriter, op.getLoc(), value, op.getType()));
  return success();
}

namespace {
/// The part of a byref argument that a path selects.
struct Part {
  unsigned argument;
  Type type;
  /// Where the part is if all run-time indices are 0.
  uint64_t offset = 0;
  /// The outermost array that has a run-time index, or else the part.
  uint64_t begin = 0;
  uint64_t end = 0;
  /// The run-time indices, and the sizes that they step by.
  SmallVector<std::pair<Value, uint64_t>> steps;

  Value createAddress(OpBuilder &builder, Location loc) const {
    auto pointerType = builder.getType<LLVM::LLVMPointerType>(ConstantSpace);
    Value address =
        SpanOp::create(builder, loc, pointerType, argument, begin, end);
    address = offsetPointer(builder, loc, address, offset - begin);
    for (auto [index, size] : steps) {
      Value wide = resizeInteger(
          builder, loc,
          index.getType().isIndex()
              ? castTo(builder, loc, index,
                       getIndexType(index.getParentRegion()->getParentOp()))
              : index,
          64);
      address = LLVM::GEPOp::create(
          builder, loc, pointerType,
          LLVM::LLVMArrayType::get(builder.getI8Type(), size), address, wide,
          LLVM::GEPNoWrapFlags::inbounds | LLVM::GEPNoWrapFlags::nuw);
    }
    return address;
  }
};
} // namespace

template <typename OpT>
static Part selectPart(OpT op) {
  auto ref = op.getRef().template getDefiningOp<ByRefOp>();
  Part part;
  part.argument = ref.getIndex();
  part.type = ref.getType().getContents();
  part.end = getTypeLayout(part.type).size;
  for (int64_t index : op.getPath()) {
    bool isDynamic = ShapedType::isDynamic(index);
    Member member = getMember(part.type, isDynamic ? 0 : index);
    uint64_t size = getTypeLayout(member.type).size;
    part.type = member.type;
    part.offset += member.offset;
    if (isDynamic)
      part.steps.emplace_back(op.getIndices()[part.steps.size()], size);
    if (part.steps.empty()) {
      part.begin = part.offset;
      part.end = part.begin + size;
    }
  }
  return part;
}

static LogicalResult expandField(FieldOp op, PatternRewriter &rewriter) {
  Part part = selectPart(op);
  Location loc = op.getLoc();
  Type storage = getTypeLayout(part.type).storage;
  Value value;
  if (part.steps.empty()) {
    value = ReadOp::create(rewriter, loc, storage, part.argument, part.offset);
  } else {
    uint64_t align = llvm::MinAlign(
        op.getRef().getDefiningOp<ByRefOp>().getSource().getByteAlignment(),
        part.offset);
    for (auto [index, size] : part.steps)
      align = llvm::MinAlign(align, size);
    value = LLVM::LoadOp::create(rewriter, loc, storage,
                                 part.createAddress(rewriter, loc), align);
  }
  rewriter.replaceOp(op, castTo(rewriter, loc, value, op.getType()));
  return success();
}

static LogicalResult expandAddress(AddressOp op, PatternRewriter &rewriter) {
  rewriter.replaceOp(op, selectPart(op).createAddress(rewriter, op.getLoc()));
  return success();
}

void kabi::populateExpandAccessPatterns(RewritePatternSet &patterns) {
  patterns.add(expandArg).add(expandField).add(expandAddress);
}
