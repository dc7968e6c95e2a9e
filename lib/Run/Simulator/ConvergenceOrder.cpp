//===- ConvergenceOrder.cpp - The order in which a wave runs code ---------===//

#include "ConvergenceOrder.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace kabi::exec;

ConvergenceOrder::ConvergenceOrder(const Function &function) {
  // The tree only reads the function.
  DominatorTree dominators(const_cast<Function &>(function));
  loops.analyze(dominators);

  DenseMap<const BasicBlock *, uint32_t> indices;
  for (const BasicBlock *block : ReversePostOrderTraversal(&function)) {
    indices[block] = blocks.size();
    blocks.push_back(block);
    for (const BasicBlock *successor : successors(block)) {
      if (!indices.contains(successor))
        continue;
      cycleBlocks.insert(successor);
      reducible &= dominators.dominates(successor, block);
    }
  }

  // Sorting by the enclosing headers first pulls each loop together.
  struct Entry {
    SmallVector<uint32_t, 4> key;
    const BasicBlock *block;
    const Loop *endedLoop;
  };
  std::vector<Entry> entries;
  for (const BasicBlock *block : blocks) {
    SmallVector<uint32_t, 4> key = {indices[block]};
    for (Loop *loop = loops.getLoopFor(block); loop;
         loop = loop->getParentLoop())
      key.insert(key.begin(), indices[loop->getHeader()]);
    entries.push_back({key, block, nullptr});
    if (const Loop *loop = getLoopAt(block)) {
      key.back() = UINT32_MAX;
      entries.push_back({key, nullptr, loop});
    }
  }
  llvm::sort(entries, [](const Entry &left, const Entry &right) {
    return left.key < right.key;
  });

  uint32_t rank = 0;
  for (const Entry &entry : entries) {
    if (entry.endedLoop) {
      endRanks[entry.endedLoop] = rank++;
    } else {
      blockRanks[entry.block] = rank;
      rank += entry.block->size();
    }
  }
}
