//===- Module.cpp - Modules, and pipelines that are given as text ---------===//

#include "Contents.h"
#include "Session.h"
#include "UpstreamPasses.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Pass/PassManager.h"

#include <mutex>

using namespace mlir;
using namespace kabi;
using namespace kabi::capi;

struct KabiModule {
  KabiModule() {
    registerLibraryPasses();
    registerUpstreamDialects(context);
  }

  KabiResult *withSession(ArrayRef<KabiOption> options, SessionWork work) {
    std::lock_guard<std::mutex> lock(mutex);
    return runSession(context, options, work);
  }

  std::mutex mutex;
  Context context;
  OwningOpRef<ModuleOp> op;
};

KabiResult *kabiModuleParse(KabiInput input, const KabiOption *options,
                            size_t numOptions, KabiModule **module) {
  auto parsed = std::make_unique<KabiModule>();
  KabiResult *result = parsed->withSession(
      {options, numOptions}, [&](const CompileOptions &settings, KabiResult &) {
        parsed->op = readModule(unwrap(input), parsed->context, settings);
        if (!parsed->op || settings.target.chip.empty())
          return success(bool(parsed->op));
        return runPassesGuarded(*parsed->op, [&](PassManager &passes) {
          passes.addPass(createAttachTargetPass(settings.target));
          return success();
        });
      });
  *module = result->succeeded ? parsed.release() : nullptr;
  return result;
}

void kabiModuleDestroy(KabiModule *module) { delete module; }

static bool isBalanced(StringRef text) {
  int64_t depth = 0;
  for (char c : text)
    if ((depth += (c == '{') - (c == '}')) < 0)
      return false;
  return depth == 0;
}

static LogicalResult addPasses(StringRef pipeline, PassManager &passes,
                               KabiResult &result) {
  auto onError = [&](const Twine &message) {
    // MLIR gives a bad value's message to standard error, and not to us.
    std::string text = StringRef(message.str()).trim().str();
    if (text.empty())
      text = "an option has a bad value in '" + pipeline.str() + "'";
    return result.fail(text, "<pipeline>");
  };
  // MLIR's parser never nests, so a lone pass goes around it.
  pipeline = pipeline.trim();
  auto [name, options] = pipeline.split('{');
  if (const PassInfo *pass = PassInfo::lookup(name))
    if (name == pipeline || (options.consume_back("}") && isBalanced(options)))
      return pass->addToPipeline(passes, options, onError);

  if (pipeline.ends_with(")") && pipeline.consume_front("builtin.module("))
    pipeline = pipeline.drop_back();
  std::string message;
  llvm::raw_string_ostream os(message);
  if (succeeded(parsePassPipeline(pipeline, passes, os)))
    return success();
  return onError(message);
}

KabiResult *kabiModuleRunPasses(KabiModule *module, const char *pipeline,
                                const KabiOption *options, size_t numOptions) {
  auto run = [&](const CompileOptions &settings, KabiResult &result) {
    // A pass that fails may leave IR that does not verify.
    OwningOpRef<ModuleOp> copy = module->op->clone();
    if (failed(runPassesGuarded(*copy, [&](PassManager &passes) {
          if (settings.timing)
            passes.enableTiming(*settings.timing);
          return addPasses(pipeline, passes, result);
        })))
      return failure();
    module->op = std::move(copy);
    return success();
  };
  return module->withSession({options, numOptions}, run);
}

KabiResult *kabiModuleCompile(KabiModule *module, KabiOutput output,
                              const KabiOption *options, size_t numOptions) {
  return module->withSession(
      {options, numOptions},
      [&](const CompileOptions &settings, KabiResult &result) {
        OwningOpRef<ModuleOp> copy = module->op->clone();
        return compileInto(result, *copy, settings, output);
      });
}

static LogicalResult print(ModuleOp module, KabiModuleFormat format,
                           KabiResult &result) {
  llvm::raw_string_ostream os(result.data);
  switch (format) {
  case KabiModuleText:
  case KabiModuleTextWithLocations:
    module.print(os, OpPrintingFlags().assumeVerified().enableDebugInfo(
                         format == KabiModuleTextWithLocations));
    return success();
  case KabiModuleBytecode:
    return writeBytecodeToFile(module, os);
  case KabiModuleContents:
    printContents(module, os);
    return success();
  }
  return result.fail("unknown format " + Twine(int(format)));
}

KabiResult *kabiModulePrint(KabiModule *module, KabiModuleFormat format) {
  return module->withSession({},
                             [&](const CompileOptions &, KabiResult &result) {
                               return print(*module->op, format, result);
                             });
}

KabiResult *kabiModuleGetBinary(KabiModule *module, const char *name) {
  return module->withSession({}, [&](const CompileOptions &,
                                     KabiResult &result) {
    auto binary = module->op->lookupSymbol<gpu::BinaryOp>(name);
    if (!binary)
      return result.fail("the module has no gpu.binary '" + Twine(name) + "'");
    result.data =
        cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject().str();
    return success();
  });
}
