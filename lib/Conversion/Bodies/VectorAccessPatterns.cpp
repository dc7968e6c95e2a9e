//===- VectorAccessPatterns.cpp - Loads and stores of vectors -------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;

/// Upstream unrolls transfers of several rows, but not loads and stores.
static LogicalResult expandRowsLoad(vector::LoadOp load,
                                    PatternRewriter &rewriter) {
  VectorType type = load.getVectorType();
  if (type.getRank() < 2 ||
      load.getMemRefType().getElementType() != type.getElementType())
    return failure();
  rewriter.replaceOpWithNewOp<vector::TransferReadOp>(
      load, type, load.getBase(), load.getIndices(), /*padding=*/std::nullopt,
      SmallVector<bool>(type.getRank(), true));
  return success();
}

static LogicalResult expandRowsStore(vector::StoreOp store,
                                     PatternRewriter &rewriter) {
  VectorType type = store.getVectorType();
  if (type.getRank() < 2 ||
      store.getMemRefType().getElementType() != type.getElementType())
    return failure();
  rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(
      store, store.getValueToStore(), store.getBase(), store.getIndices(),
      SmallVector<bool>(type.getRank(), true));
  return success();
}

bool kabi::isPaddedInMemory(Type element) {
  if (!element.isIntOrFloat())
    return false;
  unsigned width = element.getIntOrFloatBitWidth();
  return width < 8 || !llvm::isPowerOf2_32(width);
}

namespace {
/// An access along the last dimension of a memref.
struct Access {
  Value base;
  ValueRange start;
  /// What is stored, or what a load gives where it is masked off.
  Value data = {};
  /// Without these, the elements are all there, and follow one another.
  Value mask = {}, steps = {};
};
} // namespace

static Access describe(vector::LoadOp op) {
  return {op.getBase(), op.getIndices()};
}
static Access describe(vector::MaskedLoadOp op) {
  return {op.getBase(), op.getIndices(), op.getPassThru(), op.getMask()};
}
static Access describe(vector::GatherOp op) {
  return {op.getBase(), op.getOffsets(), op.getPassThru(), op.getMask(),
          op.getIndices()};
}
static Access describe(vector::StoreOp op) {
  return {op.getBase(), op.getIndices(), op.getValueToStore()};
}
static Access describe(vector::MaskedStoreOp op) {
  return {op.getBase(), op.getIndices(), op.getValueToStore(), op.getMask()};
}
static Access describe(vector::ScatterOp op) {
  return {op.getBase(), op.getOffsets(), op.getValueToStore(), op.getMask(),
          op.getIndices()};
}

/// A memref pads each `i1` or `i24`, but LLVM packs a vector of them. Upstream
/// also scatters only one row, and only with a stride of 1.
static bool needsScalars(const Access &access, VectorType type) {
  auto memory = cast<MemRefType>(access.base.getType());
  if (access.steps && (!memory.isLastDimUnitStride() || type.getRank() > 1))
    return true;
  return type.getRank() == 1 && isPaddedInMemory(memory.getElementType());
}

namespace {
/// Where an element of a vector lies, and whether it is to be accessed.
struct Place {
  Emitter::Values indices;
  Value isThere;
};
} // namespace

/// Replaces `op` by a load or store of each element of `data`.
static void accessEach(Emitter &emit, Operation *op, PatternRewriter &rewriter,
                       Value base, Value data, bool writes,
                       function_ref<Place(ArrayRef<int64_t> position)> locate) {
  auto type = cast<VectorType>(data.getType());
  forEachPosition(type.getShape(), [&](ArrayRef<int64_t> position) {
    Place place = locate(position);
    Value element = emit.make<vector::ExtractOp>(data, position);
    if (writes) {
      auto branch = scf::IfOp::create(emit, place.isThere);
      OpBuilder::InsertionGuard guard(emit);
      emit.setInsertionPointToStart(branch.thenBlock());
      memref::StoreOp::create(emit, element, base, place.indices);
      return;
    }
    element = emit.computeIf(place.isThere, element, [&] {
      return emit.make<memref::LoadOp>(base, place.indices);
    });
    data = emit.make<vector::InsertOp>(element, data, position);
  });
  if (writes)
    rewriter.eraseOp(op);
  else
    rewriter.replaceOp(op, data);
}

template <typename OpT>
static LogicalResult accessScalars(OpT op, PatternRewriter &rewriter) {
  Access access = describe(op);
  VectorType type = op.getVectorType();
  if (!needsScalars(access, type) || isa<vector::MaskOp>(op->getParentOp()))
    return failure();
  Emitter emit(op, rewriter);
  auto locate = [&](ArrayRef<int64_t> position) {
    auto pick = [&](Value vector) {
      return emit.make<vector::ExtractOp>(vector, position);
    };
    Type index = emit.getIndexType();
    Emitter::Values at(access.start);
    Value step = access.steps ? emit.castInteger(pick(access.steps), index,
                                                 /*isSigned=*/true)
                              : emit.integer(index, position[0]);
    if (!at.empty())
      at.back() = emit.make<arith::AddIOp>(at.back(), step);
    return Place{at, access.mask ? pick(access.mask)
                                 : emit.integer(emit.getI1Type(), 1)};
  };
  accessEach(emit, op, rewriter, access.base,
             access.data ? access.data : emit.make<ub::PoisonOp>(type),
             /*writes=*/op->getNumResults() == 0, locate);
  return success();
}

/// A mask has its dimensions in the memref's order, but upstream unrolls it in
/// the vector's.
template <typename OpT>
static LogicalResult expandPermutedTransfer(OpT op, PatternRewriter &rewriter) {
  AffineMap map = op.getPermutationMap();
  VectorType type = op.getVectorType();
  if (!op.getMask() || map.isMinorIdentity() ||
      op.getShapedType().getElementType() != type.getElementType())
    return failure();
  Emitter emit(op, rewriter);
  AffineMap toMask = inversePermutation(compressUnusedDims(map));
  auto locate = [&](ArrayRef<int64_t> position) {
    // If all dimensions are broadcast, the mask still has one element.
    SmallVector<int64_t> inMask = {0};
    if (toMask.getNumResults())
      inMask = toMask.compose(position);
    Place place{op.getIndices(),
                emit.make<vector::ExtractOp>(op.getMask(), inMask)};
    for (auto [i, result] : llvm::enumerate(map.getResults())) {
      auto dimension = dyn_cast<AffineDimExpr>(result);
      if (!dimension)
        continue;
      Value &index = place.indices[dimension.getPosition()];
      index = emit.apply<arith::AddIOp>(index, position[i]);
      if (op.isDimInBounds(i))
        continue;
      Value size =
          emit.make<memref::DimOp>(op.getBase(), dimension.getPosition());
      place.isThere = emit.make<arith::AndIOp>(
          place.isThere, emit.compare(Emitter::Predicate::slt, index, size));
    }
    return place;
  };
  constexpr bool writes = std::is_same_v<OpT, vector::TransferWriteOp>;
  Value data;
  if constexpr (writes)
    data = op.getValueToStore();
  else
    data = emit.make<vector::BroadcastOp>(type, op.getPadding());
  accessEach(emit, op, rewriter, op.getBase(), data, writes, locate);
  return success();
}

void kabi::populateVectorAccessPatterns(RewritePatternSet &patterns) {
  patterns.add(expandRowsLoad).add(expandRowsStore);
  patterns.add(accessScalars<vector::LoadOp>);
  patterns.add(accessScalars<vector::MaskedLoadOp>);
  patterns.add(accessScalars<vector::GatherOp>, /*benefit=*/2);
  patterns.add(accessScalars<vector::StoreOp>);
  patterns.add(accessScalars<vector::MaskedStoreOp>);
  patterns.add(accessScalars<vector::ScatterOp>);
  patterns.add(expandPermutedTransfer<vector::TransferReadOp>, /*benefit=*/2);
  patterns.add(expandPermutedTransfer<vector::TransferWriteOp>, /*benefit=*/2);
}
