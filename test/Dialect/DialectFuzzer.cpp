//===- DialectFuzzer.cpp - Fuzz the dialect's syntax and verifiers --------===//

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Support/Nesting.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace kabi;

static std::string print(ModuleOp module, bool generic) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().printGenericOpForm(generic));
  return text;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::string input(data, size);
  findDeepNesting(input, InputKind::LLVM);
  if (findDeepNesting(input, InputKind::Mlir))
    return 0;

  // A context is slow to make, but keeps each attribute that it has seen.
  static std::optional<MLIRContext> context;
  static unsigned runs = 0;
  if (runs++ % 1024 == 0) {
    context.emplace(MLIRContext::Threading::DISABLED);
    context
        ->loadDialect<KABIDialect, cf::ControlFlowDialect, func::FuncDialect>();
  }
  std::string message;
  ScopedDiagnosticHandler handler(
      &*context, [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
  auto module = parseSourceString<ModuleOp>(input, &*context);
  if (!module)
    return 0;

  std::string generic = print(*module, /*generic=*/true), bytecode;
  llvm::raw_string_ostream os(bytecode);
  (void)writeBytecodeToFile(*module, os);
  for (const std::string &form :
       {generic, print(*module, /*generic=*/false), bytecode}) {
    auto copy = parseSourceString<ModuleOp>(form, &*context);
    if (!copy || print(*copy, /*generic=*/true) != generic)
      llvm::report_fatal_error(Twine("no round trip: ") + message + "\n" +
                               form);
  }
  return 0;
}
