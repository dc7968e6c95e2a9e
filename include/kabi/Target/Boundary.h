//===- Boundary.h - Rewriting IR that another LLVM compiles -----*- C++ -*-===//
//
// The bodies of such IR cannot be parsed, so each kernel gets a stand-in: a
// kernel in LLVM 22's IR that has its signature, and needs what its body needs.
// The stand-in goes through the pipeline like any input, and its parameters and
// code are then grafted onto the untouched body.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TARGET_BOUNDARY_H
#define KABI_TARGET_BOUNDARY_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace kabi {

/// Returns the lowered LLVM IR, with its plan, of a module of stand-ins.
using LowerStandIns =
    llvm::function_ref<mlir::FailureOr<std::string>(llvm::MemoryBufferRef)>;

/// Returns the text `input` with new boundaries, or fails with a diagnostic.
mlir::FailureOr<std::string> replaceBoundaries(llvm::MemoryBufferRef input,
                                               mlir::MLIRContext &context,
                                               LowerStandIns lower);

} // namespace kabi

#endif // KABI_TARGET_BOUNDARY_H
