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
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"

using namespace mlir;
using namespace kabi;

static amdgpu::Chipset getChipset(TargetAttr target) {
  unsigned version = target.getChipInfo().isaVersion;
  return {version / 1000, version / 100 % 10, version % 100};
}

/// Upstream calls a host library to copy between strided memrefs.
static LogicalResult expandStridedCopy(memref::CopyOp copy,
                                       PatternRewriter &rewriter) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!source || !target ||
      (source.getLayout().isIdentity() && target.getLayout().isIdentity()))
    return failure();
  Location loc = copy.getLoc();
  auto repeat = [&](int64_t value) {
    return SmallVector<Value>(
        source.getRank(), arith::ConstantIndexOp::create(rewriter, loc, value));
  };
  SmallVector<Value> zeros = repeat(0), ones = repeat(1), sizes;
  for (int64_t i = 0; i < source.getRank(); ++i)
    sizes.push_back(memref::DimOp::create(rewriter, loc, copy.getSource(), i));
  scf::buildLoopNest(
      rewriter, loc, zeros, sizes, ones,
      [&](OpBuilder &builder, Location, ValueRange at) {
        Value element =
            memref::LoadOp::create(builder, loc, copy.getSource(), at);
        memref::StoreOp::create(builder, loc, element, copy.getTarget(), at);
      });
  rewriter.eraseOp(copy);
  return success();
}

/// LLVM has no atomic multiplication.
static LogicalResult expandAtomicProduct(memref::AtomicRMWOp op,
                                         PatternRewriter &rewriter) {
  if (op.getKind() != arith::AtomicRMWKind::mulf &&
      op.getKind() != arith::AtomicRMWKind::muli)
    return failure();
  auto loop = memref::GenericAtomicRMWOp::create(
      rewriter, op.getLoc(), op.getMemref(), op.getIndices());
  rewriter.setInsertionPointToEnd(loop.getBody());
  memref::AtomicYieldOp::create(
      rewriter, op.getLoc(),
      arith::getReductionOp(op.getKind(), rewriter, op.getLoc(),
                            loop.getCurrentValue(), op.getValue()));
  rewriter.replaceOp(op, loop);
  return success();
}

static LogicalResult expandNumSubgroups(gpu::NumSubgroupsOp op,
                                        PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Value lanes = gpu::BlockDimOp::create(rewriter, loc, gpu::Dimension::x);
  for (gpu::Dimension dimension : {gpu::Dimension::y, gpu::Dimension::z})
    lanes = arith::MulIOp::create(
        rewriter, loc, lanes,
        gpu::BlockDimOp::create(rewriter, loc, dimension));
  rewriter.replaceOpWithNewOp<arith::CeilDivUIOp>(
      op, lanes,
      gpu::SubgroupSizeOp::create(rewriter, loc, /*upper_bound=*/nullptr));
  return success();
}

/// Upstream unrolls transfers of several rows, but not loads and stores.
static LogicalResult expandRowsLoad(vector::LoadOp load,
                                    PatternRewriter &rewriter) {
  VectorType type = load.getVectorType();
  if (type.getRank() < 2 ||
      load.getMemRefType().getElementType() != type.getElementType())
    return failure();
  rewriter.replaceOpWithNewOp<vector::TransferReadOp>(
      load, type, load.getBase(), load.getIndices(), /*padding=*/std::nullopt,
      SmallVector<bool>(type.getRank(), true));
  return success();
}

static LogicalResult expandRowsStore(vector::StoreOp store,
                                     PatternRewriter &rewriter) {
  VectorType type = store.getVectorType();
  if (type.getRank() < 2 ||
      store.getMemRefType().getElementType() != type.getElementType())
    return failure();
  rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(
      store, store.getValueToStore(), store.getBase(), store.getIndices(),
      SmallVector<bool>(type.getRank(), true));
  return success();
}

static void populateVectorPatterns(RewritePatternSet &patterns) {
  using namespace mlir::vector;
  patterns.add(expandRowsLoad).add(expandRowsStore);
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
  if (has("arith") || has("gpu")) {
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    bool hasFp8 = chipset == amdgpu::Chipset(9, 4, 2) || hasOcpFp8(chipset);
    arith::populateArithToAMDGPUConversionPatterns(
        patterns, hasFp8, /*saturateFP8Truncf=*/false,
        /*allowPackedF16Rtz=*/false, isGfx950, chipset);
  }
  if (has("gpu")) {
    unsigned waveSize = target.getEffectiveWaveSize();
    patterns.add(expandNumSubgroups);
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
  if (has("memref")) {
    patterns.add(expandStridedCopy).add(expandAtomicProduct);
    memref::populateExpandStridedMetadataPatterns(patterns);
  }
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
