//===- Kernels.h - Readying kernels for the optimiser -----------*- C++ -*-===//

#ifndef KABI_LLVMIR_KERNELS_H
#define KABI_LLVMIR_KERNELS_H

#include "llvm/IR/Module.h"

namespace kabi {

inline bool isKernel(const llvm::Function &function) {
  return !function.isDeclaration() && function.hasKernelCallingConv();
}

/// Makes each aggregate value and each byref argument a byref pointer to
/// constant memory, which keeps LLVM from taking it apart on the stack in order
/// to index it. Returns whether a kernel changed.
bool passAggregatesByRef(llvm::Module &module);

/// Removes what would keep the optimiser from showing which bytes the kernels
/// read, and claims about implicit arguments that nothing has checked.
void prepareModule(llvm::Module &module);

/// Returns a function with other parameters that has taken the blocks, name,
/// attributes and uses of `function`.
llvm::Function &takeOver(llvm::Function &function,
                         llvm::ArrayRef<llvm::Type *> parameters);

} // namespace kabi

#endif // KABI_LLVMIR_KERNELS_H
