//===- MinimumCut.h - The cheapest way to part two nodes --------*- C++ -*-===//

#ifndef KABI_LIB_TRANSFORMS_PRECOMPUTE_MINIMUMCUT_H
#define KABI_LIB_TRANSFORMS_PRECOMPUTE_MINIMUMCUT_H

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallVector.h"

namespace kabi {

class FlowNetwork {
public:
  static constexpr unsigned source = 0, sink = 1, uncuttable = 1 << 30;

  explicit FlowNetwork(unsigned numNodes) : edgesOf(numNodes) {}

  /// It costs `price` to leave `from` with the source, and `to` with the sink.
  void addEdge(unsigned from, unsigned to, unsigned price);

  /// Returns the fewest nodes that a minimum cut leaves with the sink.
  llvm::BitVector cut();

private:
  /// Edge `i ^ 1` is the reverse of edge `i`.
  struct Edge {
    unsigned to, room;
  };
  llvm::SmallVector<Edge, 0> edges;
  llvm::SmallVector<llvm::SmallVector<unsigned, 4>, 0> edgesOf;
};

} // namespace kabi

#endif // KABI_LIB_TRANSFORMS_PRECOMPUTE_MINIMUMCUT_H
