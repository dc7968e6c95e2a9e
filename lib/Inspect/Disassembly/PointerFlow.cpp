//===- PointerFlow.cpp - Follow a pointer through machine code ------------===//
//
// A forward data-flow analysis. Its state is the set of locations that hold the
// low half of an address derived from the pointer. Paths meet by intersection,
// because structured control flow has many paths that cannot be taken, on which
// a dead copy of the pointer would seem to survive.
//
//===----------------------------------------------------------------------===//

#include "PointerFlow.h"

#include "llvm/ADT/SmallVector.h"

#include <queue>

using namespace llvm;
using namespace kabi::disassembly;

namespace {
using Holders = SmallVector<Location, 4>;

/// Bounds how often a block is revisited.
constexpr size_t maxHolders = 128;

struct Block {
  /// Indices of instructions.
  uint32_t begin = 0, end = 0;
  /// Indices of blocks.
  SmallVector<uint32_t, 2> successors;
  /// Nothing until a path reaches the block.
  std::optional<Holders> holders;
  bool isQueued = false;
};
} // namespace

static bool endsBlock(Role role) {
  return role == Role::Branch || role == Role::ConditionalBranch ||
         role == Role::End || role == Role::SetPc;
}

/// Returns each branch and its target, as indices of instructions.
static std::vector<std::pair<uint32_t, uint32_t>>
findBranches(ArrayRef<Instruction> code) {
  std::vector<int64_t> offsets(code.size() + 1);
  for (size_t i = 0; i < code.size(); ++i)
    offsets[i + 1] = offsets[i] + code[i].size;

  std::vector<std::pair<uint32_t, uint32_t>> branches;
  Location pcRegister = noLocation;
  int64_t pc = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    const Instruction &inst = code[i];
    int64_t target = -1;
    if (inst.role == Role::Branch || inst.role == Role::ConditionalBranch) {
      target = offsets[i + 1] + inst.constant;
    } else if (inst.role == Role::GetPc) {
      pcRegister = inst.results[0].first;
      pc = offsets[i + 1];
    } else if (inst.sources[0] == pcRegister) {
      pc += inst.constant;
      if (inst.role == Role::SetPc)
        target = pc;
    }
    if (target < 0)
      continue;
    size_t index = lower_bound(offsets, target) - offsets.begin();
    if (index < code.size() && offsets[index] == target)
      branches.emplace_back(i, index);
  }
  return branches;
}

static std::vector<Block> findBlocks(ArrayRef<Instruction> code) {
  auto branches = findBranches(code);
  BitVector isTarget(code.size());
  for (auto [branch, target] : branches)
    isTarget.set(target);

  std::vector<Block> blocks;
  std::vector<uint32_t> blockOf(code.size());
  for (uint32_t i = 0; i < code.size(); ++i) {
    Role previous = i ? code[i - 1].role : Role::End;
    if (isTarget[i] || endsBlock(previous)) {
      if (!endsBlock(previous) || previous == Role::ConditionalBranch)
        blocks.back().successors.push_back(blocks.size());
      blocks.emplace_back().begin = i;
    }
    blocks.back().end = i + 1;
    blockOf[i] = blocks.size() - 1;
  }
  for (auto [branch, target] : branches)
    blocks[blockOf[branch]].successors.push_back(blockOf[target]);
  return blocks;
}

/// Applies `inst` to `holders`, and returns whether it reads one of them. A
/// lane outlives writes to its VGPR, which may be spilled and restored whole.
static bool step(const Instruction &inst, Holders &holders) {
  auto holds = [&](Location source) { return is_contained(holders, source); };
  bool isUse = any_of(inst.sources, holds);
  bool isCopy = inst.role == Role::Copy;
  bool derived[] = {isCopy ? holds(inst.sources[0])
                           : isUse && inst.role == Role::Arithmetic,
                    isCopy && holds(inst.sources[1])};
  for (auto [result, isDerived] : zip_equal(inst.results, derived)) {
    if (result.first == noLocation)
      continue;
    erase_if(holders, [range = result](Location holder) {
      return holder - range.first < range.count;
    });
    if (isDerived && holders.size() < maxHolders)
      holders.push_back(result.first);
  }
  return isUse;
}

/// Returns whether the state on entry to `block` changed.
static bool meet(Block &block, const Holders &incoming) {
  if (!block.holders) {
    block.holders = incoming;
    return true;
  }
  size_t before = block.holders->size();
  erase_if(*block.holders,
           [&](Location holder) { return !is_contained(incoming, holder); });
  return block.holders->size() != before;
}

BitVector kabi::disassembly::findPointerUses(ArrayRef<Instruction> code,
                                             Location origin) {
  BitVector uses(code.size());
  std::vector<Block> blocks = findBlocks(code);
  // Address order is close to reverse post-order, so few blocks run twice.
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> queue;
  auto reach = [&](uint32_t index, const Holders &holders) {
    if (meet(blocks[index], holders) &&
        !std::exchange(blocks[index].isQueued, true))
      queue.push(index);
  };
  if (!blocks.empty())
    reach(0, {origin});
  while (!queue.empty()) {
    Block &block = blocks[queue.top()];
    queue.pop();
    block.isQueued = false;
    Holders holders = *block.holders;
    for (uint32_t i = block.begin; i < block.end; ++i)
      uses[i] = !holders.empty() && step(code[i], holders);
    for (uint32_t successor : block.successors)
      reach(successor, holders);
  }
  return uses;
}
