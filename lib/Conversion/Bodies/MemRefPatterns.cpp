//===- MemRefPatterns.cpp - Views, copies and atomics of memrefs ----------===//

#include "Emitter.h"
#include "Expansions.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kabi;

/// Upstream calls a host library to copy between strided memrefs.
static LogicalResult expandStridedCopy(memref::CopyOp copy,
                                       PatternRewriter &rewriter) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!source || !target ||
      (source.getLayout().isIdentity() && target.getLayout().isIdentity()))
    return failure();
  Location loc = copy.getLoc();
  auto repeat = [&](int64_t value) {
    return SmallVector<Value>(
        source.getRank(), arith::ConstantIndexOp::create(rewriter, loc, value));
  };
  SmallVector<Value> zeros = repeat(0), ones = repeat(1), sizes;
  for (int64_t i = 0; i < source.getRank(); ++i)
    sizes.push_back(memref::DimOp::create(rewriter, loc, copy.getSource(), i));
  scf::buildLoopNest(
      rewriter, loc, zeros, sizes, ones,
      [&](OpBuilder &builder, Location, ValueRange at) {
        Value element =
            memref::LoadOp::create(builder, loc, copy.getSource(), at);
        memref::StoreOp::create(builder, loc, element, copy.getTarget(), at);
      });
  rewriter.eraseOp(copy);
  return success();
}

/// Whether an atomic instruction can take `type` as it is.
static bool fillsItsMemory(Type type) {
  return !isPaddedInMemory(type) && !hasNarrowFloats(type);
}

/// LLVM has no atomic multiplication.
static LogicalResult expandAtomicUpdate(memref::AtomicRMWOp op,
                                        PatternRewriter &rewriter) {
  bool isProduct = op.getKind() == arith::AtomicRMWKind::mulf ||
                   op.getKind() == arith::AtomicRMWKind::muli;
  if (!isProduct && fillsItsMemory(op.getType()))
    return failure();
  auto loop = memref::GenericAtomicRMWOp::create(
      rewriter, op.getLoc(), op.getMemref(), op.getIndices());
  rewriter.setInsertionPointToEnd(loop.getBody());
  memref::AtomicYieldOp::create(
      rewriter, op.getLoc(),
      op.getKind() == arith::AtomicRMWKind::assign
          ? op.getValue()
          : arith::getReductionOp(op.getKind(), rewriter, op.getLoc(),
                                  loop.getCurrentValue(), op.getValue()));
  rewriter.replaceOp(op, loop);
  return success();
}

/// Swaps the integer that holds an element, if it cannot swap the element.
static LogicalResult widenAtomicLoop(memref::GenericAtomicRMWOp op,
                                     PatternRewriter &rewriter) {
  Type type = op.getType();
  if (fillsItsMemory(type))
    return failure();
  Emitter emit(op, rewriter);
  Type bits = emit.getIntegerType(type.getIntOrFloatBitWidth());
  Type storage = emit.getIntegerType(8 * getTypeLayout(type).size);
  auto unpack = [&](Value value) {
    return emit.castBits(emit.castInteger(value, bits), type);
  };
  // Both memrefs have the same descriptor, so the cast comes to nothing.
  Value memory = emit.make<UnrealizedConversionCastOp>(
      op.getMemref().getType().clone(storage), op.getMemref());
  auto loop = memref::GenericAtomicRMWOp::create(emit, memory, op.getIndices());
  Value result = unpack(loop);

  emit.setInsertionPointToEnd(loop.getBody());
  rewriter.mergeBlocks(op.getBody(), loop.getBody(),
                       unpack(loop.getCurrentValue()));
  Operation *yield = loop.getBody()->getTerminator();
  emit.setInsertionPoint(yield);
  Value packed =
      emit.castInteger(emit.castBits(yield->getOperand(0), bits), storage);
  rewriter.modifyOpInPlace(yield, [&] { yield->setOperand(0, packed); });
  rewriter.replaceOp(op, result);
  return success();
}

/// Upstream saves a flat stack pointer, which the backend does not have.
static LogicalResult inlineAllocaScope(memref::AllocaScopeOp op,
                                       PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  Value stack = emit.make<LLVM::StackSaveOp>(
      emit.getType<LLVM::LLVMPointerType>(PrivateSpace));
  Block &body = op.getBodyRegion().front();
  Operation *end = body.getTerminator();
  rewriter.inlineBlockBefore(&body, op);
  LLVM::StackRestoreOp::create(emit, stack);
  rewriter.replaceOp(op, end->getOperands());
  rewriter.eraseOp(end);
  return success();
}

/// Upstream works the new sizes out by division, so it can find only one in
/// each group. The operation states them all.
static Value expandDynamicShape(Emitter &emit, memref::ExpandShapeOp op) {
  MemRefType type = op.getResultType();
  if (type.getNumDynamicDims() < 2)
    return {};
  auto source = memref::ExtractStridedMetadataOp::create(emit, op.getSrc());
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape(),
                            strides(sizes.size());
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  auto choose = [&](int64_t known, Value computed) -> OpFoldResult {
    if (ShapedType::isDynamic(known))
      return computed;
    return emit.getIndexAttr(known);
  };
  for (auto [group, outer] :
       llvm::zip_equal(op.getReassociationIndices(), source.getStrides())) {
    Value stride = outer;
    for (int64_t i : llvm::reverse(group)) {
      Value size = getValueOrCreateConstantIndexOp(emit, op.getLoc(), sizes[i]);
      sizes[i] = choose(type.getDimSize(i), size);
      strides[i] = choose(knownStrides[i], stride);
      stride = emit.make<arith::MulIOp>(stride, size);
    }
  }
  return emit.make<memref::ReinterpretCastOp>(
      type, source.getBaseBuffer(), choose(knownOffset, source.getOffset()),
      sizes, strides);
}

void kabi::populateMemRefPatterns(RewritePatternSet &patterns) {
  patterns.add(expandStridedCopy).add(inlineAllocaScope);
  patterns.add(expandAtomicUpdate).add(widenAtomicLoop);
  addExpansion(patterns, expandDynamicShape, /*benefit=*/2);
}

namespace {
/// Upstream promises LLVM that no element lies before the first, which a
/// negative stride breaks.
template <typename OpT>
struct ConvertBackwardAccess : ConvertOpToLLVMPattern<OpT> {
  explicit ConvertBackwardAccess(const LLVMTypeConverter &converter)
      : ConvertOpToLLVMPattern<OpT>(converter, /*benefit=*/2) {}

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefType type = op.getMemRefType();
    // An unknown stride is negative too.
    if (type.getLayout().isIdentity() || !type.isStrided() ||
        llvm::none_of(type.getStridesAndOffset().first,
                      [](int64_t stride) { return stride < 0; }))
      return rewriter.notifyMatchFailure(op, "runs forward");
    Value address = this->getStridedElementPtr(
        rewriter, op.getLoc(), type, adaptor.getMemref(), adaptor.getIndices(),
        LLVM::GEPNoWrapFlags::inbounds);
    unsigned alignment = op.getAlignment().value_or(0);
    if constexpr (std::is_same_v<OpT, memref::LoadOp>)
      rewriter.replaceOpWithNewOp<LLVM::LoadOp>(
          op, this->getTypeConverter()->convertType(op.getType()), address,
          alignment, /*isVolatile=*/false, op.getNontemporal());
    else
      rewriter.replaceOpWithNewOp<LLVM::StoreOp>(
          op, adaptor.getValue(), address, alignment, /*isVolatile=*/false,
          op.getNontemporal());
    return success();
  }
};
} // namespace

void kabi::populateMemRefConversionPatterns(
    RewritePatternSet &patterns, const LLVMTypeConverter &converter) {
  patterns.add<ConvertBackwardAccess<memref::LoadOp>,
               ConvertBackwardAccess<memref::StoreOp>>(converter);
}
