//===- Emitter.cpp - Shorthand for expanding operations -------------------===//

#include "Emitter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;

Type kabi::withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

static Value splat(Emitter &emit, Type type, TypedAttr element) {
  auto vector = dyn_cast<VectorType>(type);
  return emit.make<arith::ConstantOp>(
      vector
          ? cast<TypedAttr>(DenseElementsAttr::get(vector, Attribute(element)))
          : element);
}

Value Emitter::integer(Type type, int64_t value) {
  Type element = getElementTypeOrSelf(type);
  unsigned width = element.isIndex() ? IndexType::kInternalStorageBitWidth
                                     : element.getIntOrFloatBitWidth();
  return splat(*this, type,
               getIntegerAttr(element, APInt(64, value).sextOrTrunc(width)));
}

Value Emitter::real(Type type, double value) {
  return splat(*this, type, getFloatAttr(getElementTypeOrSelf(type), value));
}

Value Emitter::castInteger(Value value, Type element, bool isSigned) {
  Type from = getElementTypeOrSelf(value),
       type = withElement(value.getType(), element);
  if (from == element)
    return value;
  if (from.isIndex() || element.isIndex())
    return isSigned ? make<arith::IndexCastOp>(type, value)
                    : make<arith::IndexCastUIOp>(type, value);
  if (from.getIntOrFloatBitWidth() > element.getIntOrFloatBitWidth())
    return make<arith::TruncIOp>(type, value);
  return isSigned ? make<arith::ExtSIOp>(type, value)
                  : make<arith::ExtUIOp>(type, value);
}

Value Emitter::castFloat(Value value, Type element) {
  Type from = getElementTypeOrSelf(value),
       type = withElement(value.getType(), element);
  if (from == element)
    return value;
  if (from.getIntOrFloatBitWidth() == element.getIntOrFloatBitWidth())
    return castFloat(castFloat(value, getF64Type()), element);
  return from.getIntOrFloatBitWidth() > element.getIntOrFloatBitWidth()
             ? make<arith::TruncFOp>(type, value)
             : make<arith::ExtFOp>(type, value);
}

Value Emitter::castBits(Value value, Type element) {
  return createOrFold<arith::BitcastOp>(withElement(value.getType(), element),
                                        value);
}

Value Emitter::computeIf(Value condition, Value otherwise,
                         function_ref<Value()> compute) {
  auto branch = scf::IfOp::create(*this, otherwise.getType(), condition,
                                  /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(*this, compute());
  setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(*this, otherwise);
  return branch.getResult(0);
}

Emitter::Values Emitter::repeat(ValueRange state,
                                function_ref<Values(ValueRange)> step) {
  auto loop =
      scf::WhileOp::create(*this, state.getTypes(), state, nullptr, nullptr);
  InsertionGuard guard(*this);
  setInsertionPointToEnd(loop.getBeforeBody());
  Value proceeds = compare(Predicate::ne, loop.getBeforeArguments().back(), 0);
  scf::ConditionOp::create(*this, proceeds, loop.getBeforeArguments());
  setInsertionPointToEnd(loop.getAfterBody());
  scf::YieldOp::create(*this, step(loop.getAfterArguments()));
  return loop.getResults();
}

Value Emitter::power(Value base, Value exponent, Value one,
                     function_ref<Value(Value, Value)> multiply) {
  // An `i1` cannot be shifted.
  if (exponent.getType().isInteger(1))
    return select(exponent, base, one);
  auto takeBit = [&](ValueRange state) -> Values {
    Value product = state[0], square = state[1], bits = state[2];
    return {select(castInteger(bits, getI1Type()), multiply(product, square),
                   product),
            multiply(square, square), apply<arith::ShRUIOp>(bits, 1)};
  };
  return repeat({one, base, exponent}, takeBit)[0];
}

void kabi::forEachPosition(ArrayRef<int64_t> shape,
                           function_ref<void(ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> strides = computeStrides(shape);
  for (int64_t i = 0, e = ShapedType::getNumElements(shape); i < e; ++i)
    visit(delinearize(i, strides));
}

Emitter::Values kabi::scalarize(Emitter &emit, Operation *op) {
  auto type = cast<VectorType>(op->getResult(0).getType());
  Emitter::Values results;
  SmallVector<Type> scalarTypes;
  for (Type resultType : op->getResultTypes()) {
    results.push_back(emit.make<ub::PoisonOp>(resultType));
    scalarTypes.push_back(getElementTypeOrSelf(resultType));
  }
  forEachPosition(type.getShape(), [&](ArrayRef<int64_t> position) {
    Emitter::Values operands;
    for (Value operand : op->getOperands())
      operands.push_back(isa<VectorType>(operand.getType())
                             ? emit.make<vector::ExtractOp>(operand, position)
                             : operand);
    Operation *scalar = clone(emit, op, scalarTypes, operands);
    for (auto [result, element] :
         llvm::zip_equal(results, scalar->getResults()))
      result = emit.make<vector::InsertOp>(element, result, position);
  });
  return results;
}
