//===- Driver.h - Running rewrites over kernels -----------------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_DRIVER_H
#define KABI_TRANSFORMS_DRIVER_H

#include "kabi/Dialect/KABIOps.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"
#include "llvm/ADT/Statistic.h"

namespace kabi {

/// The category of all of kabi's optimization remarks.
inline constexpr llvm::StringLiteral remarkCategory = "kabi";

/// Calls `action` on each kernel of `module`, in parallel where the context
/// allows. It may change only its kernel.
llvm::LogicalResult
forEachKernel(mlir::gpu::GPUModuleOp module,
              llvm::function_ref<llvm::LogicalResult(KernelOp)> action);

/// Rewrites the body of `function` until no pattern matches, folding as it
/// goes.
llvm::LogicalResult
applyPatterns(mlir::Operation *function,
              const mlir::FrozenRewritePatternSet &patterns);

/// Applies `patterns` to all kernels and functions of `module`, in parallel.
llvm::LogicalResult
applyToFunctions(mlir::gpu::GPUModuleOp module,
                 const mlir::FrozenRewritePatternSet &patterns);

/// Applies `patterns`, and those that turn typed reads into reads of bytes, to
/// each kernel of `module`. Then calls `explain` on it, if remarks are wanted.
llvm::LogicalResult rewriteKernels(mlir::gpu::GPUModuleOp module,
                                   mlir::RewritePatternSet patterns,
                                   llvm::function_ref<void(KernelOp)> explain);

/// Whether anyone listens to remarks. If not, finding them is wasted work.
bool wantsRemarks(mlir::Operation *op);

/// Reports that `rewrite` declined at `op`, or declines unless `why` holds.
void remarkDeclined(mlir::Operation *op, llvm::StringRef rewrite,
                    const llvm::Twine &why);

/// Logs a decision about `op` if LLVM's debug flag is set. Unlike `LDBG`, this
/// is also there in a release build.
void logDecision(mlir::Operation *op,
                 llvm::function_ref<void(llvm::raw_ostream &)> print);

/// Returns "argument 2", or "argument 2 ('count')".
std::string describeArgument(KernelOp kernel, unsigned index);

} // namespace kabi

#endif // KABI_TRANSFORMS_DRIVER_H
