//===- RaiseLaunches.h - From gpu.launch_func to kabi.launch ----*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_RAISELAUNCHES_H
#define KABI_LIB_CONVERSION_RAISELAUNCHES_H

#include "mlir/IR/BuiltinOps.h"

namespace kabi {

/// Checks what only a kernel that is still a function shows of its launches.
llvm::LogicalResult checkSourceLaunches(mlir::ModuleOp module);

/// Raises and verifies each launch of a `kabi.kernel`.
llvm::LogicalResult raiseLaunches(mlir::ModuleOp module);

/// Gives the kernels of modules whose `index` has 32 bits, and their launches,
/// arguments of that width.
llvm::LogicalResult narrowIndices(mlir::ModuleOp host);

} // namespace kabi

#endif // KABI_LIB_CONVERSION_RAISELAUNCHES_H
