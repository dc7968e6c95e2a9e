//===- OptimizerHooks.h - kabi's steps within the optimiser -----*- C++ -*-===//

#ifndef KABI_LIB_TARGET_OPTIMIZERHOOKS_H
#define KABI_LIB_TARGET_OPTIMIZERHOOKS_H

#include "llvm/Passes/PassBuilder.h"

namespace kabi {

/// Skips the passes that would undo what kabi has decided, and those that have
/// nothing to find. Given a `mark`, functions without it are left alone.
void skipPasses(llvm::PassBuilder &builder, bool hasMovedHiddenFields,
                llvm::StringRef mark);

/// Keeps the steps in stack objects wrapping when a pass replaces the objects.
void guardStackObjects(llvm::PassBuilder &builder,
                       llvm::FunctionAnalysisManager &analyses);

} // namespace kabi

#endif // KABI_LIB_TARGET_OPTIMIZERHOOKS_H
