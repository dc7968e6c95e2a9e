//===- Expansions.h - What upstream lowers wrongly, or not ------*- C++ -*-===//
//
// Each family rewrites its operations to others that upstream lowers rightly.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_CONVERSION_BODIES_EXPANSIONS_H
#define KABI_LIB_CONVERSION_BODIES_EXPANSIONS_H

#include "kabi/Dialect/KABIOps.h"

namespace mlir {
class LLVMTypeConverter;
} // namespace mlir

namespace kabi {

/// Fails, with an error that names `op`, if no lowering could be right for it.
mlir::LogicalResult checkLowerable(mlir::Operation *op, TargetAttr target);

/// Likewise, if `op` stands for an instruction that the chip does not have.
mlir::LogicalResult checkChipHas(mlir::Operation *op, TargetAttr target);

/// Likewise, if `op` gives an intrinsic a run-time value for a constant.
mlir::LogicalResult checkImmediates(mlir::Operation *op);

/// Expands each `gpu.all_reduce`, and adds the LDS that it needs to `module`.
mlir::LogicalResult expandGroupReductions(mlir::gpu::GPUModuleOp module,
                                          TargetAttr target);

/// Whether it can be shown that the work-items of a group reach `op` together.
bool isReachedByWholeGroups(mlir::Operation *op);

/// Tells the backend the size of the clusters of `kernel`, if it is known.
void declareClusterSize(KernelOp kernel);

/// Whether `type` holds floats of 8 bits or fewer, which LLVM does not have.
bool hasNarrowFloats(mlir::Type type);

/// Whether a memref gives `element` more bits than a vector does.
bool isPaddedInMemory(mlir::Type element);

/// Whether `op` is in the LLVM dialect, yet needs the device library.
bool isLibraryIntrinsic(mlir::Operation *op);

void populateBufferAtomicPatterns(mlir::RewritePatternSet &patterns,
                                  TargetAttr target);
void populateComplexPatterns(mlir::RewritePatternSet &patterns);
void populateFloatCastPatterns(mlir::RewritePatternSet &patterns,
                               TargetAttr target);
void populateGridPatterns(mlir::RewritePatternSet &patterns);
/// Makes an operation on a 32-bit `index` one on `i32`, since upstream folds an
/// `index` at 64 bits.
void narrowIndexArithmetic(mlir::Operation *op);

void populateIntegerPatterns(mlir::RewritePatternSet &patterns);
void populateLanePatterns(mlir::RewritePatternSet &patterns, TargetAttr target);
void populateMathPatterns(mlir::RewritePatternSet &patterns);
void populateMemRefPatterns(mlir::RewritePatternSet &patterns);
void populatePromotionPatterns(mlir::RewritePatternSet &patterns);
void populateVectorAccessPatterns(mlir::RewritePatternSet &patterns);
void populatePrintPatterns(mlir::RewritePatternSet &patterns);
void populateVectorComputePatterns(mlir::RewritePatternSet &patterns);

// These are part of the conversion to the LLVM dialect.
void populateComplexLibraryPatterns(mlir::RewritePatternSet &patterns,
                                    const mlir::LLVMTypeConverter &converter);
void populateControlConversionPatterns(mlir::RewritePatternSet &patterns);
void populateMemRefConversionPatterns(mlir::RewritePatternSet &patterns,
                                      const mlir::LLVMTypeConverter &converter);

} // namespace kabi

#endif // KABI_LIB_CONVERSION_BODIES_EXPANSIONS_H
