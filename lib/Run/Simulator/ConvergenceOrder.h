//===- ConvergenceOrder.h - The order in which a wave runs code -*- C++ -*-===//

#ifndef KABI_LIB_RUN_SIMULATOR_CONVERGENCEORDER_H
#define KABI_LIB_RUN_SIMULATOR_CONVERGENCEORDER_H

#include "llvm/Analysis/LoopInfo.h"

namespace kabi::exec {

/// Orders a function so that each block follows its forward predecessors and
/// each loop is contiguous. If the lanes at the lowest rank always run first,
/// and all wait for one another between iterations, they reconverge exactly
/// where structured control flow does.
class ConvergenceOrder {
public:
  explicit ConvergenceOrder(const llvm::Function &function);

  /// The reachable blocks, with definitions before their uses.
  llvm::ArrayRef<const llvm::BasicBlock *> getBlocks() const { return blocks; }

  /// The rank of the block's first instruction; the others count up from it.
  uint32_t getRank(const llvm::BasicBlock *block) const {
    return blockRanks.lookup(block);
  }
  /// Above the ranks inside `loop`, and below those that follow it.
  uint32_t getEndRank(const llvm::Loop *loop) const {
    return endRanks.lookup(loop);
  }

  /// The loop whose header `block` is, if any.
  const llvm::Loop *getLoopAt(const llvm::BasicBlock *block) const {
    return loops.isLoopHeader(block) ? loops.getLoopFor(block) : nullptr;
  }

  /// Whether an edge leads back to `block`. Every cycle has such a block.
  bool closesCycle(const llvm::BasicBlock *block) const {
    return cycleBlocks.contains(block);
  }
  bool isReducible() const { return reducible; }

private:
  llvm::LoopInfo loops;
  llvm::SmallVector<const llvm::BasicBlock *> blocks;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> blockRanks;
  llvm::DenseMap<const llvm::Loop *, uint32_t> endRanks;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> cycleBlocks;
  bool reducible = true;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_CONVERGENCEORDER_H
