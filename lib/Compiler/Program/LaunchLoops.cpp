//===- LaunchLoops.cpp - From parallel loops to launches ------------------===//

#include "kabi/Compiler/Program/Passes.h"

#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Transforms/Launch/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kabi {
#define GEN_PASS_DEF_LAUNCHLOOPSPASS
#include "kabi/Compiler/Program/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static constexpr int64_t groupSize = 256;

/// Returns the operations of this kind that the host runs, outermost first.
template <typename OpT>
static SmallVector<OpT> getHostOps(ModuleOp module) {
  SmallVector<OpT> ops = getLaunches<OpT>(module);
  llvm::erase_if(
      ops, [](Operation *op) { return op->getParentOfType<gpu::LaunchOp>(); });
  return ops;
}

/// Makes one `scf.parallel` of all parallel dimensions, around the others.
static LogicalResult lowerToLoops(RewriterBase &rewriter, linalg::LinalgOp op) {
  SmallVector<unsigned> order, reductions;
  op.getParallelDims(order);
  op.getReductionDims(reductions);
  order.append(reductions);
  rewriter.setInsertionPoint(op);
  if (!llvm::is_sorted(order)) {
    FailureOr<linalg::GenericOp> generic = dyn_cast<linalg::GenericOp>(*op);
    if (!isa<linalg::GenericOp>(*op))
      generic = linalg::generalizeNamedOp(rewriter, op);
    if (failed(generic) ||
        failed(linalg::interchangeGenericOp(rewriter, *generic, order)))
      return emitError(op.getLoc(), "cannot put the parallel loops first");
    op = *generic;
    rewriter.setInsertionPoint(op);
  }
  if (failed(linalg::linalgOpToParallelLoops(rewriter, op)))
    return op.emitOpError("cannot be turned into loops");
  rewriter.eraseOp(op);
  return success();
}

static bool isAllocated(Value memref) {
  return isa<MemRefType>(memref.getType()) &&
         getViewedBuffer(memref).getDefiningOp<memref::AllocOp>();
}

static bool isStrided(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && !memref.getLayout().isIdentity();
}

static void replaceByLinalg(RewriterBase &rewriter, memref::CopyOp copy) {
  rewriter.setInsertionPoint(copy);
  linalg::makeMemRefCopyOp(rewriter, copy.getLoc(), copy.getSource(),
                           copy.getTarget());
  rewriter.eraseOp(copy);
}

static bool canBeLaunched(scf::ParallelOp loop) {
  return !loop.getNumResults() && !loop->getParentOfType<gpu::LaunchOp>() &&
         !loop.walk([](Operation *op) {
                return isa<CallOpInterface, gpu::LaunchOp, gpu::LaunchFuncOp,
                           memref::AllocOp>(op)
                           ? WalkResult::interrupt()
                           : WalkResult::advance();
              })
              .wasInterrupted();
}

static void launchLoop(RewriterBase &rewriter, scf::ParallelOp loop) {
  // Outlining would give the kernel a copy of the host's global.
  loop.walk([&](memref::GetGlobalOp op) { rewriter.moveOpBefore(op, loop); });

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value threads = arith::ConstantIndexOp::create(b, groupSize);
  auto enterIfLess = [&](Value left, Value right) {
    Value isLess =
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, left, right);
    b.setInsertionPoint(scf::IfOp::create(b, isLess).thenYield());
  };
  SmallVector<Value> counts;
  Value total = one;
  for (auto [begin, end, step] : llvm::zip_equal(
           loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    Value length = b.createOrFold<arith::MaxSIOp>(
        b.createOrFold<arith::SubIOp>(end, begin), zero);
    counts.push_back(b.createOrFold<arith::CeilDivUIOp>(length, step));
    total = b.createOrFold<arith::MulIOp>(total, counts.back());
  }

  // HIP refuses an empty grid.
  enterIfLess(zero, total);
  auto launch = gpu::LaunchOp::create(
      b, b.createOrFold<arith::CeilDivUIOp>(total, threads), one, one, threads,
      one, one);
  b.setInsertionPointToEnd(&launch.getBody().front());
  b.setInsertionPoint(gpu::TerminatorOp::create(b));
  Value rest = arith::AddIOp::create(
      b, arith::MulIOp::create(b, launch.getBlockIds().x, threads),
      launch.getThreadIds().x);
  enterIfLess(rest, total);
  SmallVector<Value> indices(counts.size());
  for (size_t d : llvm::reverse(llvm::seq(counts.size()))) {
    Value position = rest;
    if (d) {
      position = arith::RemUIOp::create(b, rest, counts[d]);
      rest = arith::DivUIOp::create(b, rest, counts[d]);
    }
    indices[d] = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(position, loop.getStep()[d]),
        loop.getLowerBound()[d]);
  }
  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), &*b.getInsertionPoint(), indices);
  rewriter.eraseOp(loop);
}

/// Outlining would give the kernel a copy, which the host does not see.
static void hoistMutableGlobals(gpu::LaunchOp launch,
                                SymbolTableCollection &symbols) {
  launch.walk([&](memref::GetGlobalOp use) {
    auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
        use, use.getNameAttr());
    if (!global.getConstant() && !use.getType().getMemorySpace())
      use->moveBefore(launch);
  });
}

namespace {
struct LaunchLoops : kabi::impl::LaunchLoopsPassBase<LaunchLoops> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    // Other copies may have an end that only the host can reach.
    for (auto copy : getHostOps<memref::CopyOp>(getOperation()))
      if (llvm::all_of(copy.getOperands(), isAllocated))
        replaceByLinalg(rewriter, copy);
    for (auto op : getHostOps<linalg::LinalgOp>(getOperation()))
      if (op.hasPureBufferSemantics() && failed(lowerToLoops(rewriter, op)))
        return signalPassFailure();
    for (auto loop : getHostOps<scf::ParallelOp>(getOperation()))
      if (canBeLaunched(loop))
        launchLoop(rewriter, loop);
    SymbolTableCollection symbols;
    for (auto launch : getLaunches<gpu::LaunchOp>(getOperation()))
      hoistMutableGlobals(launch, symbols);
    // Upstream would call a library that loads all of MLIR into the program.
    for (auto copy : getHostOps<memref::CopyOp>(getOperation()))
      if (llvm::all_of(copy.getOperandTypes(), llvm::IsaPred<MemRefType>) &&
          llvm::any_of(copy.getOperandTypes(), isStrided))
        replaceByLinalg(rewriter, copy);
  }
};
} // namespace
