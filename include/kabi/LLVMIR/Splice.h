//===- Splice.h - Putting bodies back in their kernels ----------*- C++ -*-===//

#ifndef KABI_LLVMIR_SPLICE_H
#define KABI_LLVMIR_SPLICE_H

#include "llvm/IR/Instructions.h"

namespace kabi {

/// Makes global the flat pointers that `body` loads through the parameters
/// `roots`, to any depth.
void promoteLoadedPointers(llvm::Function &body, llvm::ArrayRef<int32_t> roots);

/// Replaces `call` by the blocks of its callee, which has no other use and is
/// erased. Unlike inlining this copies nothing, and the kernel takes over the
/// body's debug information and attributes, except those named in `kept`.
/// `isAlone` says that the kernel has only the slice beside the body.
void spliceBody(llvm::CallInst &call, llvm::ArrayRef<llvm::StringRef> kept,
                bool isAlone, bool hasFastPath = false);

} // namespace kabi

#endif // KABI_LLVMIR_SPLICE_H
