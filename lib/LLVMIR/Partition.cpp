//===- Partition.cpp - Splitting a module for threads ---------------------===//

#include "kabi/LLVMIR/Partition.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace llvm;
using namespace kabi;

using NodeList = SmallVector<unsigned, 0>;

static NodeList getReachable(ArrayRef<SymbolNode> nodes, NodeList worklist) {
  BitVector reached(nodes.size());
  while (!worklist.empty()) {
    unsigned node = worklist.pop_back_val();
    if (!reached.test(node))
      append_range(worklist, nodes[node].references);
    reached.set(node);
  }
  return to_vector<0>(reached.set_bits());
}

static NodeList getRoots(ArrayRef<SymbolNode> nodes) {
  return filter_to_vector<0>(seq<unsigned>(nodes.size()), [&](unsigned node) {
    return nodes[node].kind >= SymbolNode::Exported;
  });
}

/// Visits the live nodes, callees first. Returns a node on a cycle of calls.
static std::optional<unsigned> walkCalls(ArrayRef<SymbolNode> nodes,
                                         function_ref<void(unsigned)> visit) {
  enum State : char { New, Open, Done };
  SmallVector<State, 0> states(nodes.size(), New);
  std::optional<unsigned> cycle;
  SmallVector<std::pair<unsigned, bool>> stack;
  NodeList live = getReachable(nodes, getRoots(nodes));
  for (unsigned node : reverse(live))
    stack.emplace_back(node, false);
  while (!stack.empty()) {
    auto [node, isFinished] = stack.pop_back_val();
    if (isFinished) {
      states[node] = Done;
      visit(node);
    } else if (states[node] == Open) {
      cycle = cycle.value_or(node);
    } else if (states[node] == New) {
      states[node] = Open;
      stack.emplace_back(node, true);
      for (unsigned callee : nodes[node].callees)
        stack.emplace_back(callee, false);
    }
  }
  return cycle;
}

std::optional<unsigned> kabi::findRecursion(ArrayRef<SymbolNode> nodes) {
  return walkCalls(nodes, [](unsigned) {});
}

bool kabi::mentionsSymbol(StringRef assembly,
                          function_ref<bool(StringRef)> isSymbol) {
  SmallVector<StringRef> words;
  SplitString(assembly, words, " \t\r\n,:;@+-*/()[]\"");
  return any_of(words, isSymbol);
}

/// Joins the nodes that lead to one unique node.
static IntEqClasses tieTogether(ArrayRef<SymbolNode> nodes,
                                ArrayRef<unsigned> live) {
  SmallVector<SmallVector<unsigned, 2>, 0> users(nodes.size());
  BitVector isTied(nodes.size());
  NodeList worklist;
  for (unsigned node : live) {
    for (unsigned reference : nodes[node].references)
      users[reference].push_back(node);
    if (nodes[node].kind >= SymbolNode::Unique)
      worklist.push_back(node);
  }
  IntEqClasses classes(nodes.size());
  while (!worklist.empty()) {
    unsigned node = worklist.pop_back_val();
    if (isTied.test(node))
      continue;
    isTied.set(node);
    for (unsigned user : users[node]) {
      classes.join(node, user);
      worklist.push_back(user);
    }
  }
  classes.compress();
  return classes;
}

namespace {
struct Group {
  NodeList roots;
  uint64_t weight = 0;
  bool isUnit = false;
};
} // namespace

/// Each unit costs a few milliseconds to set up, while few units leave threads
/// idle at the end; the square root balances the two.
static size_t getNumUnits(uint64_t weight) {
  if (weight < 4 * kernelWeight)
    return 1;
  return std::min<size_t>(64, 2 * std::ceil(std::sqrt(weight / 4000.0)));
}

/// Returns the weight up to the end of each unit. They get smaller in pairs, so
/// that the last ones even out the threads.
static SmallVector<uint64_t> getUnitEnds(uint64_t weight) {
  SmallVector<uint64_t> ends;
  uint64_t shares = 0;
  for (size_t left = getNumUnits(weight); left; --left) {
    uint64_t pairsLeft = (left + 1) / 2;
    ends.push_back(shares += pairsLeft * pairsLeft);
  }
  for (uint64_t &end : ends)
    end = end * weight / shares;
  return ends;
}

/// The host may look a variable up that no kernel uses, so each gets a unit.
static void assignOwners(ArrayRef<SymbolNode> nodes, Partition &partition) {
  DenseMap<unsigned, unsigned> first;
  for (auto [unit, members] : enumerate(partition.units))
    for (unsigned node : members)
      if (nodes[node].kind == SymbolNode::Shared)
        if (auto [entry, isNew] = first.try_emplace(node, unit); !isNew)
          partition.owners[node] = entry->second;
  for (auto [node, symbol] : enumerate(nodes)) {
    if (symbol.kind != SymbolNode::Shared || first.contains(node))
      continue;
    if (partition.units.empty())
      partition.units.emplace_back();
    partition.units.back().push_back(node);
  }
  if (!partition.units.empty())
    sort(partition.units.back());
}

Partition kabi::partitionSymbols(ArrayRef<SymbolNode> nodes, bool keepWhole) {
  NodeList roots = getRoots(nodes);
  Partition partition;
  if (keepWhole) {
    partition.units.push_back(to_vector<0>(seq<unsigned>(nodes.size())));
    return partition;
  }

  // Most callees are inlined, and so count once for each call.
  constexpr uint64_t maxCalleeWeight = 1 << 20;
  SmallVector<uint64_t, 0> weights(nodes.size());
  walkCalls(nodes, [&](unsigned node) {
    for (unsigned callee : nodes[node].callees)
      weights[node] =
          std::min(weights[node] + weights[callee], maxCalleeWeight);
    weights[node] += nodes[node].weight;
  });

  IntEqClasses classes = tieTogether(nodes, getReachable(nodes, roots));
  SmallVector<Group, 0> groups(classes.getNumClasses());
  for (unsigned root : roots) {
    Group &group = groups[classes[root]];
    group.roots.push_back(root);
    group.weight += weights[root];
    group.isUnit |= nodes[root].kind == SymbolNode::Unit;
  }
  erase_if(groups, [](const Group &group) { return group.roots.empty(); });
  uint64_t total = 0;
  for (const Group &group : groups)
    total += group.isUnit ? 0 : group.weight;
  // Neighbours stay together, since they tend to share callees, which each unit
  // optimises for itself.
  SmallVector<uint64_t> ends = getUnitEnds(total);
  SmallVector<Group, 0> units(ends.size());
  uint64_t position = 0;
  for (Group &group : groups) {
    if (group.isUnit) {
      units.push_back(std::move(group));
      continue;
    }
    Group &unit =
        units[lower_bound(ends, position + group.weight / 2) - ends.begin()];
    append_range(unit.roots, group.roots);
    unit.weight += group.weight;
    position += group.weight;
  }
  erase_if(units, [](const Group &unit) { return unit.roots.empty(); });
  stable_sort(units, [](const Group &a, const Group &b) {
    return a.weight > b.weight;
  });
  for (const Group &unit : units)
    partition.units.push_back(getReachable(nodes, unit.roots));
  assignOwners(nodes, partition);
  return partition;
}
