//===- Compile.cpp - Compiling in one call --------------------------------===//

#include "Session.h"

#include "llvm/Support/MemoryBuffer.h"

#include <atomic>

using namespace mlir;
using namespace kabi;
using namespace kabi::capi;

static LogicalResult store(KabiResult &result, FailureOr<std::string> bytes) {
  if (succeeded(bytes))
    result.data = std::move(*bytes);
  return bytes;
}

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
  return store(result, compile(module, options, outputs[output]));
}

KabiResult *kabiCompile(KabiInput input, KabiOutput output,
                        const KabiOption *options, size_t numOptions) {
  Context context;
  registerUpstreamDialects(context);
  return runSession(context, {options, numOptions},
                    [&](const CompileOptions &settings, KabiResult &result) {
                      OwningOpRef<ModuleOp> module =
                          readModule(unwrap(input), context, settings);
                      return module ? compileInto(result, *module, settings,
                                                  output)
                                    : failure();
                    });
}

KabiResult *kabiRewriteBoundary(KabiInput input, const KabiOption *options,
                                size_t numOptions) {
  // Loading the dialects would take half of each call, and a just-in-time
  // compiler makes many. So a context serves again until it has grown.
  struct Spare {
    Context context;
    size_t bytesRead = 0;
  };
  constexpr size_t maxBytesRead = 4 << 20;
  static std::atomic<Spare *> shelf;
  std::unique_ptr<Spare> spare(shelf.exchange(nullptr));
  if (!spare)
    spare = std::make_unique<Spare>();
  KabiResult *result = runSession(
      spare->context, {options, numOptions},
      [&](const CompileOptions &settings, KabiResult &result) {
        return store(result,
                     rewriteBoundary(unwrap(input), spare->context, settings));
      });
  spare->bytesRead += input.size + result->data.size();
  if (result->succeeded && spare->bytesRead < maxBytesRead)
    spare.reset(shelf.exchange(spare.release()));
  return result;
}

KabiResult *kabiFinishObject(KabiInput object) {
  Context context;
  return runSession(
      context, {}, [&](const CompileOptions &, KabiResult &result) {
        // ELF is read in place, so it must be aligned.
        llvm::MemoryBufferRef given = unwrap(object);
        return store(result, finishObject(*llvm::MemoryBuffer::getMemBufferCopy(
                                              given.getBuffer(),
                                              given.getBufferIdentifier()),
                                          context));
      });
}
