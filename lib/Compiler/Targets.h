//===- Targets.h - Choosing among a module's targets ------------*- C++ -*-===//

#ifndef KABI_LIB_COMPILER_TARGETS_H
#define KABI_LIB_COMPILER_TARGETS_H

#include "kabi/Compiler/Pipeline.h"

namespace kabi {

/// Returns each `#kabi.target` and `#rocdl.target` of `module`.
llvm::SmallVector<mlir::Attribute> getAMDTargets(mlir::gpu::GPUModuleOp module);

/// Returns the chip and the features of such a target, as in "gfx90a:xnack-".
std::string getTargetId(mlir::Attribute target);

/// Returns the one of `targets` that is for `chip`, or else the first.
mlir::Attribute chooseTarget(llvm::ArrayRef<mlir::Attribute> targets,
                             llvm::StringRef chip);

/// Returns the offloading handler of `module`, or null. An object is marked
/// with a stock target, so a selector that names a `#kabi.target` is given its
/// position.
mlir::Attribute getHandlerByPosition(mlir::gpu::GPUModuleOp module);

/// Adds the passes that take a raised `gpu.module` to its target's layouts.
void addRewrites(mlir::OpPassManager &passes,
                 const ProgressCallback &progress = {});

} // namespace kabi

#endif // KABI_LIB_COMPILER_TARGETS_H
