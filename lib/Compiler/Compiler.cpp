//===- Compiler.cpp - From a module to its output -------------------------===//

#include "kabi/Compiler/Compiler.h"

#include "Targets.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Object/PlanHeader.h"
#include "kabi/Object/PlanJSON.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Support/Guard.h"
#include "kabi/Target/Emit.h"
#include "kabi/Target/Lld.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace kabi;

SmallVector<gpu::GPUModuleOp> kabi::getTargetModules(ModuleOp module) {
  return llvm::filter_to_vector(
      module.getOps<gpu::GPUModuleOp>(),
      [](gpu::GPUModuleOp op) { return bool(getTarget(op)); });
}

static bool hasKernel(gpu::GPUModuleOp module) {
  return llvm::any_of(module.getOps(), [](Operation &op) {
    return isa<KernelOp>(op) ||
           op.hasAttr(KABIDialect::AbiAttrHelper::getNameStr());
  });
}

SmallVector<std::string> kabi::getChipsToChooseFrom(ModuleOp module) {
  SmallVector<std::string> chips;
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    if (SmallVector<Attribute> targets = getAMDTargets(kernels);
        targets.size() > 1)
      for (const std::string &chip : llvm::map_range(targets, getTargetId))
        if (!llvm::is_contained(chips, chip))
          chips.push_back(chip);
  if (chips.size() == 1)
    chips.clear();
  return chips;
}

/// Only a `gpu.binary` holds objects for several targets.
static LogicalResult keepOneTarget(ModuleOp module, StringRef chip) {
  if (SmallVector<std::string> chips = getChipsToChooseFrom(module);
      chip.empty() && !chips.empty())
    return emitError(module.getLoc())
           << "the input has targets for " << llvm::join(chips, ", ")
           << "; choose a chip";
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    if (SmallVector<Attribute> targets = getAMDTargets(kernels);
        !targets.empty())
      kernels.setTargetsAttr(
          ArrayAttr::get(module.getContext(), chooseTarget(targets, chip)));
  return success();
}

LogicalResult kabi::runPipeline(ModuleOp module, const CompileOptions &options,
                                Stage last) {
  if (last != Stage::Serialized &&
      failed(keepOneTarget(module, options.target.chip)))
    return failure();
  if (failed(runPassesGuarded(module, [&](PassManager &passes) {
        // The input was verified when it was read, `kabi-assign-layout`
        // verifies the rewrites, and LLVM the result.
        passes.enableVerifier(options.verifyEachPass);
        if (options.timing)
          passes.enableTiming(*options.timing);
        buildPipeline(passes, options.target, last, options.progress);
        return options.usePassManagerFlags ? applyPassManagerCLOptions(passes)
                                           : success();
      })))
    return failure();
  if (last == Stage::Serialized
          ? !module.getOps<gpu::BinaryOp>().empty()
          : llvm::any_of(getTargetModules(module), hasKernel))
    return success();
  InFlightDiagnostic error =
      emitError(module.getLoc(), "the input has no kernel for an AMD GPU");
  module.walk([&](Operation *op) {
    if (op->getName().getDialectNamespace() != "linalg")
      return WalkResult::advance();
    error.attachNote(op->getLoc())
        << "kabi-opt's kabi-lower-program makes kernels of linalg operations";
    return WalkResult::interrupt();
  });
  return error;
}

static FailureOr<std::string>
emit(ArrayRef<ModuleOp> inputs, const CompileOptions &options, Output output) {
  TimingScope timing =
      options.timing ? options.timing->nest("Emitting") : TimingScope();
  ModuleOp module = inputs.front();
  SmallVector<gpu::GPUModuleOp> modules;
  for (ModuleOp input : inputs)
    modules.append(getTargetModules(input));
  std::string text;
  llvm::raw_string_ostream os(text);
  switch (output) {
  case Output::CodeObject:
    return emitCodeObject(modules, options.progress);
  case Output::Assembly:
    return emitAssembly(modules);
  case Output::LLVMIR:
    return emitLLVMIR(modules);
  case Output::LoweredMlir:
  case Output::LaidOutMlir:
  case Output::RaisedMlir:
    if (inputs.size() > 1)
      return emitError(inputs[1]->getLoc(),
                       "MLIR is emitted for one input at a time");
    os << module << '\n';
    break;
  case Output::Plan:
  case Output::Header:
    plan::Plan launchPlan = getLaunchPlan(modules);
    if (std::optional<plan::Error> error = plan::verify(launchPlan))
      return emitError(module.getLoc(), error->message);
    if (output == Output::Header)
      emitHeader(launchPlan, os);
    else
      os << llvm::formatv("{0:2}\n", toJSON(launchPlan));
    break;
  }
  return text;
}

FailureOr<std::string> kabi::compile(ArrayRef<ModuleOp> modules,
                                     const CompileOptions &options,
                                     Output output) {
  Stage last = output == Output::RaisedMlir    ? Stage::Raised
               : output == Output::LaidOutMlir ? Stage::LaidOut
                                               : Stage::Lowered;
  for (ModuleOp module : modules) {
    separateKernelNames(module);
    if (failed(runPipeline(module, options, last)))
      return failure();
  }
  FailureOr<std::string> bytes;
  if (failed(runGuarded(modules.front()->getLoc(), "the emitter", [&] {
        bytes = emit(modules, options, output);
        return LogicalResult(bytes);
      })))
    return failure();
  return bytes;
}

FailureOr<std::string> kabi::finishObject(llvm::MemoryBufferRef object,
                                          MLIRContext &context) {
  Location loc = getFileLoc(object.getBufferIdentifier(), context);
  std::string bytes;
  if (failed(runGuarded(loc, "finishing", [&]() -> LogicalResult {
        if (llvm::Error error =
                object::finish(object.getBuffer(), linkObjects).moveInto(bytes))
          return emitError(loc, toString(std::move(error)));
        return success();
      })))
    return failure();
  return bytes;
}
