//===- Splice.h - Putting imported bodies back in kernels -------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_SPLICE_H
#define KABI_LIB_TARGET_SPLICE_H

#include "llvm/IR/Instructions.h"

namespace kabi {

/// Makes global the flat pointers that `body` loads through the parameters
/// `roots`, to any depth, as kabi-promote-pointers has allowed.
void promoteLoadedPointers(llvm::Function &body, llvm::ArrayRef<int32_t> roots);

/// Replaces `call` by the blocks of its callee, which has no other use and is
/// erased. Unlike inlining this copies nothing, and the kernel takes over the
/// body's attributes and debug information as its own. Returns whether the
/// kernel has other code, which is yet to be optimised.
bool spliceBody(llvm::CallInst &call);

} // namespace kabi

#endif // KABI_LIB_TARGET_SPLICE_H
