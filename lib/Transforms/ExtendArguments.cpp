//===- ExtendArguments.cpp - Widening narrow integers ---------------------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"

namespace kabi {
#define GEN_PASS_DEF_EXTENDARGUMENTSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-extend-arguments"
ALWAYS_ENABLED_STATISTIC(numExtended, "Reads of narrow integers extended");

static bool readsNarrowInteger(ReadOp read) {
  ArgumentAttr source = read.getSource();
  return isNarrowInteger(source) && read.getOffset() == 0 &&
         read.getType().isInteger(source.getType().getIntOrFloatBitWidth());
}

static std::optional<Extension> getExtensionOf(Operation *op) {
  if (isa<LLVM::SExtOp, arith::ExtSIOp>(op))
    return Extension::Sign;
  if (isa<LLVM::ZExtOp, arith::ExtUIOp>(op))
    return Extension::Zero;
  return std::nullopt;
}

static std::optional<Extension> getSignedness(ReadOp read) {
  ArgumentAttr source = read.getSource();
  if (source.lookup(LLVM::LLVMDialect::getSExtAttrName()) ||
      source.getType().isSignedInteger())
    return Extension::Sign;
  if (source.lookup(LLVM::LLVMDialect::getZExtAttrName()) ||
      source.getType().isUnsignedInteger())
    return Extension::Zero;
  auto extensions = llvm::map_to_vector(read->getUsers(), getExtensionOf);
  if (extensions.empty() || !llvm::all_equal(extensions))
    return std::nullopt;
  return extensions.front();
}

static LogicalResult extendRead(ReadOp read, PatternRewriter &rewriter) {
  if (!readsNarrowInteger(read))
    return failure();
  std::optional<Extension> extension = getSignedness(read);
  if (!extension)
    return rewriter.notifyMatchFailure(read, "the signedness is not known");

  Value wide =
      ExtendedOp::create(rewriter, read.getLoc(), rewriter.getI32Type(),
                         *extension, read.getIndex());
  auto replace = [&](Operation *op) {
    unsigned width = op->getResult(0).getType().getIntOrFloatBitWidth();
    rewriter.replaceOp(
        op, resizeInteger(rewriter, op->getLoc(), wide, width, *extension));
  };
  for (Operation *user : llvm::make_early_inc_range(read->getUsers()))
    if (getExtensionOf(user) == extension)
      replace(user);
  replace(read);
  ++numExtended;
  return success();
}

void kabi::populateExtendArgumentPatterns(RewritePatternSet &patterns) {
  patterns.add(extendRead);
}

static void explainNarrowReads(KernelOp kernel) {
  // Otherwise the argument keeps its size whatever is known of it.
  if (TargetAttr target = getTarget(kernel);
      target && !target.getHostExtension())
    return;
  kernel.walk([&](ReadOp read) {
    if (readsNarrowInteger(read))
      remarkDeclined(read, "extend",
                     describeArgument(kernel, read.getIndex()) +
                         " keeps its size: neither its attributes nor its uses "
                         "say whether it is signed");
  });
}

namespace {
struct ExtendArguments : kabi::impl::ExtendArgumentsPassBase<ExtendArguments> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateExtendArgumentPatterns(patterns);
    if (failed(rewriteKernels(getOperation(), std::move(patterns),
                              explainNarrowReads)))
      signalPassFailure();
  }
};
} // namespace
