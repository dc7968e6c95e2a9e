//===- Driver.cpp - Running rewrites over kernels -------------------------===//

#include "kabi/Transforms/Driver.h"

#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/Threading.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/Debug.h"

#include <mutex>

using namespace mlir;
using namespace kabi;

LogicalResult
kabi::forEachKernel(gpu::GPUModuleOp module,
                    function_ref<LogicalResult(KernelOp)> action) {
  auto kernels = llvm::to_vector(module.getOps<KernelOp>());
  // Remarks are streamed as they come, so threads would shuffle them.
  if (wantsRemarks(module))
    return success(llvm::all_of(
        kernels, [&](KernelOp kernel) { return succeeded(action(kernel)); }));
  return failableParallelForEach(module.getContext(), kernels, action);
}

void kabi::logDecision(Operation *op, function_ref<void(raw_ostream &)> print) {
  if (!llvm::DebugFlag)
    return;
  // One write keeps the lines of threads apart.
  std::string line;
  llvm::raw_string_ostream os(line);
  os << "[kabi] @" << SymbolTable::getSymbolName(op).getValue() << ": ";
  print(os);
  llvm::errs() << line + '\n';
}

namespace {
struct DecisionLogger : RewriterBase::Listener {
  explicit DecisionLogger(Operation *function) : function(function) {}

  void notifyOperationReplaced(Operation *op, ValueRange) override {
    logDecision(function, [&](raw_ostream &os) {
      os << "replaced " << op->getName() << " at " << op->getLoc();
    });
  }

  void notifyMatchFailure(Location loc,
                          function_ref<void(Diagnostic &)> explain) override {
    Diagnostic why(loc, DiagnosticSeverity::Remark);
    explain(why);
    logDecision(function, [&](raw_ostream &os) {
      os << "declined at " << loc << ": " << why;
    });
  }

  Operation *function;
};
} // namespace

LogicalResult kabi::applyPatterns(Operation *function,
                                  const FrozenRewritePatternSet &patterns) {
  GreedyRewriteConfig config;
  // Merging blocks would make block arguments of reads that differ. Without
  // branches, the driver itself finds all that is dead.
  WalkResult branches = function->walk([](Block *block) {
    return block->isEntryBlock() ? WalkResult::advance()
                                 : WalkResult::interrupt();
  });
  config.setUseTopDownTraversal()
      .setRegionSimplificationLevel(branches.wasInterrupted()
                                        ? GreedySimplifyRegionLevel::Normal
                                        : GreedySimplifyRegionLevel::Disabled)
      .setMaxIterations(GreedyRewriteConfig::kNoLimit);
  DecisionLogger logger(function);
  if (llvm::DebugFlag)
    config.setListener(&logger);
  return applyPatternsGreedily(function, patterns, config);
}

LogicalResult kabi::applyToFunctions(gpu::GPUModuleOp module,
                                     const FrozenRewritePatternSet &patterns) {
  return failableParallelForEach(
      module.getContext(),
      llvm::to_vector(module.getOps<FunctionOpInterface>()),
      [&](FunctionOpInterface function) {
        // A lowered kernel reads its layout, and no longer the stock one.
        if (function->hasAttr(KABIDialect::AbiAttrHelper::getNameStr()))
          return success();
        return applyPatterns(function, patterns);
      });
}

LogicalResult kabi::rewriteKernels(gpu::GPUModuleOp module,
                                   RewritePatternSet patterns,
                                   function_ref<void(KernelOp)> explain) {
  populateExpandAccessPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  return forEachKernel(module, [&](KernelOp kernel) {
    LogicalResult result = applyPatterns(kernel, frozen);
    if (succeeded(result) && explain && wantsRemarks(kernel))
      explain(kernel);
    return result;
  });
}

bool kabi::wantsRemarks(Operation *op) {
  if (!op->getContext()->getRemarkEngine())
    return false;
  for (; op; op = op->getParentOp())
    if (op->hasAttr(KABIDialect::QuietAttrHelper::getNameStr()))
      return false;
  return true;
}

void kabi::remarkDeclined(Operation *op, StringRef rewrite, const Twine &why) {
  if (!wantsRemarks(op))
    return;
  // The remark engine has no lock, and modules are rewritten in parallel.
  static std::mutex mutex;
  std::lock_guard<std::mutex> lock(mutex);
  auto kernel =
      isa<KernelOp>(op) ? cast<KernelOp>(op) : op->getParentOfType<KernelOp>();
  std::string reason = why.str();
  remark::missed(op->getLoc(), remark::RemarkOpts::name(rewrite)
                                   .category(remarkCategory)
                                   .function(kernel.getSymName()))
      << remark::reason("{0}", reason);
}

std::string kabi::describeArgument(KernelOp kernel, unsigned index) {
  std::string text = "argument " + std::to_string(index);
  if (StringAttr name = kernel.getSourceArgument(index).getName())
    text += " ('" + name.str() + "')";
  return text;
}
