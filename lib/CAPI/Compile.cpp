//===- Compile.cpp - Compiling in one call --------------------------------===//

#include "Session.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::capi;

LogicalResult capi::compileInto(KabiResult &result, ModuleOp module,
                                const CompileOptions &options,
                                KabiOutput output) {
  // Indexed by KabiOutput.
  static constexpr Output outputs[] = {Output::CodeObject,  Output::Assembly,
                                       Output::LLVMIR,      Output::LoweredMlir,
                                       Output::LaidOutMlir, Output::RaisedMlir,
                                       Output::Plan,        Output::Header};
  if (size_t(output) >= std::size(outputs))
    return result.fail("unknown output " + Twine(int(output)));
  FailureOr<std::string> bytes = compile(module, options, outputs[output]);
  if (succeeded(bytes))
    result.data = std::move(*bytes);
  return bytes;
}

KabiResult *kabiCompile(KabiInput input, KabiOutput output,
                        const KabiOption *options, size_t numOptions) {
  Context context;
  return runSession(context, {options, numOptions},
                    [&](const CompileOptions &settings, KabiResult &result) {
                      OwningOpRef<ModuleOp> module =
                          readModule(unwrap(input), context, settings);
                      return module ? compileInto(result, *module, settings,
                                                  output)
                                    : failure();
                    });
}
