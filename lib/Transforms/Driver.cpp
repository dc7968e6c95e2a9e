//===- Driver.cpp - Running rewrites over kernels -------------------------===//

#include "kabi/Transforms/Driver.h"

#include "mlir/IR/Remarks.h"
#include "mlir/IR/Threading.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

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

LogicalResult kabi::applyPatterns(Operation *function,
                                  const FrozenRewritePatternSet &patterns) {
  GreedyRewriteConfig config;
  // Merging blocks would make block arguments of reads that differ.
  config.setUseTopDownTraversal()
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal)
      .setMaxIterations(GreedyRewriteConfig::kNoLimit);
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

bool kabi::wantsRemarks(Operation *op) {
  return op->getContext()->getRemarkEngine();
}

void kabi::remarkDeclined(Operation *op, StringRef rewrite, const Twine &why) {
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
