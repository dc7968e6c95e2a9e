//===- RemoveDeadArguments.cpp - Dropping reads that are unused -----------===//

#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SCCIterator.h"

namespace kabi {
#define GEN_PASS_DEF_REMOVEDEADARGUMENTSPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-remove-dead-arguments"
ALWAYS_ENABLED_STATISTIC(numIgnored, "Operands that callees ignore");

/// Whether a parameter with these attributes may be poison.
static bool acceptsPoison(ArrayAttr argAttrs, unsigned index) {
  if (!argAttrs || index >= argAttrs.size())
    return true;
  using Dialect = LLVM::LLVMDialect;
  return llvm::none_of(
      cast<DictionaryAttr>(argAttrs[index]), [](NamedAttribute attribute) {
        return llvm::is_contained({Dialect::getNoUndefAttrName(),
                                   Dialect::getByValAttrName(),
                                   Dialect::getDereferenceableAttrName(),
                                   Dialect::getDereferenceableOrNullAttrName()},
                                  attribute.getName().strref());
      });
}

namespace {
struct DropIgnoredOperands : OpRewritePattern<LLVM::CallOp> {
  DropIgnoredOperands(MLIRContext *context, const SymbolTable &symbols)
      : OpRewritePattern(context), symbols(symbols) {}

  LogicalResult matchAndRewrite(LLVM::CallOp call,
                                PatternRewriter &rewriter) const override {
    FunctionOpInterface callee = resolveCallee(call, symbols);
    if (!callee || callee.isExternal())
      return rewriter.notifyMatchFailure(call, "the callee has no body here");
    bool changed = false;
    for (auto [index, parameter] : llvm::enumerate(callee.getArguments())) {
      OpOperand &operand = call->getOpOperand(index);
      if (!parameter.use_empty() ||
          operand.get().getDefiningOp<LLVM::PoisonOp>() ||
          !acceptsPoison(callee.getArgAttrsAttr(), index) ||
          !acceptsPoison(call.getArgAttrsAttr(), index))
        continue;
      Value poison =
          LLVM::PoisonOp::create(rewriter, call.getLoc(), parameter.getType());
      rewriter.modifyOpInPlace(call, [&] { operand.set(poison); });
      ++numIgnored;
      changed = true;
    }
    return success(changed);
  }

  const SymbolTable &symbols;
};
} // namespace

void kabi::populateDeadOperandPatterns(RewritePatternSet &patterns,
                                       const SymbolTable &symbols) {
  patterns.add<DropIgnoredOperands>(patterns.getContext(), symbols);
}

static void explainKeptArguments(KernelOp kernel, Abi abi) {
  llvm::BitVector isRead(kernel.getSignature().size());
  for (const Access &access : getAccessesByNeed(kernel))
    if (!access.field)
      isRead.set(access.argument);
  for (unsigned index : isRead.flip().set_bits())
    remarkDeclined(kernel, "remove-dead",
                   describeArgument(kernel, index) + " is never read, but '" +
                       stringifyAbi(abi) + "' keeps its bytes");
}

namespace {
struct RemoveDeadArguments
    : kabi::impl::RemoveDeadArgumentsPassBase<RemoveDeadArguments> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (module.getOps<KernelOp>().empty())
      return;
    SymbolTable symbols(module);
    RewritePatternSet patterns(&getContext());
    populateExpandAccessPatterns(patterns);
    populateDeadOperandPatterns(patterns, symbols);
    FrozenRewritePatternSet frozen(std::move(patterns));

    // A callee comes first, since it may come to ignore more of its parameters.
    const CallGraph calls(module);
    for (auto scc = llvm::scc_begin(&calls); !scc.isAtEnd(); ++scc)
      for (const CallGraphNode *node : *scc) {
        Operation *function = node->isExternal()
                                  ? nullptr
                                  : node->getCallableRegion()->getParentOp();
        if (isa_and_nonnull<LLVM::LLVMFuncOp>(function) &&
            failed(applyPatterns(function, frozen)))
          return signalPassFailure();
      }
    auto rewrite = [&](KernelOp kernel) {
      if (failed(applyPatterns(kernel, frozen)))
        return failure();
      if (wantsRemarks(kernel) && getTarget(module) &&
          kernel.getMode() != Abi::Pack)
        explainKeptArguments(kernel, kernel.getMode());
      return success();
    };
    if (failed(forEachKernel(module, rewrite)))
      signalPassFailure();
  }
};
} // namespace
