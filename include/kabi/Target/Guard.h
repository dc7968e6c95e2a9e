//===- Guard.h - Keeping LLVM from ending the process -----------*- C++ -*-===//

#ifndef KABI_TARGET_GUARD_H
#define KABI_TARGET_GUARD_H

#include "mlir/IR/Location.h"

namespace kabi {

/// Runs `work`. If it crashes on this thread, runs out of stack or memory, or
/// meets one of LLVM's fatal errors, this fails with a diagnostic at `loc` that
/// blames `culprit`. What `work` had allocated is then never freed.
llvm::LogicalResult runGuarded(mlir::Location loc, llvm::StringRef culprit,
                               llvm::function_ref<llvm::LogicalResult()> work);

} // namespace kabi

#endif // KABI_TARGET_GUARD_H
