//===- UpstreamPatterns.cpp - Upstream's lowering for AMDGPU --------------===//

#include "UpstreamPatterns.h"

#include "mlir/Conversion/AMDGPUToROCDL/AMDGPUToROCDL.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToAMDGPU/ArithToAMDGPU.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/AMDGPU/Transforms/Passes.h"
#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"

using namespace mlir;
using namespace kabi;

static amdgpu::Chipset getChipset(TargetAttr target) {
  unsigned version = target.getChipInfo().isaVersion;
  return {version / 1000, version / 100 % 10, version % 100};
}

static void populateVectorPatterns(RewritePatternSet &patterns) {
  using namespace mlir::vector;
  populateVectorToVectorCanonicalizationPatterns(patterns);
  populateVectorBitCastLoweringPatterns(patterns);
  populateVectorBroadcastLoweringPatterns(patterns);
  populateVectorContractLoweringPatterns(patterns, VectorContractLowering::Dot);
  populateVectorFromElementsUnrollPatterns(patterns);
  populateVectorGatherLoweringPatterns(patterns);
  populateVectorInsertExtractStridedSliceTransforms(patterns);
  populateVectorInterleaveLoweringPatterns(patterns);
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  populateVectorMaskMaterializationPatterns(patterns, false);
  populateVectorMaskOpLoweringPatterns(patterns);
  populateVectorMultiReductionLoweringPatterns(
      patterns, VectorMultiReductionLowering::InnerReduction);
  populateVectorRankReducingFMAPattern(patterns);
  populateVectorScanLoweringPatterns(patterns);
  populateVectorShapeCastLoweringPatterns(patterns);
  populateVectorStepLoweringPatterns(patterns);
  populateVectorToElementsUnrollPatterns(patterns);
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
  populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
  populateVectorTransferPermutationMapLoweringPatterns(patterns);
  populateVectorTransposeLoweringPatterns(patterns,
                                          VectorTransposeLowering::EltWise);
}

void kabi::populatePreparationPatterns(RewritePatternSet &patterns,
                                       TargetAttr target,
                                       const DenseSet<Dialect *> &dialects) {
  auto has = [&](StringRef name) {
    return dialects.contains(patterns.getContext()->getLoadedDialect(name));
  };
  amdgpu::Chipset chipset = getChipset(target);
  bool isGfx950 = chipset == amdgpu::Chipset(9, 5, 0);
  if (has("affine"))
    affine::populateAffineExpandIndexOpsPatterns(patterns);
  if (has("amdgpu"))
    amdgpu::populateAmdgpuResolveStridedMetadataPatterns(patterns);
  if (has("arith")) {
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    bool hasFp8 = chipset == amdgpu::Chipset(9, 4, 2) || hasOcpFp8(chipset);
    arith::populateArithToAMDGPUConversionPatterns(
        patterns, hasFp8, /*saturateFP8Truncf=*/false,
        /*allowPackedF16Rtz=*/false, isGfx950, chipset);
  }
  if (has("gpu")) {
    unsigned waveSize =
        target.getWaveSize().value_or(target.getChipInfo().defaultWaveSize);
    populateGpuGlobalIdPatterns(patterns);
    populateGpuShufflePatterns(patterns);
    populateGpuSubgroupIdPatterns(patterns);
    // Upstream takes every chip after gfx950 to have its lane swaps.
    populateGpuPromoteShuffleToAMDGPUPatterns(
        patterns, isGfx950 ? std::optional(chipset) : std::nullopt);
    populateGpuBreakDownSubgroupReducePatterns(patterns, 32, /*benefit=*/2);
    populateGpuLowerSubgroupReduceToShufflePatterns(patterns, waveSize);
    populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns,
                                                             waveSize);
  }
  if (has("memref"))
    memref::populateExpandStridedMetadataPatterns(patterns);
  if (has("vector"))
    populateVectorPatterns(patterns);
}

/// Upstream calls `puts` and `abort`, which a device does not have.
static LogicalResult convertAssert(cf::AssertOp op, PatternRewriter &rewriter) {
  Block *before = op->getBlock();
  Block *after = rewriter.splitBlock(before, op->getIterator());
  Block *trap = rewriter.createBlock(after);
  LLVM::Trap::create(rewriter, op.getLoc());
  LLVM::UnreachableOp::create(rewriter, op.getLoc());
  rewriter.setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(rewriter, op.getLoc(), op.getArg(), after, trap);
  rewriter.eraseOp(op);
  return success();
}

void kabi::populateToLLVMPatterns(RewritePatternSet &patterns,
                                  LLVMTypeConverter &converter,
                                  TargetAttr target) {
  amdgpu::Chipset chipset = getChipset(target);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  patterns.add(convertAssert);

  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateComplexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  populateAMDGPUToROCDLConversionPatterns(converter, patterns, chipset);
  populateGpuToROCDLConversionPatterns(converter, patterns,
                                       gpu::amd::Runtime::HIP, chipset);
  // The backend has no code for most math intrinsics, so the calls into the
  // device library, which are among the patterns above, go first.
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/true,
                                       /*benefit=*/0);
}
