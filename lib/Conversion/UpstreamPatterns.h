//===- UpstreamPatterns.h - Upstream's lowering for AMDGPU ------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_UPSTREAMPATTERNS_H
#define KABI_LIB_CONVERSION_UPSTREAMPATTERNS_H

#include "kabi/Dialect/KABIDialect.h"

namespace mlir {
class LLVMTypeConverter;
} // namespace mlir

namespace kabi {

/// Expands the operations that have no direct form in the LLVM dialect. Only
/// the patterns that `dialects` call for are built.
void populatePreparationPatterns(
    mlir::RewritePatternSet &patterns, TargetAttr target,
    const llvm::DenseSet<mlir::Dialect *> &dialects);

void populateToLLVMPatterns(mlir::RewritePatternSet &patterns,
                            mlir::LLVMTypeConverter &converter,
                            TargetAttr target);

} // namespace kabi

#endif // KABI_LIB_CONVERSION_UPSTREAMPATTERNS_H
