//===- OptMain.cpp - kabi-opt with the passes that libkabi.so has ---------===//

#include "CAPI/UpstreamPasses.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Support/Guard.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  kabi::registerDialects(registry);
  kabi::registerPasses();
  kabi::installFatalErrorHandlers();
  kabi::capi::registerUpstreamPasses(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "kabi's optimizer driver\n", registry));
}
