//===- MinimumCut.cpp - The cheapest way to part two nodes ----------------===//

#include "MinimumCut.h"

using namespace llvm;
using namespace kabi;

void FlowNetwork::addEdge(unsigned from, unsigned to, unsigned price) {
  edgesOf[from].push_back(edges.size());
  edges.push_back({to, price});
  edgesOf[to].push_back(edges.size());
  edges.push_back({from, 0});
}

/// Edmonds and Karp's method, searching from the sink.
BitVector FlowNetwork::cut() {
  SmallVector<unsigned, 0> onward(edgesOf.size());
  while (true) {
    BitVector reachesSink(edgesOf.size());
    reachesSink.set(sink);
    SmallVector<unsigned, 0> queue = {sink};
    for (size_t i = 0; i < queue.size() && !reachesSink[source]; ++i) {
      for (unsigned back : edgesOf[queue[i]]) {
        unsigned node = edges[back].to;
        if (reachesSink[node] || !edges[back ^ 1].room)
          continue;
        reachesSink.set(node);
        onward[node] = back ^ 1;
        queue.push_back(node);
      }
    }
    if (!reachesSink[source])
      return reachesSink;

    unsigned flow = uncuttable;
    for (unsigned node = source; node != sink; node = edges[onward[node]].to)
      flow = std::min(flow, edges[onward[node]].room);
    for (unsigned node = source; node != sink; node = edges[onward[node]].to) {
      edges[onward[node]].room -= flow;
      edges[onward[node] ^ 1].room += flow;
    }
  }
}
