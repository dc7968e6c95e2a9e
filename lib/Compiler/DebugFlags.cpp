//===- DebugFlags.cpp - Looking inside a tool's passes --------------------===//

#include "kabi/Compiler/DebugFlags.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

using namespace llvm;

static constexpr StringLiteral statisticsFlag = "mlir-pass-statistics";

void kabi::registerDebugFlags(cl::OptionCategory &category) {
  static cl::opt<bool, /*ExternalStorage=*/true> log(
      "log-decisions", cl::desc("Log each rewrite, refusal and layout"),
      cl::location(DebugFlag), cl::cat(category));
  mlir::registerPassManagerCLOptions();
  for (auto &[name, option] : cl::getRegisteredOptions())
    if (name == statisticsFlag || name.starts_with("mlir-print-ir"))
      option->addCategory(category);
}

void kabi::startStatistics() {
  if (*static_cast<cl::opt<bool> *>(cl::getRegisteredOptions()[statisticsFlag]))
    EnableStatistics(/*DoPrintOnExit=*/false);
}

void kabi::printStatistics() {
  if (AreStatisticsEnabled())
    PrintStatistics(errs());
}
