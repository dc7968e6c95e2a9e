//===- UpstreamPatterns.h - Upstream's lowering for AMDGPU ------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_BODIES_UPSTREAMPATTERNS_H
#define KABI_LIB_CONVERSION_BODIES_UPSTREAMPATTERNS_H

#include "kabi/Dialect/KABIDialect.h"

namespace mlir {
class LLVMTypeConverter;
} // namespace mlir

namespace kabi {

/// What a module holds. Only the patterns that this calls for are built.
struct Survey {
  llvm::SmallDenseSet<llvm::StringRef, 16> dialects;
  bool hasGroupReductions = false;
  bool hasNarrowFloats = false;
};

/// Expands the operations that have no direct form in the LLVM dialect.
void populatePreparationPatterns(mlir::RewritePatternSet &patterns,
                                 TargetAttr target, const Survey &survey);

void populateToLLVMPatterns(mlir::RewritePatternSet &patterns,
                            mlir::LLVMTypeConverter &converter,
                            TargetAttr target, const Survey &survey);

/// Whether the chip converts between `narrowFloat` and `f32`.
bool hasInstructionsFor(TargetAttr target, mlir::Type narrowFloat);

} // namespace kabi

#endif // KABI_LIB_CONVERSION_BODIES_UPSTREAMPATTERNS_H
