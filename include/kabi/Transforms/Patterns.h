//===- Patterns.h - The rewrites, for other pipelines -----------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_PATTERNS_H
#define KABI_TRANSFORMS_PATTERNS_H

#include "kabi/Transforms/Analysis/Uses.h"

namespace kabi {

/// Turns `kabi.arg`, `kabi.field` and `kabi.address` into `kabi.read` and
/// `kabi.span`. The other argument patterns match only those two.
void populateExpandAccessPatterns(mlir::RewritePatternSet &patterns);

/// Turns loads from spans, and parts of reads, into smaller reads.
void populateSplitReadPatterns(mlir::RewritePatternSet &patterns);

/// Replaces stack copies of arguments that are only read.
void populateForwardCopyPatterns(mlir::RewritePatternSet &patterns);

/// Gives a remark for each copy that those patterns have left.
void explainStackCopies(KernelOp kernel);

/// Cuts spans down to the bytes that are reached through them.
void populateShrinkSpanPatterns(mlir::RewritePatternSet &patterns);

void populateExtendArgumentPatterns(mlir::RewritePatternSet &patterns);

/// Promotes pointer arguments and pointer fields.
void populatePromoteArgumentPatterns(mlir::RewritePatternSet &patterns);

/// Promotes loaded pointers. Apply these only to a kernel that does not use
/// `Uses::LocalAddress`.
void populatePromoteLoadedPointerPatterns(mlir::RewritePatternSet &patterns);

/// Turns loads from the implicit block, which has `format`, and from the
/// dispatch packet into `kabi.implicit`.
void populateRaiseImplicitLoadPatterns(mlir::RewritePatternSet &patterns,
                                       BlockFormat format);

/// Raises block and grid sizes, and takes each implicit argument of `module`
/// from where its target has it.
void populatePlaceImplicitPatterns(mlir::RewritePatternSet &patterns,
                                   mlir::gpu::GPUModuleOp module);

/// Brings the reads of `module`, which has a target, into the form that layouts
/// speak of: bytes of arguments, and implicit arguments that the target has.
llvm::LogicalResult expandAccesses(mlir::gpu::GPUModuleOp module);

} // namespace kabi

#endif // KABI_TRANSFORMS_PATTERNS_H
