//===- PrivateAddresses.h - Keeping 32-bit address sums ---------*- C++ -*-===//
//
// Private addresses wrap at 32 bits. When a stack copy gives way to the memory
// that it was made from, its addresses get 64 bits, and would wrap no more.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LLVMIR_PRIVATEADDRESSES_H
#define KABI_LLVMIR_PRIVATEADDRESSES_H

#include "llvm/IR/Function.h"
#include "llvm/IR/ValueHandle.h"

namespace kabi {

/// If `base` is a private pointer, makes each step from it that may wrap a
/// single one, by a sum of 32 bits. Returns whether there was such a step.
bool rebaseWrappingSteps(llvm::Value &base);

/// Does so for the stack objects that may become vectors, since LLVM 22 takes
/// their indices as they are.
bool wrapVectorIndices(llvm::Function &function);

/// Brackets a run of InstCombine, which in LLVM 22 may at any point replace a
/// stack copy, and widen its steps as they are.
class StackCopyGuard {
public:
  /// Rebases the steps in each copy, and keeps them from being split again. An
  /// object that the run might yet find to be a copy is kept for a later run.
  /// Returns whether there is a copy, and so work for InstCombine.
  bool hold(llvm::Function &function);
  void release();

private:
  llvm::SmallVector<llvm::WeakVH> extraUses;
};

} // namespace kabi

#endif // KABI_LLVMIR_PRIVATEADDRESSES_H
