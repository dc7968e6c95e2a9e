//===- DebugFlags.cpp - Looking inside a tool's passes --------------------===//

#include "kabi/Compiler/DebugFlags.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

using namespace llvm;

void kabi::registerDebugFlags(cl::OptionCategory &category) {
  static cl::opt<bool, /*ExternalStorage=*/true> log(
      "log-decisions", cl::desc("Log each rewrite, refusal and layout"),
      cl::location(DebugFlag), cl::cat(category));
  mlir::registerPassManagerCLOptions();
  auto &flags = cl::getRegisteredOptions();
  auto *statistics =
      static_cast<cl::opt<bool> *>(flags["mlir-pass-statistics"]);
  statistics->setCallback([](bool isWanted) {
    if (isWanted)
      EnableStatistics(/*DoPrintOnExit=*/false);
  });
  for (auto [name, flag] : flags)
    if (flag == statistics || name.starts_with("mlir-print-ir"))
      flag->addCategory(category);
}

void kabi::printStatistics() {
  if (AreStatisticsEnabled())
    PrintStatistics(errs());
}
