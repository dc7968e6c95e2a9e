//===- Accesses.cpp - The bytes that a kernel reads -----------------------===//

#include "kabi/Transforms/Analysis/Accesses.h"

#include "kabi/Dialect/Implicit.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"

using namespace mlir;
using namespace kabi;

std::optional<Access> kabi::getAccess(Operation *op) {
  auto take = [&](SlotSource source, uint32_t size) {
    return Access{source, op, size};
  };
  if (auto read = dyn_cast<ReadOp>(op))
    return take({{}, read.getIndex(), read.getOffset()},
                getTypeLayout(read.getType()).getStoreSize());
  if (auto span = dyn_cast<SpanOp>(op))
    return take({{}, span.getIndex(), span.getBegin()},
                span.getEnd() - span.getBegin());
  if (auto extended = dyn_cast<ExtendedOp>(op))
    return take({{}, extended.getIndex(), 0, extended.getExtension()},
                extended.getSource().getByteSize());
  if (auto computed = dyn_cast<ComputedOp>(op))
    return take({{}, 0, 0, {}, computed.getStep()},
                computed.getType().getWidth() <= 32 ? 4 : 8);
  if (auto read = dyn_cast<ImplicitOp>(op);
      read && isHiddenField(read.getField()))
    return take({read.getField()}, getImplicitSize(read.getField()));
  return std::nullopt;
}

bool kabi::isHostRead(Operation *op) {
  auto read = dyn_cast<ReadOp>(op);
  return isa<ExtendedOp>(op) ||
         (read && read.getType().isSignlessInteger() &&
          canHostRead(read.getSource(), read.getOffset(),
                      read.getType().getIntOrFloatBitWidth()));
}

SmallVector<ReadOp> kabi::getSoleReads(ValueRange values) {
  DenseMap<std::pair<unsigned, uint32_t>, unsigned> readersOfWords;
  for (Value value : values)
    if (auto access = getAccess(value.getDefiningOp());
        access && access->isArgument())
      ++readersOfWords[{access->argument, access->offset / 8}];
  return llvm::map_to_vector(values, [&](Value value) {
    auto read = value.getDefiningOp<ReadOp>();
    return read && read.hasSourceAttrs() &&
                   readersOfWords[{read.getIndex(), read.getOffset() / 8}] == 1
               ? read
               : ReadOp();
  });
}

SetVector<Operation *> kabi::getOperationsByNeed(KernelOp kernel) {
  SetVector<Operation *> visited;
  SmallVector<Operation *> stack;
  // Pure operations run no sooner than an effect or a branch needs them.
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *root) {
    if (!root->hasTrait<OpTrait::IsTerminator>() && !root->getNumRegions() &&
        isMemoryEffectFree(root))
      return;
    stack.push_back(root);
    while (!stack.empty()) {
      Operation *op = stack.pop_back_val();
      if (!op || !visited.insert(op))
        continue;
      for (Value operand : llvm::reverse(op->getOperands()))
        stack.push_back(operand.getDefiningOp());
    }
  });
  return visited;
}

SmallVector<Access> kabi::getAccessesByNeed(KernelOp kernel) {
  SmallVector<Access> accesses;
  for (Operation *op : getOperationsByNeed(kernel))
    if (std::optional<Access> access = getAccess(op))
      accesses.push_back(*access);
  return accesses;
}
