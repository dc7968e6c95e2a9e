//===- SharedLaunches.h - One launch for several layouts --------*- C++ -*-===//

#ifndef KABI_CONVERSION_SHAREDLAUNCHES_H
#define KABI_CONVERSION_SHAREDLAUNCHES_H

#include "kabi/Conversion/Passes.h"
#include "mlir/IR/BuiltinOps.h"

namespace kabi {

/// One kernel, as it is laid out for each of several targets.
using KernelCopies = llvm::SmallVector<KernelOp, 2>;

/// Whether one `gpu.launch_func` can serve all of `copies`.
bool takeSameOperands(const KernelCopies &copies);

/// Turns the `kabi.launch`es of `module` into `gpu.launch_func`s. Those of the
/// first kernel in an element of `shared` are made to serve the others too,
/// which must take the same operands.
llvm::LogicalResult lowerLaunches(mlir::ModuleOp module,
                                  llvm::ArrayRef<KernelCopies> shared = {});

} // namespace kabi

#endif // KABI_CONVERSION_SHAREDLAUNCHES_H
