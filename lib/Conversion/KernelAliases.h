//===- KernelAliases.h - Kernels that have a second name --------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_KERNELALIASES_H
#define KABI_LIB_CONVERSION_KERNELALIASES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace kabi {

/// A launcher finds a kernel by its descriptor and its metadata, and an alias
/// has neither. So each exported alias of a kernel becomes a copy of it.
void resolveKernelAliases(mlir::gpu::GPUModuleOp module);

} // namespace kabi

#endif // KABI_LIB_CONVERSION_KERNELALIASES_H
