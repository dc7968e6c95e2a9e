//===- Narrow.h - Index arithmetic in 32 bits -------------------*- C++ -*-===//

#ifndef KABI_LIB_LLVMIR_SPECIALIZE_NARROW_H
#define KABI_LIB_LLVMIR_SPECIALIZE_NARROW_H

#include "Ranges.h"

namespace kabi {

struct Narrowing {
  /// What a guard must test for the new code to be right.
  Assumptions needed;
  /// About how many instructions it saves on one way through.
  unsigned gain = 0;
};

/// Rewrites the divisions by uniforms in `blocks`, which are as for `Ranges`,
/// and the arithmetic that leads to them or to addresses. It assumes of
/// uniforms and group ids what saves instructions. Replaced instructions stay,
/// unused.
Narrowing narrowBlocks(llvm::ArrayRef<llvm::BasicBlock *> blocks,
                       const llvm::DominatorTree &dominators,
                       Uniforms &uniforms);

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SPECIALIZE_NARROW_H
