//===- Slice.h - The steps that gather a slice ------------------*- C++ -*-===//
//
// `slice` appends to a block that has been put in front of a kernel's own.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_LLVMIR_SLICE_H
#define KABI_LIB_LLVMIR_SLICE_H

#include "kabi/LLVMIR/Cut.h"
#include "llvm/IR/IRBuilder.h"

namespace kabi {

/// Returns `pointer` without its constant steps, which are added to `offset`.
llvm::Value *stripSteps(llvm::Value *pointer, int64_t &offset,
                        const llvm::DataLayout &dataLayout);

/// Returns how many bytes `base` points to if it is a byref argument, the
/// implicit block or the dispatch packet; otherwise 0.
uint64_t getDispatchBytes(const llvm::Value &base);

/// Moves the stack copies of arguments that are only read. Returns a flat
/// pointer to each, which may later point to any memory.
llvm::SmallVector<llvm::Value *> hoistCopies(llvm::IRBuilder<> &slice);

/// Moves the loads from known places of what `getDispatchBytes` knows. A load
/// from one of a few such places becomes a choice of values.
void hoistLoads(llvm::IRBuilder<> &slice);

/// Masks the arguments and the loads of the slice of which a half is ignored.
void maskIgnoredBits(llvm::IRBuilder<> &slice);

struct Specialization {
  bool isChanged = false;
  /// Empty unless there is a fast path. Blocks that are absent serve both.
  llvm::DenseMap<llvm::BasicBlock *, Path> paths;
  std::string note;
};

/// Rewrites the body as `cutKernel` says. `hoist` moves arithmetic to the
/// slice.
Specialization specialize(llvm::IRBuilder<> &slice, const HostFacts &facts,
                          llvm::function_ref<void()> hoist);

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SLICE_H
