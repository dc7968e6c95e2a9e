//===- Targets.h - Choosing among a module's targets ------------*- C++ -*-===//

#ifndef KABI_LIB_COMPILER_TARGETS_H
#define KABI_LIB_COMPILER_TARGETS_H

#include "kabi/Dialect/KABIOps.h"

namespace kabi {

/// Returns each `#kabi.target` and `#rocdl.target` of `module`.
llvm::SmallVector<mlir::Attribute> getAMDTargets(mlir::gpu::GPUModuleOp module);

/// Returns the chip and the features of such a target, as in "gfx90a:xnack-".
std::string getTargetId(mlir::Attribute target);

/// Returns the one of `targets` that is for `chip`, or else the first.
mlir::Attribute chooseTarget(llvm::ArrayRef<mlir::Attribute> targets,
                             llvm::StringRef chip);

} // namespace kabi

#endif // KABI_LIB_COMPILER_TARGETS_H
