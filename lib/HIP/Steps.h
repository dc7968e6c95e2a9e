//===- Steps.h - The steps of a device link ---------------------*- C++ -*-===//

#ifndef KABI_LIB_HIP_STEPS_H
#define KABI_LIB_HIP_STEPS_H

#include "kabi/HIP/Link.h"
#include "kabi/Runtime/Plan.h"
#include "kabi/Target/Backend.h"

namespace kabi::hip {

/// Links the bitcode of `inputs` into one module. Returns null after a
/// diagnostic.
std::unique_ptr<llvm::Module>
readInputs(llvm::ArrayRef<LinkCommand::Input> inputs,
           llvm::LLVMContext &context, mlir::Location loc);

/// Does what clang's optimiser has left to the link, and nothing over again.
void finishOptimizing(llvm::Module &module, Backend &backend);

/// Gives each kernel the stock layout, and a copy that takes the target's mode.
llvm::LogicalResult addTwins(llvm::Module &module, mlir::Location loc);

/// Erases the twins whose layouts are no better than those of their kernels.
void dropIdleTwins(mlir::gpu::GPUModuleOp laidOut);

/// Gives each twin the symbol that its kernel would have in the twin's mode,
/// and returns the plan, in which twins have their merged symbols.
plan::Plan exportTwins(mlir::gpu::GPUModuleOp lowered);

} // namespace kabi::hip

#endif // KABI_LIB_HIP_STEPS_H
