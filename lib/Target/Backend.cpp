//===- Backend.cpp - Running LLVM for one target --------------------------===//

#include "kabi/Target/Backend.h"

#include "BackendPasses.h"
#include "OptimizerHooks.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/TypeLayout.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

#include <mutex>

using namespace llvm;
using namespace kabi;

namespace {
/// A machine takes as long to learn a chip's registers as to compile a small
/// kernel, so the last few are kept for other units.
struct IdleMachines {
  static constexpr size_t limit = 16;
  static IdleMachines &get() {
    // Other threads may still compile while the process exits.
    static auto *instance = new IdleMachines;
    return *instance;
  }

  IdleMachines() {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
  }

  std::unique_ptr<TargetMachine> take(StringRef processor, StringRef features,
                                      CodeGenOptLevel level) {
    std::lock_guard<std::mutex> lock(mutex);
    auto *found = find_if(machines, [&](auto &machine) {
      return machine->getTargetCPU() == processor &&
             machine->getTargetFeatureString() == features &&
             machine->getOptLevel() == level;
    });
    if (found == machines.end())
      return nullptr;
    std::unique_ptr<TargetMachine> machine = std::move(*found);
    machines.erase(found);
    return machine;
  }

  void put(std::unique_ptr<TargetMachine> machine) {
    std::lock_guard<std::mutex> lock(mutex);
    if (machines.size() == limit)
      machines.erase(machines.begin());
    machines.push_back(std::move(machine));
  }

  std::mutex mutex;
  SmallVector<std::unique_ptr<TargetMachine>> machines;
};
} // namespace

Backend::Backend(TargetAttr target) : optLevel(target.getOptLevel()) {
  // The code generator's level 0 is one whose output kabi's tests cannot check.
  CodeGenOptLevel level = *CodeGenOpt::getLevel(std::max(optLevel, 1U));
  // The machine's features are those of module assembly, and of the kernels
  // that the backend adds to run constructors.
  std::string features = target.getLLVMFeatures();
  Chip chip = target.getChipInfo();
  machine = IdleMachines::get().take(chip.processor, features, level);
  if (!machine) {
    // The kernel that runs constructors finds them only in .init_array.
    TargetOptions options;
    options.UseInitArray = true;
    Triple triple(targetTriple);
    std::string error;
    machine.reset(TargetRegistry::lookupTarget(triple, error)
                      ->createTargetMachine(triple, chip.processor, features,
                                            options, Reloc::PIC_, std::nullopt,
                                            level));
  }
}

Backend::~Backend() { IdleMachines::get().put(std::move(machine)); }

static void
runPipeline(Module &module, TargetMachine &machine, bool hasMovedHiddenFields,
            StringRef mark,
            function_ref<void(PassBuilder &, ModulePassManager &)> build) {
  SaveAndRestore options(machine.Options);
  PassInstrumentationCallbacks callbacks;
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  skipPasses(builder, hasMovedHiddenFields, mark);
  OptNoneInstrumentation skipsOptNone(/*DebugLogging=*/false);
  skipsOptNone.registerCallbacks(callbacks);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  guardStackObjects(builder, functions);

  ModulePassManager passes;
  build(builder, passes);
  // Naming each new value takes time, and changes no code.
  LLVMContext &context = module.getContext();
  bool discardedNames = context.shouldDiscardValueNames();
  context.setDiscardValueNames(true);
  passes.run(module, modules);
  context.setDiscardValueNames(discardedNames);
}

void Backend::runDefaultPipeline(Module &module, bool hasMovedHiddenFields) {
  const OptimizationLevel levels[] = {
      OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
      OptimizationLevel::O3};
  OptimizationLevel level = levels[optLevel];
  runPipeline(module, *machine, hasMovedHiddenFields, {},
              [&](PassBuilder &builder, ModulePassManager &passes) {
                if (!isOpenMP(module) || !optLevel) {
                  passes = builder.buildPerModuleDefaultPipeline(level);
                  return;
                }
                // The runtime's settings fold once nothing can replace them.
                passes.addPass(InternalizePass([](const GlobalValue &value) {
                  return !value.hasHiddenVisibility();
                }));
                passes.addPass(builder.buildLTODefaultPipeline(level, nullptr));
              });
}

void Backend::optimize(Module &module, bool hasMovedHiddenFields) {
  auto isFinished = [](const Function &function) {
    return function.hasFnAttribute(finishedName);
  };
  bool hasFinished = any_of(module, isFinished);
  if (hasFinished)
    runPasses(module, "globaldce");
  if (!hasFinished || any_of(module, [&](const Function &function) {
        return !function.isDeclaration() && !isFinished(function);
      })) {
    for (Function &function : make_filter_range(module, isFinished))
      function.addFnAttr(Attribute::OptimizeNone);
    runDefaultPipeline(module, hasMovedHiddenFields);
  }
  for (Function &function : make_filter_range(module, isFinished)) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(finishedName);
  }
  if (hasFinished)
    runPasses(module, "amdgpu-attributor");
}

void Backend::runPasses(Module &module, StringRef pipeline, StringRef mark) {
  runPipeline(module, *machine, false, mark,
              [&](PassBuilder &builder, ModulePassManager &passes) {
                cantFail(builder.parsePassPipeline(passes, pipeline));
              });
}

static std::string emitFile(Module &module, TargetMachine &machine,
                            CodeGenFileType type) {
  // The backend leaves the last function's attributes in the options.
  SaveAndRestore options(machine.Options);
  machine.Options.MCOptions.AsmVerbose = type == CodeGenFileType::AssemblyFile;
  machine.Options.AllowFPOpFusion = module.getNamedMetadata(fpFusionName)
                                        ? FPOpFusion::Fast
                                        : FPOpFusion::Standard;
  SmallString<0> bytes;
  {
    raw_svector_ostream stream(bytes);
    BackendPasses passes(machine);
    passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
    machine.addPassesToEmitFile(passes, stream, nullptr, type);
    passes.run(module);
  }
  return std::string(bytes);
}

std::string Backend::emitObject(Module &module) {
  return emitFile(module, *machine, CodeGenFileType::ObjectFile);
}

std::string Backend::emitAssembly(Module &module) {
  return emitFile(module, *machine, CodeGenFileType::AssemblyFile);
}
