//===- PromotePointers.cpp - From flat to global pointers -----------------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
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

/// Whether `pointer` is made only from arguments that allow promotion. What is
/// loaded through it then points to global memory, given that no local address
/// lies in memory.
static bool comesFromArguments(Value pointer) {
  SetVector<Value> sources;
  sources.insert(pointer);
  for (size_t i = 0; i < sources.size(); ++i) {
    Operation *op = sources[i].getDefiningOp();
    if (!op || llvm::none_of(ArrayRef{FlatSpace, GlobalSpace, ConstantSpace},
                             [&](unsigned space) {
                               return isPointerIn(sources[i].getType(), space);
                             }))
      return false;
    bool isKnown = llvm::TypeSwitch<Operation *, bool>(op)
                       .Case<ReadOp, SpanOp>([](auto read) {
                         return !read.getSource().lookup(
                             KABIDialect::KeepFlatAttrHelper::getNameStr());
                       })
                       .Case<LLVM::GEPOp, LLVM::AddrSpaceCastOp, LLVM::SelectOp,
                             LLVM::ZeroOp>([&](auto) {
                         for (Value operand : op->getOperands())
                           if (!operand.getType().isInteger())
                             sources.insert(operand);
                         return true;
                       })
                       .Default(false);
    if (!isKnown)
      return false;
  }
  return true;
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
  patterns.add(promoteInBody);
}

namespace {
struct PromotePointers : kabi::impl::PromotePointersPassBase<PromotePointers> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    UseAnalysis analysis(module);
    RewritePatternSet direct(&getContext()), loaded(&getContext());
    populatePromoteArgumentPatterns(direct);
    populatePromoteLoadedPointerPatterns(loaded);
    FrozenRewritePatternSet frozen(std::move(loaded));
    bool keepFlat =
        getKABIDialect(module).getKeepFlatAttrHelper().isAttrPresent(module);

    auto rewrite = [&](KernelOp kernel) {
      BodyOp body = BodyOp::find(kernel);
      if (!body || !body.getGlobalRoots())
        return success();
      bool exposes = hasAny(analysis.get(kernel).all(), Uses::LocalAddress);
      if (!keepFlat && !exposes && failed(applyPatterns(kernel, frozen)))
        return failure();
      if (body.getGlobalRoots()->empty() && wantsRemarks(kernel))
        remarkDeclined(
            body, "promote",
            Twine("loaded pointers stay flat: ") +
                (keepFlat  ? "the module has kabi.keep_flat"
                 : exposes ? "the kernel may leave an LDS or scratch address "
                             "in memory"
                           : "no argument that leads to them may be promoted"));
      return success();
    };
    if (failed(rewriteKernels(module, std::move(direct), nullptr)) ||
        failed(forEachKernel(module, rewrite)))
      signalPassFailure();
  }
};
} // namespace
