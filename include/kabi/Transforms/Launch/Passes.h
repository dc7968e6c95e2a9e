//===- Passes.h - Rewrites that need the launches ---------------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_LAUNCH_PASSES_H
#define KABI_TRANSFORMS_LAUNCH_PASSES_H

#include "kabi/Transforms/Launch/Agreement.h"
#include "mlir/Pass/Pass.h"

namespace kabi {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kabi/Transforms/Launch/Passes.h.inc"

/// Replaces each `kabi.read` and `kabi.extended` of a parameter on which the
/// launches agree. The patterns are for the one kernel that `agreement`
/// describes, and it must outlive them.
void populateFoldArgumentPatterns(mlir::RewritePatternSet &patterns,
                                  const Agreement &agreement);

/// Returns the memref that `memref` is a view of, or else itself.
mlir::Value getViewedBuffer(mlir::Value memref);

} // namespace kabi

#endif // KABI_TRANSFORMS_LAUNCH_PASSES_H
