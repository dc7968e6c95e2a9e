// Compiles a program, and writes its code object to standard output.

#include "FrontEnd.h"
#include "kabi/Compiler/Compiler.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  kabi::registerDialects(registry);
  mlir::MLIRContext context(registry);
  auto module = emitSum(context, {argv + 1, argv + argc});
  if (!module)
    return 1;

  kabi::CompileOptions options;
  options.target.chip = "gfx942";
  options.target.abi = "pack";
  auto object = kabi::compile(*module, options, kabi::Output::CodeObject);
  if (failed(object))
    return 1;
  llvm::outs() << *object;
  return 0;
}
