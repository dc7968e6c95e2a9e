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

/// Returns the value of one of LLVM's string attributes of a kernel or
/// function.
std::optional<llvm::StringRef> getPassthrough(mlir::Operation *function,
                                              llvm::StringRef key);

/// Sets such an attribute, or removes it if there is no `value`.
void setPassthrough(mlir::Operation *function, llvm::StringRef key,
                    std::optional<llvm::StringRef> value);

/// Returns what the host computes for a kernel, which may be lowered, or null.
inline StepsAttr getSteps(mlir::Operation *kernel) {
  return getKABIDialect(kernel).getStepsAttrHelper().getAttr(kernel);
}

/// Checks that the steps of a kernel fit its signature, and its layout the
/// steps.
llvm::LogicalResult verifySteps(mlir::Operation *kernel,
                                mlir::ArrayAttr signature, LayoutAttr layout);

/// Whether every launch of a kernel, which may be lowered, has only whole
/// groups.
bool hasUniformGroups(mlir::Operation *kernel);

/// Turns the marks that other forms of a kernel carry, and the calls by which
/// version 1 of the dialect ran bodies, into attributes and operations.
llvm::LogicalResult adoptMarks(mlir::gpu::GPUModuleOp module);

} // namespace kabi

#endif // KABI_DIALECT_KABIOPS_H
