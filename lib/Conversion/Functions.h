//===- Functions.h - Kernels that are plain functions -----------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_FUNCTIONS_H
#define KABI_LIB_CONVERSION_FUNCTIONS_H

#include "kabi/Dialect/KABIOps.h"

namespace kabi {

/// A launcher finds a kernel by its descriptor and its metadata, and an alias
/// has neither. So each exported alias of a kernel becomes a copy of it.
void resolveKernelAliases(mlir::gpu::GPUModuleOp module);

/// Replaces each `kabi.implicit` within `op` by what stock code does.
llvm::LogicalResult lowerImplicitOps(mlir::Operation *op, TargetAttr target);

/// Returns a kernel function, not yet in a module, that has taken the blocks of
/// `kernel` and has its attributes. The entry block gives the parameters.
mlir::LLVM::LLVMFuncOp
moveToFunction(KernelOp kernel, llvm::StringRef name,
               llvm::ArrayRef<mlir::DictionaryAttr> parameterAttrs);

} // namespace kabi

#endif // KABI_LIB_CONVERSION_FUNCTIONS_H
