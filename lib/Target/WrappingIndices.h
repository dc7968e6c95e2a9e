//===- WrappingIndices.h - Hiding index arithmetic that wraps ---*- C++ -*-===//

#ifndef KABI_LIB_TARGET_WRAPPINGINDICES_H
#define KABI_LIB_TARGET_WRAPPINGINDICES_H

#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/IR/Function.h"

namespace kabi {

/// Straight-line strength reduction gets one address from another by the
/// difference of their narrow indices, even if those wrap. So this freezes each
/// part of such an index that may wrap, and leaves the rest for it to see.
void hideWrappingIndices(llvm::Function &function,
                         const llvm::SimplifyQuery &query);

} // namespace kabi

#endif // KABI_LIB_TARGET_WRAPPINGINDICES_H
