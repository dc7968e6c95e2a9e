//===- Optimized.h - What an earlier optimiser has done ---------*- C++ -*-===//

#ifndef KABI_LLVMIR_OPTIMIZED_H
#define KABI_LLVMIR_OPTIMIZED_H

#include "llvm/IR/Module.h"

namespace kabi {

/// Named metadata by which a front end says that it has run `-O3` for this
/// chip. The code is then left alone, and its `amdgpu-no-*` attributes
/// believed.
inline constexpr llvm::StringLiteral optimizedName = "kabi.optimized";

/// The attribute of a function that the optimiser is to pass over.
inline constexpr llvm::StringLiteral finishedName = "kabi-finished";

/// Keeps the optimiser from repeating its producer's work on `module`, which
/// spoils code. A function is finished if linking can add nothing to it. A
/// wrong guess costs speed alone, as nothing that the input claims is believed.
void markOptimized(llvm::Module &module);

/// Keeps the loops that an optimiser has seen whole from being unrolled again.
void markLoopsOptimized(llvm::Function &function);

/// Removes the `amdgpu-no-*` attributes, which the optimiser infers again.
void dropAbsenceClaims(llvm::Function &function);

/// Whether `module` is OpenMP's device code, which is made to be optimised once
/// more with its runtime.
inline bool isOpenMP(const llvm::Module &module) {
  return module.getModuleFlag("openmp-device");
}

} // namespace kabi

#endif // KABI_LLVMIR_OPTIMIZED_H
