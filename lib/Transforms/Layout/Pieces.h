//===- Pieces.h - The parts of a kernel's arguments that move ---*- C++ -*-===//

#ifndef KABI_LIB_TRANSFORMS_LAYOUT_PIECES_H
#define KABI_LIB_TRANSFORMS_LAYOUT_PIECES_H

#include "kabi/Dialect/Signature.h"
#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Layout/Arrange.h"

namespace kabi {

/// What an item holds: a hidden field, or bytes of an argument.
struct Origin {
  std::optional<Implicit> field;
  unsigned argument = 0;
  uint32_t argumentOffset = 0;
  std::optional<Extension> extension;
};

/// The future slots of a layout. The two lists run in parallel.
struct Pieces {
  llvm::SmallVector<Item> items;
  llvm::SmallVector<Origin> origins;

  Item &add(const Origin &origin, uint32_t size, uint32_t align) {
    origins.push_back(origin);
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
  /// preloaded, while the window and the stock size leave room.
  uint64_t windowBytes;
  uint64_t spareBytes;
};

/// Returns one piece for each run of bytes that is read.
Pieces getPackedPieces(const Signature &signature,
                       llvm::ArrayRef<Access> accesses, PackOptions options);

} // namespace kabi

#endif // KABI_LIB_TRANSFORMS_LAYOUT_PIECES_H
