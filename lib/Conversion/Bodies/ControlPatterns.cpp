//===- ControlPatterns.cpp - Switches and assertions ----------------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kabi;

/// Upstream calls `puts` and `abort`, which a device does not have.
static LogicalResult convertAssert(cf::AssertOp op, PatternRewriter &rewriter) {
  Block *before = op->getBlock();
  Block *after = rewriter.splitBlock(before, op->getIterator());
  Block *trap = rewriter.createBlock(after);
  LLVM::Trap::create(rewriter, op.getLoc());
  LLVM::UnreachableOp::create(rewriter, op.getLoc());
  rewriter.setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(rewriter, op.getLoc(), op.getArg(), after, trap);
  rewriter.eraseOp(op);
  return success();
}

/// Upstream compares only the low 32 bits.
static LogicalResult convertIndexSwitch(scf::IndexSwitchOp op,
                                        PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  Value selector =
      emit.castInteger(op.getArg(), emit.getI64Type(), /*isSigned=*/true);
  Block *before = op->getBlock();
  Block *after = rewriter.splitBlock(before, op->getIterator());
  for (Type type : op.getResultTypes())
    after->addArgument(type, op.getLoc());

  // The default region is the first.
  SmallVector<Block *> targets;
  for (Region &region : op->getRegions()) {
    targets.push_back(&region.front());
    Operation *yield = region.back().getTerminator();
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<cf::BranchOp>(yield, after,
                                              yield->getOperands());
    rewriter.inlineRegionBefore(region, after);
  }
  SmallVector<APInt> values;
  for (int64_t value : op.getCases())
    values.emplace_back(64, value);
  emit.setInsertionPointToEnd(before);
  cf::SwitchOp::create(emit, selector, targets.front(), ValueRange(), values,
                       ArrayRef(targets).drop_front(),
                       SmallVector<ValueRange>(values.size()));
  rewriter.replaceOp(op, after->getArguments());
  return success();
}

void kabi::populateControlConversionPatterns(RewritePatternSet &patterns) {
  patterns.add(convertAssert).add(convertIndexSwitch, /*benefit=*/2);
}
