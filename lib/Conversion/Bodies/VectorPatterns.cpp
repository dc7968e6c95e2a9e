//===- VectorPatterns.cpp - Rearranging and reducing vectors --------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;
using vector::CombiningKind;

/// Rows are an array in LLVM, which only a constant can index. So each row is
/// tried in turn.
static Value chooseRow(Emitter &emit, VectorType type,
                       SmallVector<OpFoldResult> position,
                       function_ref<Value(ArrayRef<OpFoldResult>)> accessAt) {
  auto *dynamic = llvm::find_if(position, llvm::IsaPred<Value>);
  int64_t dimension = dynamic - position.begin();
  if (dynamic == position.end() || dimension == type.getRank() - 1)
    return {};
  Value index = cast<Value>(*dynamic), result;
  for (int64_t row = 0; row < type.getDimSize(dimension); ++row) {
    *dynamic = emit.getIndexAttr(row);
    Value candidate = accessAt(position);
    result = row == 0
                 ? candidate
                 : emit.select(emit.compare(Emitter::Predicate::eq, index, row),
                               candidate, result);
  }
  return result;
}

static Value expandDynamicExtract(Emitter &emit, vector::ExtractOp op) {
  return chooseRow(emit, op.getSourceVectorType(), op.getMixedPosition(),
                   [&](ArrayRef<OpFoldResult> at) {
                     return emit.make<vector::ExtractOp>(op.getSource(), at);
                   });
}

static Value expandDynamicInsert(Emitter &emit, vector::InsertOp op) {
  return chooseRow(emit, op.getDestVectorType(), op.getMixedPosition(),
                   [&](ArrayRef<OpFoldResult> at) {
                     return emit.make<vector::InsertOp>(op.getValueToStore(),
                                                        op.getDest(), at);
                   });
}

/// Upstream forgets to convert the type of the elements.
static Emitter::Values expandDeinterleave(Emitter &emit,
                                          vector::DeinterleaveOp op) {
  VectorType type = op.getResultVectorType();
  if (type.getRank() != 1)
    return {};
  auto takeFrom = [&](int64_t first) {
    SmallVector<int64_t> mask;
    for (int64_t i = 0; i < type.getNumElements(); ++i)
      mask.push_back(2 * i + first);
    return emit.make<vector::ShuffleOp>(op.getSource(), op.getSource(), mask);
  };
  return {takeFrom(0), takeFrom(1)};
}

/// The value that leaves all others as they are.
static Value getNeutral(Emitter &emit, CombiningKind kind, Type type) {
  bool isFloat = isa<FloatType>(type);
  auto getSignedMax = [&] {
    return emit.apply<arith::ShRUIOp>(emit.integer(type, -1), 1);
  };
  switch (kind) {
  case CombiningKind::ADD:
    return isFloat ? emit.real(type, -0.0) : emit.integer(type, 0);
  case CombiningKind::MUL:
    return isFloat ? emit.real(type, 1) : emit.integer(type, 1);
  case CombiningKind::MAXUI:
  case CombiningKind::OR:
  case CombiningKind::XOR:
    return emit.integer(type, 0);
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return emit.integer(type, -1);
  case CombiningKind::MINSI:
    return type.isInteger(1) ? emit.integer(type, 0) : getSignedMax();
  case CombiningKind::MAXSI:
    return emit.apply<arith::XOrIOp>(
        getNeutral(emit, CombiningKind::MINSI, type), -1);
  case CombiningKind::MAXNUMF:
  case CombiningKind::MINNUMF:
    return emit.real(type, NAN);
  case CombiningKind::MAXIMUMF:
    return emit.real(type, -INFINITY);
  case CombiningKind::MINIMUMF:
    return emit.real(type, INFINITY);
  }
  llvm_unreachable("unknown combining kind");
}

static Value castNumber(Emitter &emit, Value value, Type element) {
  return isa<FloatType>(element)
             ? emit.castFloat(value, element)
             : emit.castInteger(value, element, /*isSigned=*/true);
}

/// Upstream takes a number just below zero to be neutral for a maximum.
static Value expandMaskedReduction(Emitter &emit, vector::MaskOp mask) {
  auto op = dyn_cast_or_null<vector::ReductionOp>(mask.getMaskableOp());
  if (!op)
    return {};
  // A narrow float may have no neutral value, and an index has no fixed width.
  Type type = op.getType();
  Type wide = type.isIndex()          ? emit.getI64Type()
              : hasNarrowFloats(type) ? emit.getF32Type()
                                      : type;
  Value values = castNumber(emit, op.getVector(), wide);
  Value start = op.getAcc() ? castNumber(emit, op.getAcc(), wide) : Value();
  Value neutral = emit.make<vector::BroadcastOp>(
      values.getType(), getNeutral(emit, op.getKind(), wide));
  Value result = emit.make<vector::ReductionOp>(
      op.getKind(), emit.select(mask.getMask(), values, neutral), start,
      op.getFastmath());
  return castNumber(emit, result, type);
}

/// Upstream multiplies only operands of the result's type.
static LogicalResult widenContraction(vector::ContractionOp op,
                                      PatternRewriter &rewriter) {
  Type type = getElementTypeOrSelf(op.getAccType());
  auto needsCast = [&](Value operand) {
    Type from = getElementTypeOrSelf(operand);
    return from != type && isa<FloatType>(from) == isa<FloatType>(type);
  };
  if (!needsCast(op.getLhs()) && !needsCast(op.getRhs()))
    return failure();
  Emitter emit(isa<vector::MaskOp>(op->getParentOp()) ? op->getParentOp() : op,
               rewriter);
  rewriter.modifyOpInPlace(op, [&] {
    for (OpOperand *operand : {&op.getLhsMutable(), &op.getRhsMutable()})
      if (Value value = operand->get(); needsCast(value))
        operand->set(castNumber(emit, value, type));
  });
  return success();
}

/// Upstream's products are only ever summed, and are not of indices.
static LogicalResult expandContraction(vector::ContractionOp op,
                                       PatternRewriter &rewriter) {
  Type type = getElementTypeOrSelf(op.getAccType());
  if ((op.getKind() == CombiningKind::ADD && !type.isIndex()) ||
      op.getLhsType().getElementType() != type ||
      op.getRhsType().getElementType() != type)
    return failure();
  auto mask = dyn_cast<vector::MaskOp>(op->getParentOp());
  Operation *root = mask ? mask.getOperation() : op;
  Emitter emit(root, rewriter);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  Value result = op.getAcc();
  bool isScalar = !isa<VectorType>(result.getType());
  forEachPosition(bounds, [&](ArrayRef<int64_t> position) {
    auto pick = [&](Value vector, AffineMap map) {
      return emit.make<vector::ExtractOp>(vector, map.compose(position));
    };
    Value lhs = pick(op.getLhs(), maps[0]), rhs = pick(op.getRhs(), maps[1]);
    Value product = vector::makeArithReduction(emit, op.getLoc(),
                                               CombiningKind::MUL, lhs, rhs);
    Value total = vector::makeArithReduction(
        emit, op.getLoc(), op.getKind(), product,
        isScalar ? result : pick(result, maps[2]), /*fastmath=*/nullptr,
        mask ? emit.make<vector::ExtractOp>(mask.getMask(), position)
             : Value());
    result = isScalar ? total
                      : emit.make<vector::InsertOp>(total, result,
                                                    maps[2].compose(position));
  });
  rewriter.replaceOp(root, result);
  return success();
}

void kabi::populateVectorComputePatterns(RewritePatternSet &patterns) {
  addExpansions(patterns, expandDynamicExtract, expandDynamicInsert,
                expandDeinterleave, expandMaskedReduction);
  patterns.add(widenContraction, /*benefit=*/4);
  patterns.add(expandContraction, /*benefit=*/3);
}
