//===- Plugin.cpp - kabi's dialect and passes for stock mlir-opt ----------===//

#include "kabi/Compiler/Pipeline.h"
#include "kabi/Compiler/Program/Passes.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

static void registerAllKABIPasses() {
  kabi::registerPasses();
  kabi::registerProgramPasses();
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "kabi", KABI_VERSION,
          [](mlir::DialectRegistry *registry) {
            kabi::registerDialects(*registry);
            registerAllKABIPasses();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "kabi", KABI_VERSION, registerAllKABIPasses};
}
