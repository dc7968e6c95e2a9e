//===- KABIOps.h - The dialect's operations ---------------------*- C++ -*-===//

#ifndef KABI_DIALECT_KABIOPS_H
#define KABI_DIALECT_KABIOPS_H

#include "kabi/Dialect/KABIDialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#define GET_OP_CLASSES
#include "kabi/Dialect/KABIOps.h.inc"

namespace kabi {

/// Returns the kabi target of the `gpu.module` that is or holds `op`, or null.
TargetAttr getTarget(mlir::Operation *op);

/// Returns the mode of `kernel`, which has a target: its own, or the target's.
Abi getAbi(KernelOp kernel);

} // namespace kabi

#endif // KABI_DIALECT_KABIOPS_H
