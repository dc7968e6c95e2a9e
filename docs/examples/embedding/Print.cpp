// Prints a program as kabi operations. This needs the dialect alone.

#include "FrontEnd.h"

int main(int argc, char **argv) {
  mlir::MLIRContext context;
  auto module = emitSum(context, {argv + 1, argv + argc});
  if (!module)
    return 1;
  module->print(llvm::outs());
  return 0;
}
