//===- kabi-opt.cpp - mlir-opt with kabi's dialect and passes -------------===//

#include "kabi/Compiler/DebugFlags.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Compiler/Program/Passes.h"
#include "kabi/Support/Guard.h"
#include "kabi/Support/Heap.h"
#include "kabi/Support/Nesting.h"
#include "kabi/Support/Output.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace kabi;

static LogicalResult fail(const Twine &message, StringRef place = "") {
  llvm::WithColor::error(llvm::errs(), place) << message << '\n';
  return failure();
}

/// Unlike mlir-opt, this limits nesting, and keeps an old output on failure.
static LogicalResult run(StringRef inputPath, StringRef outputPath,
                         DialectRegistry &registry,
                         const MlirOptMainConfig &config) {
  std::string text;
  std::unique_ptr<llvm::MemoryBuffer> input = openInputFile(inputPath, &text);
  if (!input)
    return fail(text);
  if (findDeepNesting(input->getBuffer(), InputKind::Mlir))
    return fail(DeepNesting::getMessage(), input->getBufferIdentifier());

  llvm::raw_string_ostream os(text);
  LogicalResult result = MlirOptMain(os, std::move(input), registry, config);
  if (failed(result) && outputPath != "-")
    return failure();
  if (llvm::Error error =
          writeOutput(outputPath, [&](raw_ostream &file) { file << text; }))
    return fail(toString(std::move(error)));
  return result;
}

int main(int argc, char **argv) {
  tuneHeap();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllGPUToLLVMIRTranslations(registry);
  registerAllPasses();
  kabi::registerDialects(registry);
  kabi::registerPasses();
  kabi::registerProgramPasses();
  registerDebugFlags(llvm::cl::getGeneralCategory());
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "kabi's optimizer driver\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM init(argc, argv);
  kabi::installFatalErrorHandlers();
  LogicalResult result = run(input, output, registry, config);
  printStatistics();
  return asMainReturnCode(result);
}
