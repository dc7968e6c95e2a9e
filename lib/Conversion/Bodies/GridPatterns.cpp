//===- GridPatterns.cpp - A work-item's place in the grid -----------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "kabi/Dialect/Implicit.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace kabi;

static LogicalResult expandNumSubgroups(gpu::NumSubgroupsOp op,
                                        PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  Value lanes = emit.make<gpu::BlockDimOp>(gpu::Dimension::x);
  for (gpu::Dimension dimension : {gpu::Dimension::y, gpu::Dimension::z})
    lanes =
        emit.make<arith::MulIOp>(lanes, emit.make<gpu::BlockDimOp>(dimension));
  rewriter.replaceOpWithNewOp<arith::CeilDivUIOp>(
      op, lanes, emit.make<gpu::SubgroupSizeOp>(/*upper_bound=*/nullptr));
  return success();
}

/// Upstream multiplies by the size of this group, which may be a partial one.
static LogicalResult expandGlobalId(gpu::GlobalIdOp op,
                                    PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  gpu::Dimension dimension = op.getDimension();
  Value size = emit.make<ImplicitOp>(
      inDimension(Implicit::GroupSizeX, unsigned(dimension)));
  Value first = emit.make<arith::MulIOp>(emit.make<gpu::BlockIdOp>(dimension),
                                         emit.castInteger(size, op.getType()));
  rewriter.replaceOpWithNewOp<arith::AddIOp>(
      op, first, emit.make<gpu::ThreadIdOp>(dimension));
  return success();
}

static Value readClusterRegister(Emitter &emit, StringRef name,
                                 gpu::Dimension dimension) {
  Value value = emit.make<LLVM::CallIntrinsicOp>(
      emit.getI32Type(),
      emit.getStringAttr("llvm.amdgcn.cluster." + name + "." +
                         gpu::stringifyDimension(dimension)),
      ValueRange());
  return emit.castInteger(value, emit.getIndexType());
}

static LogicalResult expandClusterId(gpu::ClusterIdOp op,
                                     PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  rewriter.replaceOp(op, readClusterRegister(emit, "id", op.getDimension()));
  return success();
}

static LogicalResult expandClusterBlockId(gpu::ClusterBlockIdOp op,
                                          PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  rewriter.replaceOp(
      op, readClusterRegister(emit, "workgroup.id", op.getDimension()));
  return success();
}

static LogicalResult expandClusterSize(gpu::ClusterDimBlocksOp op,
                                       PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  Value last = readClusterRegister(emit, "workgroup.max.id", op.getDimension());
  rewriter.replaceOp(op, emit.apply<arith::AddIOp>(last, 1));
  return success();
}

static LogicalResult expandClusterCount(gpu::ClusterDimOp op,
                                        PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  Value groups = emit.make<gpu::GridDimOp>(op.getDimension());
  rewriter.replaceOpWithNewOp<arith::DivUIOp>(
      op, groups, emit.make<gpu::ClusterDimBlocksOp>(op.getDimension()));
  return success();
}

void kabi::declareClusterSize(KernelOp kernel) {
  constexpr StringLiteral key = "amdgpu-cluster-dims";
  auto sizes = kernel->getAttrOfType<DenseI32ArrayAttr>(
      gpu::GPUDialect::KnownClusterSizeAttrHelper::getNameStr());
  if (!sizes || kernel.getPassthrough(key))
    return;
  Builder builder(kernel);
  SmallVector<Attribute> entries;
  if (auto given = kernel->getAttrOfType<ArrayAttr>(passthroughName))
    llvm::append_range(entries, given);
  entries.push_back(builder.getStrArrayAttr(
      {key,
       llvm::join(llvm::map_range(sizes.asArrayRef(), llvm::itostr), ",")}));
  kernel->setAttr(passthroughName, builder.getArrayAttr(entries));
}

void kabi::populateGridPatterns(RewritePatternSet &patterns) {
  patterns.add(expandNumSubgroups).add(expandGlobalId);
  patterns.add(expandClusterId).add(expandClusterBlockId);
  patterns.add(expandClusterSize).add(expandClusterCount);
}
