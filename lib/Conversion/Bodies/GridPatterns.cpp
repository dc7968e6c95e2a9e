//===- GridPatterns.cpp - A work-item's place in the grid -----------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "kabi/Dialect/Implicit.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace kabi;

static Value expandNumSubgroups(Emitter &emit, gpu::NumSubgroupsOp op) {
  Value lanes = emit.make<gpu::BlockDimOp>(gpu::Dimension::x);
  for (gpu::Dimension dimension : {gpu::Dimension::y, gpu::Dimension::z})
    lanes =
        emit.make<arith::MulIOp>(lanes, emit.make<gpu::BlockDimOp>(dimension));
  return emit.make<arith::CeilDivUIOp>(
      lanes, emit.make<gpu::SubgroupSizeOp>(/*upper_bound=*/nullptr));
}

/// Upstream extends the sign of a group's id and of the count of groups, which
/// may take all of their 32 bits.
template <typename OpT, typename X, typename Y, typename Z>
static Value expandUnsigned(Emitter &emit, OpT op) {
  auto function = op->template getParentOfType<FunctionOpInterface>();
  std::optional<APInt> bound = op.getUpperBound();
  if ((bound && bound->isIntN(31)) ||
      function->getAttr(gpu::GPUDialect::KnownGridSizeAttrHelper::getNameStr()))
    return {};
  Type i32 = emit.getI32Type();
  Value value =
      op.getDimension() == gpu::Dimension::x   ? Value(emit.make<X>(i32))
      : op.getDimension() == gpu::Dimension::y ? Value(emit.make<Y>(i32))
                                               : Value(emit.make<Z>(i32));
  return emit.castInteger(value, op.getType());
}

/// Upstream multiplies by the size of this group, which may be a partial one.
static Value expandGlobalId(Emitter &emit, gpu::GlobalIdOp op) {
  gpu::Dimension dimension = op.getDimension();
  Value size = emit.make<ImplicitOp>(
      inDimension(Implicit::GroupSizeX, unsigned(dimension)));
  Value first = emit.make<arith::MulIOp>(emit.make<gpu::BlockIdOp>(dimension),
                                         emit.castInteger(size, op.getType()));
  return emit.make<arith::AddIOp>(first, emit.make<gpu::ThreadIdOp>(dimension));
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

static Value expandClusterId(Emitter &emit, gpu::ClusterIdOp op) {
  return readClusterRegister(emit, "id", op.getDimension());
}

static Value expandClusterBlockId(Emitter &emit, gpu::ClusterBlockIdOp op) {
  return readClusterRegister(emit, "workgroup.id", op.getDimension());
}

static Value expandClusterSize(Emitter &emit, gpu::ClusterDimBlocksOp op) {
  Value last = readClusterRegister(emit, "workgroup.max.id", op.getDimension());
  return emit.apply<arith::AddIOp>(last, 1);
}

static Value expandClusterCount(Emitter &emit, gpu::ClusterDimOp op) {
  Value groups = emit.make<gpu::GridDimOp>(op.getDimension());
  return emit.make<arith::DivUIOp>(
      groups, emit.make<gpu::ClusterDimBlocksOp>(op.getDimension()));
}

void kabi::declareClusterSize(KernelOp kernel) {
  constexpr StringLiteral key = "amdgpu-cluster-dims";
  auto sizes = kernel->getAttrOfType<DenseI32ArrayAttr>(
      gpu::GPUDialect::KnownClusterSizeAttrHelper::getNameStr());
  if (sizes && !getPassthrough(kernel, key))
    setPassthrough(
        kernel, key,
        llvm::join(llvm::map_range(sizes.asArrayRef(), llvm::itostr), ","));
}

void kabi::populateGridPatterns(RewritePatternSet &patterns) {
  addExpansions(patterns, expandNumSubgroups,
                expandUnsigned<gpu::BlockIdOp, ROCDL::BlockIdXOp,
                               ROCDL::BlockIdYOp, ROCDL::BlockIdZOp>,
                expandUnsigned<gpu::GridDimOp, ROCDL::GridDimXOp,
                               ROCDL::GridDimYOp, ROCDL::GridDimZOp>,
                expandGlobalId, expandClusterId, expandClusterBlockId,
                expandClusterSize, expandClusterCount);
}
