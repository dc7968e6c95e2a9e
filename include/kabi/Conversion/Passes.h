//===- Passes.h - Into and out of the dialect -------------------*- C++ -*-===//

#ifndef KABI_CONVERSION_PASSES_H
#define KABI_CONVERSION_PASSES_H

#include "kabi/Dialect/KABIOps.h"
#include "mlir/Pass/Pass.h"

namespace kabi {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kabi/Conversion/Passes.h.inc"

/// Whether `kabi-raise` takes the kernels of `module`.
bool isToBeRaised(mlir::gpu::GPUModuleOp module);

/// Turns each `kabi.launch` of a kernel that has a layout into a
/// `gpu.launch_func` of its exported name. The IR is valid again once the
/// kernel is lowered too. `symbols` must outlive the patterns.
void populateLowerLaunchPatterns(mlir::RewritePatternSet &patterns,
                                 mlir::SymbolTableCollection &symbols);

/// Turns the LLVM dialect's math intrinsics for which the backend has no code,
/// or only a rough one, into `math` operations, which use the device library.
void populateLibraryIntrinsicPatterns(mlir::RewritePatternSet &patterns);

/// Leaves the kernels of `module`, which are in the LLVM dialect, with their
/// reads and a `kabi.body` that takes them. Returns a module of all else, in
/// which each body is a kernel with the stock signature, or null on failure.
mlir::OwningOpRef<mlir::gpu::GPUModuleOp>
outlineBodies(mlir::gpu::GPUModuleOp module);

/// Lets upstream's `gpu-to-llvm` convert the operands of `kabi.launch`.
void registerConvertLaunchToLLVMInterface(mlir::DialectRegistry &registry);

/// Whether `op` is a function that `kabi-raise` turns into a kernel.
bool isSourceKernel(mlir::Operation *op);

/// The LLVM function attribute of a kernel whose loaded pointers are not all to
/// be promoted, which the backend's own promotion must then skip.
inline constexpr llvm::StringLiteral keepFlatName = "kabi-keep-flat";

} // namespace kabi

#endif // KABI_CONVERSION_PASSES_H
