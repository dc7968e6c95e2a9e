//===- GroupUniformity.cpp - Control that a whole group shares ------------===//

#include "Expansions.h"
#include "mlir/Analysis/SliceWalk.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace kabi;

namespace {
/// Follows all that decides whether a block runs back to its sources, and looks
/// for one that may differ between the work-items of a group.
class Prover {
public:
  bool prove(Block *block);

private:
  void require(ValueRange values) {
    llvm::for_each(values, [&](Value value) { claims.insert(value); });
  }
  bool requireControl(Operation *op);
  bool requireCallers(FunctionOpInterface function,
                      function_ref<void(CallOpInterface)> visit);
  bool reduce(Block *block);
  bool reduce(Value value);

  /// Blocks that all must reach together, and values that all must share.
  llvm::SetVector<llvm::PointerUnion<Block *, Value>> claims;
  PostDominanceInfo postDominance;
};
} // namespace

/// Requires the values by which `op` chooses a region or a successor.
bool Prover::requireControl(Operation *op) {
  if (isa<scf::IfOp, scf::IndexSwitchOp, cf::CondBranchOp, cf::SwitchOp,
          LLVM::CondBrOp, LLVM::SwitchOp>(op))
    require(op->getOperand(0));
  else if (auto loop = dyn_cast<scf::ForOp>(op))
    require(op->getOperands().take_front(loop.getNumControlOperands()));
  else if (auto loop = dyn_cast<affine::AffineForOp>(op))
    require(loop.getControlOperands());
  else if (auto loop = dyn_cast<scf::WhileOp>(op))
    require(loop.getConditionOp().getCondition());
  else if (isa<affine::AffineIfOp, scf::ExecuteRegionOp, memref::AllocaScopeOp>(
               op))
    require(op->getOperands());
  else
    return op->getNumSuccessors() == 1;
  return true;
}

bool Prover::requireCallers(FunctionOpInterface function,
                            function_ref<void(CallOpInterface)> visit) {
  auto uses = SymbolTable::getSymbolUses(function, function->getParentOp());
  return uses && llvm::all_of(*uses, [&](const SymbolTable::SymbolUse &use) {
           auto call = dyn_cast<CallOpInterface>(use.getUser());
           if (call)
             visit(call);
           return bool(call);
         });
}

bool Prover::reduce(Block *block) {
  for (Block &before : *block->getParent())
    if (before.getNumSuccessors() > 1 && before.isReachable(block) &&
        !postDominance.properlyPostDominates(block, &before)) {
      claims.insert(&before);
      if (!requireControl(before.getTerminator()))
        return false;
    }

  Operation *parent = block->getParentOp();
  if (isa<KernelOp>(parent))
    return true;
  if (auto function = dyn_cast<FunctionOpInterface>(parent))
    return requireCallers(function, [&](CallOpInterface call) {
      claims.insert(call->getBlock());
    });
  claims.insert(parent->getBlock());
  return requireControl(parent);
}

bool Prover::reduce(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_nonnull<ArgOp, gpu::AllReduceOp, gpu::BlockDimOp, gpu::BlockIdOp,
                      gpu::GridDimOp, gpu::NumSubgroupsOp, gpu::SubgroupSizeOp>(
          op))
    return true;
  // Private memory comes from an operation with effects, so is never reached.
  if (op && !op->getNumRegions()) {
    require(op->getOperands());
    return isa<affine::AffineLoadOp, memref::LoadOp>(op) ||
           (isMemoryEffectFree(op) &&
            llvm::is_contained({"affine", "arith", "builtin", "index", "math",
                                "memref", "vector"},
                               op->getName().getDialectNamespace()));
  }

  Block *block = value.getParentBlock();
  if (!op && block->isEntryBlock()) {
    op = block->getParentOp();
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      return requireCallers(function, [&](CallOpInterface call) {
        require(
            call.getArgOperands()[cast<BlockArgument>(value).getArgNumber()]);
      });
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op);
        loop && loop.getSingleInductionVar() == value)
      return requireControl(op);
  }
  std::optional<SmallVector<Value>> sources = getControlFlowPredecessors(value);
  if (!sources)
    return false;
  require(*sources);
  if (op)
    return requireControl(op) &&
           llvm::all_of(op->getRegions(), [](Region &region) {
             return region.empty() || region.hasOneBlock();
           });
  return llvm::all_of(block->getPredecessors(), [&](Block *predecessor) {
    claims.insert(predecessor);
    return requireControl(predecessor->getTerminator());
  });
}

bool Prover::prove(Block *block) {
  claims.insert(block);
  // Each claim adds those that it rests on.
  for (size_t next = 0; next < claims.size(); ++next) {
    auto claim = claims[next];
    if (!(isa<Value>(claim) ? reduce(cast<Value>(claim))
                            : reduce(cast<Block *>(claim))))
      return false;
  }
  return true;
}

bool kabi::isReachedByWholeGroups(Operation *op) {
  return Prover().prove(op->getBlock());
}
