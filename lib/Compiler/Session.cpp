//===- Session.cpp - What every front end sets up -------------------------===//

#include "kabi/Compiler/Session.h"

#include "kabi/Transforms/Driver.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace kabi;

Context::Context() : MLIRContext(Threading::DISABLED) {
  DialectRegistry registry;
  registerDialects(registry);
  appendDialectRegistry(registry);
  printOpOnDiagnostic(false);
  // A file may carry marks for other targets, such as `spirv.target_env`.
  allowUnregisteredDialects();
}

SmallVector<NamedOption> SessionOptions::getNamed() {
  SmallVector<NamedOption> named = getNamedOptions(target);
  named.append({{"threads", &threads,
                 "Threads to compile with; by default one for each core"},
                {"remarks", &remarks, "Say where a rewrite declines, and why"},
                {"timing", &timing, "Print how long each stage takes"}});
  return named;
}

Session::Session(Context &context, const SessionOptions &given,
                 std::unique_ptr<OutputStrategy> timings)
    : context(context), pool(llvm::hardware_concurrency(given.threads)) {
  options.target = given.target;
  if (pool.getMaxConcurrency() > 1)
    context.setThreadPool(pool);
  if (given.remarks) {
    remark::RemarkCategories categories;
    categories.missed = remarkCategory.str();
    (void)remark::enableOptimizationRemarks(
        context, nullptr, std::make_unique<remark::RemarkEmittingPolicyAll>(),
        categories, /*printAsEmitRemarks=*/true);
  }
  if (given.timing) {
    timer.setEnabled(true);
    if (timings)
      timer.setOutput(std::move(timings));
    timing = timer.getRootScope();
    options.timing = &timing;
  }
}

Session::~Session() {
  context.setRemarkEngine(nullptr);
  context.disableMultithreading();
}
