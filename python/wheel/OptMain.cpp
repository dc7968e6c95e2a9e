//===- OptMain.cpp - kabi-opt with the passes that libkabi.so has ---------===//

#include "CAPI/UpstreamPasses.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Support/Guard.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  kabi::registerDialects(registry);
  kabi::capi::registerLibraryPasses();
  kabi::installFatalErrorHandlers();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "kabi's optimizer driver\n", registry));
}
