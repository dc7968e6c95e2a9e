//===- RaiseKernel.h - One LLVM kernel as kabi operations -------*- C++ -*-===//

#ifndef KABI_LIB_IMPORT_RAISEKERNEL_H
#define KABI_LIB_IMPORT_RAISEKERNEL_H

#include "SourceSignature.h"
#include "kabi/Dialect/KABIOps.h"
#include "kabi/Target/LLVMUses.h"

namespace kabi {

struct RaisedKernel {
  mlir::OwningOpRef<mlir::LLVM::LLVMFuncOp> body;
  mlir::OwningOpRef<KernelOp> kernel;
};

/// Turns the optimised `kernel` into a function `bodyName` of its module, which
/// is to be stored as `bitcodeName`, and returns the operations that call it.
mlir::FailureOr<RaisedKernel> raiseKernel(llvm::Function &kernel,
                                          llvm::StringRef bodyName,
                                          llvm::StringRef bitcodeName,
                                          TypeImporter &types,
                                          mlir::Location loc);

} // namespace kabi

#endif // KABI_LIB_IMPORT_RAISEKERNEL_H
