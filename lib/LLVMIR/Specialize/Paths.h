//===- Paths.h - Keeping a kernel's two paths apart -------------*- C++ -*-===//
//
// The first branch of a spliced kernel leads to its general path if taken, and
// otherwise to its fast one.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_LLVMIR_SPECIALIZE_PATHS_H
#define KABI_LIB_LLVMIR_SPECIALIZE_PATHS_H

#include "llvm/IR/Function.h"

namespace kabi {

/// Gives the fast path its own copy of the arithmetic in `slice`, and returns
/// that.
llvm::SmallVector<llvm::Instruction *>
copyForFastPath(llvm::Function &kernel,
                llvm::ArrayRef<llvm::Instruction *> slice);

/// The backend lays the general path behind the fast one, so its arguments
/// would hold registers all through that. It loads them again instead.
void reloadInGeneralPath(llvm::Function &kernel);

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SPECIALIZE_PATHS_H
