//===- PromotePointers.cpp - From flat to global pointers -----------------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace kabi {
#define GEN_PASS_DEF_PROMOTEPOINTERSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-promote-pointers"
ALWAYS_ENABLED_STATISTIC(numReads, "Reads of pointers promoted");
ALWAYS_ENABLED_STATISTIC(numLoads, "Loads of pointers promoted");

static LogicalResult promoteRead(ReadOp read, PatternRewriter &rewriter) {
  if (!isPointerIn(read.getType(), FlatSpace))
    return failure();
  Value global =
      ReadOp::create(rewriter, read.getLoc(),
                     rewriter.getType<LLVM::LLVMPointerType>(GlobalSpace),
                     read.getIndex(), read.getOffset());
  rewriter.replaceOp(read,
                     castPointer(rewriter, read.getLoc(), global, FlatSpace));
  ++numReads;
  return success();
}

void kabi::populatePromoteArgumentPatterns(RewritePatternSet &patterns) {
  patterns.add(promoteRead);
}

static bool isPlainLoad(LLVM::LoadOp load) {
  return !load.getVolatile_() &&
         load.getOrdering() == LLVM::AtomicOrdering::not_atomic;
}

/// Appends the values that branches pass for `argument`.
static bool appendIncoming(BlockArgument argument,
                           SmallVectorImpl<Value> &values) {
  Block *block = argument.getOwner();
  for (BlockOperand &edge : block->getUses()) {
    auto branch = dyn_cast<BranchOpInterface>(edge.getOwner());
    if (!branch || !values.emplace_back(branch.getSuccessorOperands(
                       edge.getOperandNumber())[argument.getArgNumber()]))
      return false;
  }
  return !block->isEntryBlock();
}

/// Whether `pointer` is reached only from arguments that allow promotion, by
/// arithmetic and loads. It then points to global memory, given that no local
/// address lies in memory.
static bool comesFromArguments(Value pointer) {
  SmallVector<Value> worklist = {pointer};
  DenseSet<Value> seen;
  auto follow = [&](auto... values) {
    (worklist.push_back(values), ...);
    return true;
  };
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    if (!seen.insert(value).second)
      continue;
    if (!isa<LLVM::LLVMPointerType>(value.getType()) ||
        !llvm::is_contained({FlatSpace, GlobalSpace, ConstantSpace},
                            getAddressSpace(value)))
      return false;
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      if (!appendIncoming(argument, worklist))
        return false;
      continue;
    }
    bool isKnown =
        llvm::TypeSwitch<Operation *, bool>(value.getDefiningOp())
            .Case<ReadOp, SpanOp>([](auto read) {
              return !read.getSource().lookup(
                  KABIDialect::KeepFlatAttrHelper::getNameStr());
            })
            .Case<LLVM::GEPOp, LLVM::AddrSpaceCastOp>(
                [&](Operation *op) { return follow(op->getOperand(0)); })
            .Case([&](LLVM::SelectOp select) {
              return follow(select.getTrueValue(), select.getFalseValue());
            })
            .Case([&](LLVM::LoadOp load) {
              return isPlainLoad(load) && follow(load.getAddr());
            })
            .Case<LLVM::ZeroOp, LLVM::PoisonOp, LLVM::UndefOp>(
                [](Operation *) { return true; })
            .Default(false);
    if (!isKnown)
      return false;
  }
  return true;
}

static LogicalResult promoteLoad(LLVM::LoadOp load, PatternRewriter &rewriter) {
  if (!isPointerIn(load.getType(), FlatSpace) || !comesFromArguments(load))
    return failure();
  Operation *global = rewriter.clone(*load);
  global->getResult(0).setType(
      rewriter.getType<LLVM::LLVMPointerType>(GlobalSpace));
  rewriter.replaceOp(load, castPointer(rewriter, load.getLoc(),
                                       global->getResult(0), FlatSpace));
  ++numLoads;
  return success();
}

/// The loads of a body are not in the IR, so it is told through which operands
/// they may be promoted.
static LogicalResult promoteInBody(BodyOp body, PatternRewriter &rewriter) {
  if (!body.getGlobalRoots())
    return rewriter.notifyMatchFailure(body, "it loads no flat pointer");
  SmallVector<int32_t> indices;
  for (auto [index, operand] : llvm::enumerate(body.getValues()))
    if (comesFromArguments(operand))
      indices.push_back(index);
  if (llvm::equal(*body.getGlobalRoots(), indices))
    return failure();
  rewriter.modifyOpInPlace(body, [&] { body.setGlobalRoots(indices); });
  return success();
}

void kabi::populatePromoteLoadedPointerPatterns(RewritePatternSet &patterns) {
  patterns.add(promoteLoad).add(promoteInBody);
}

static void explainFlatLoads(KernelOp kernel, StringRef why) {
  kernel.walk([&](Operation *op) {
    auto load = dyn_cast<LLVM::LoadOp>(op);
    if (load && isPointerIn(load.getType(), FlatSpace))
      remarkDeclined(op, "promote", "the loaded pointer stays flat: " + why);
    if (auto body = dyn_cast<BodyOp>(op);
        body && body.getGlobalRoots() && body.getGlobalRoots()->empty())
      remarkDeclined(op, "promote", "loaded pointers stay flat: " + why);
  });
}

namespace {
struct PromotePointers : kabi::impl::PromotePointersPassBase<PromotePointers> {
  FrozenRewritePatternSet getPatterns(bool includeLoaded) {
    RewritePatternSet patterns(&getContext());
    populateExpandAccessPatterns(patterns);
    populatePromoteArgumentPatterns(patterns);
    if (includeLoaded)
      populatePromoteLoadedPointerPatterns(patterns);
    return patterns;
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    UseAnalysis analysis(module);
    FrozenRewritePatternSet direct = getPatterns(false),
                            all = getPatterns(true);
    bool keepFlat =
        getKABIDialect(module).getKeepFlatAttrHelper().isAttrPresent(module);

    auto rewrite = [&](KernelOp kernel) {
      bool exposes = hasAny(analysis.get(kernel).all(), Uses::LocalAddress);
      if (failed(applyPatterns(kernel, keepFlat || exposes ? direct : all)))
        return failure();
      if (wantsRemarks(kernel))
        explainFlatLoads(
            kernel,
            keepFlat ? "the module has kabi.keep_flat"
            : exposes
                ? "the kernel may leave an LDS or scratch address in memory"
                : "it is not reached by plain loads from promotable arguments");
      return success();
    };
    if (failed(forEachKernel(module, rewrite)))
      signalPassFailure();
  }
};
} // namespace
