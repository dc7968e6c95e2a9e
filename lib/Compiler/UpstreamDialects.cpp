//===- UpstreamDialects.cpp - All that a file may hold beside kernels -----===//
//
// This is a file of its own, so that a program which reads no MLIR does not
// link these dialects.
//
//===----------------------------------------------------------------------===//

#include "kabi/Compiler/Session.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"

using namespace mlir;

void kabi::registerUpstreamDialects(MLIRContext &context) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  context.appendDialectRegistry(registry);
}
