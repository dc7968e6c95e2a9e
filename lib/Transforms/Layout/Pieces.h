//===- Pieces.h - The parts of a kernel's arguments that move ---*- C++ -*-===//

#ifndef KABI_LIB_TRANSFORMS_LAYOUT_PIECES_H
#define KABI_LIB_TRANSFORMS_LAYOUT_PIECES_H

#include "kabi/Dialect/Signature.h"
#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Layout/Arrange.h"

namespace kabi {

/// The future slots of a layout. The two lists run in parallel.
struct Pieces {
  llvm::SmallVector<Item> items;
  llvm::SmallVector<SlotSource> sources;

  Item &add(const SlotSource &source, uint32_t size, uint32_t align) {
    sources.push_back(source);
    return items.emplace_back(Item{size, align, {}});
  }
};

/// Returns one piece for each stock argument, at its stock offset. The position
/// of an access in `accesses` is its rank, here and below.
Pieces getWholePieces(const Signature &signature,
                      llvm::ArrayRef<Access> accesses);

struct PackOptions {
  bool hostExtension;
  /// Fields of a part that stays in the segment are passed a second time, to be
  /// preloaded, while the window and the bytes that were dropped leave room.
  uint64_t windowBytes;
  uint64_t spareBytes;
};

/// Returns one piece for each run of bytes, and each step, that is read.
Pieces getPackedPieces(const Signature &signature,
                       llvm::ArrayRef<Access> accesses, PackOptions options);

} // namespace kabi

#endif // KABI_LIB_TRANSFORMS_LAYOUT_PIECES_H
