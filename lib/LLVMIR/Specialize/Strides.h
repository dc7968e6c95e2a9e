//===- Strides.h - The strides of addresses ---------------------*- C++ -*-===//

#ifndef KABI_LIB_LLVMIR_SPECIALIZE_STRIDES_H
#define KABI_LIB_LLVMIR_SPECIALIZE_STRIDES_H

#include "Uniforms.h"

namespace kabi {

/// Rewrites addresses as sums of indices times uniform strides in bytes. If
/// both are narrow, one instruction then multiplies them and adds to the
/// address. Returns about how many instructions that saves besides.
unsigned foldStrides(llvm::ArrayRef<llvm::BasicBlock *> blocks,
                     Uniforms &uniforms);

/// Returns the products of a stride with indices that are neighbours. If the
/// stride is 1, their accesses can be joined.
llvm::SmallVector<llvm::Instruction *>
findJoinable(llvm::ArrayRef<llvm::BasicBlock *> blocks, Uniforms &uniforms);

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SPECIALIZE_STRIDES_H
