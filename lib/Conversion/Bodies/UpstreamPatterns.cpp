//===- UpstreamPatterns.cpp - Upstream's lowering for AMDGPU --------------===//

#include "UpstreamPatterns.h"

#include "Expansions.h"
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
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"

using namespace mlir;
using namespace kabi;

static amdgpu::Chipset getChipset(TargetAttr target) {
  unsigned version = target.getChipInfo().isaVersion;
  return {version / 1000, version / 100 % 10, version % 100};
}

bool kabi::hasInstructionsFor(TargetAttr target, Type narrowFloat) {
  amdgpu::Chipset chipset = getChipset(target);
  if (chipset == amdgpu::Chipset(9, 4, 2))
    return isa<Float8E4M3FNUZType, Float8E5M2FNUZType>(narrowFloat);
  return hasOcpFp8(chipset) &&
         isa<Float8E4M3FNType, Float8E5M2Type>(narrowFloat);
}

static void populateVectorPatterns(RewritePatternSet &patterns) {
  using namespace mlir::vector;
  populateVectorAccessPatterns(patterns);
  populateVectorComputePatterns(patterns);
  populateVectorToVectorCanonicalizationPatterns(patterns);
  populateVectorBitCastLoweringPatterns(patterns);
  populateVectorBroadcastLoweringPatterns(patterns);
  populateVectorContractLoweringPatterns(patterns, VectorContractLowering::Dot);
  populateVectorFromElementsUnrollPatterns(patterns);
  populateVectorGatherLoweringPatterns(patterns);
  populateVectorInsertExtractStridedSliceTransforms(patterns);
  populateVectorInterleaveLoweringPatterns(patterns);
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  // These take any transfer of one row to run along the last dimension, so they
  // must get only those that no other pattern wants.
  populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false, /*benefit=*/0);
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
                                       const Survey &survey) {
  auto has = [&](StringRef name) { return survey.dialects.contains(name); };
  if (has("affine")) {
    affine::populateAffineExpandIndexOpsPatterns(patterns);
    // One conversion cannot take a parallel reduction on through `scf` to `cf`.
    populateAffineToStdConversionPatterns(patterns);
    populateAffineToVectorConversionPatterns(patterns);
  }
  if (has("amdgpu")) {
    amdgpu::populateAmdgpuResolveStridedMetadataPatterns(patterns);
    populateBufferAtomicPatterns(patterns, target);
  }
  if (!survey.dialects.empty()) {
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    populateIntegerPatterns(patterns);
    populateFloatCastPatterns(patterns, target);
  }
  if (survey.hasNarrowFloats)
    arith::populateArithToAMDGPUConversionPatterns(
        patterns, /*convertFP8Arithmetic=*/true, /*saturateFP8Truncf=*/false,
        /*allowPackedF16Rtz=*/false, /*supportsScaledExtTrunc=*/false,
        getChipset(target));
  if (has("complex") || survey.hasNarrowFloats)
    populatePromotionPatterns(patterns);
  if (has("complex"))
    populateComplexPatterns(patterns);
  if (has("gpu")) {
    populateGpuSubgroupIdPatterns(patterns);
    populateGridPatterns(patterns);
    populateLanePatterns(patterns, target);
  }
  if (has("gpu") || has("vector"))
    populatePrintPatterns(patterns);
  if (has("math"))
    populateMathPatterns(patterns);
  if (has("memref")) {
    populateMemRefPatterns(patterns);
    memref::populateExpandStridedMetadataPatterns(patterns);
  }
  if (has("vector") || survey.hasNarrowFloats)
    populateVectorPatterns(patterns);
}

void kabi::populateToLLVMPatterns(RewritePatternSet &patterns,
                                  LLVMTypeConverter &converter,
                                  TargetAttr target, const Survey &survey) {
  amdgpu::Chipset chipset = getChipset(target);
  if (survey.dialects.contains("complex")) {
    populateComplexLibraryPatterns(patterns, converter);
    populateComplexToLLVMConversionPatterns(converter, patterns);
  }
  populateAffineToStdConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  populateControlConversionPatterns(patterns);
  populateMemRefConversionPatterns(patterns, converter);

  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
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
