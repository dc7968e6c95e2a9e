//===- Accesses.cpp - The bytes that a kernel reads -----------------------===//

#include "kabi/Transforms/Analysis/Accesses.h"

#include "kabi/Dialect/Implicit.h"
#include "kabi/Dialect/TypeLayout.h"

using namespace mlir;
using namespace kabi;

std::optional<Access> kabi::getAccess(Operation *op) {
  Access access;
  access.op = op;
  if (auto read = dyn_cast<ReadOp>(op)) {
    access.argument = read.getIndex();
    access.offset = read.getOffset();
    access.size = getTypeLayout(read.getType()).getStoreSize();
  } else if (auto span = dyn_cast<SpanOp>(op)) {
    access.argument = span.getIndex();
    access.offset = span.getBegin();
    access.size = span.getEnd() - span.getBegin();
  } else if (auto extended = dyn_cast<ExtendedOp>(op)) {
    access.argument = extended.getIndex();
    access.size = extended.getSource().getByteSize();
    access.extension = extended.getExtension();
  } else if (auto implicit = dyn_cast<ImplicitOp>(op);
             implicit && isHiddenField(implicit.getField())) {
    access.field = implicit.getField();
    access.size = getImplicitSize(*access.field);
  } else {
    return std::nullopt;
  }
  return access;
}

SmallVector<Access> kabi::getAccessesByNeed(KernelOp kernel) {
  SmallVector<Access> accesses;
  DenseSet<Operation *> visited;
  SmallVector<Operation *> stack;
  // Pure operations run no sooner than an effect or a branch needs them.
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *root) {
    if (!root->hasTrait<OpTrait::IsTerminator>() && !root->getNumRegions() &&
        isMemoryEffectFree(root))
      return;
    stack.push_back(root);
    while (!stack.empty()) {
      Operation *op = stack.pop_back_val();
      if (!op || !visited.insert(op).second)
        continue;
      if (std::optional<Access> access = getAccess(op))
        accesses.push_back(*access);
      for (Value operand : llvm::reverse(op->getOperands()))
        stack.push_back(operand.getDefiningOp());
    }
  });
  return accesses;
}
