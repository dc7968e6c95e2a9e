//===- PrivateAddresses.h - Keeping 32-bit address sums ---------*- C++ -*-===//
//
// Private addresses wrap at 32 bits. When a stack copy gives way to the memory
// that it was made from, its addresses get 64 bits, and would wrap no more.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LLVMIR_PRIVATEADDRESSES_H
#define KABI_LLVMIR_PRIVATEADDRESSES_H

#include "llvm/IR/PassManager.h"
#include "llvm/IR/Value.h"

namespace kabi {

/// If `base` is a private pointer, makes each step from it that may wrap a
/// single one, by a sum of 32 bits. Returns whether there was such a step.
bool rebaseWrappingSteps(llvm::Value &base);

/// Does so for the stack copies that InstCombine may replace, since LLVM 22
/// widens their steps as they are.
struct RebaseStackCopies : llvm::PassInfoMixin<RebaseStackCopies> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &);
};

/// Makes each step into a stack object that may wrap a single one, by an index
/// that has wrapped already. When LLVM 22 turns the object into a vector, it
/// takes the index as it is.
void wrapStackIndices(llvm::Function &function);

} // namespace kabi

#endif // KABI_LLVMIR_PRIVATEADDRESSES_H
