//===- Strides.h - The strides of addresses ---------------------*- C++ -*-===//

#ifndef KABI_LIB_LLVMIR_SPECIALIZE_STRIDES_H
#define KABI_LIB_LLVMIR_SPECIALIZE_STRIDES_H

#include "Uniforms.h"
#include "llvm/ADT/SetVector.h"

namespace kabi {

/// Rewrites addresses as sums of indices times uniform strides in bytes. If
/// both are narrow, one instruction then multiplies them and adds to the
/// address. Returns about how many instructions that saves besides.
unsigned foldStrides(llvm::ArrayRef<llvm::BasicBlock *> blocks,
                     Uniforms &uniforms);

/// Takes a stride to be 1 where that makes accesses neighbours, which the
/// backend joins. Adds those to `strides`, and returns how many accesses
/// changed.
unsigned joinNeighbours(llvm::ArrayRef<llvm::BasicBlock *> blocks,
                        Uniforms &uniforms,
                        llvm::SetVector<llvm::Value *> &strides);

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SPECIALIZE_STRIDES_H
