//===- Link.cpp - From clang's bitcode to a code object -------------------===//

#include "Steps.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Target/Emit.h"
#include "kabi/Target/Import.h"
#include "kabi/Target/Lld.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::hip;

static TargetAttr getLinkTarget(const LinkCommand &command,
                                TargetOptions options, Location loc) {
  MLIRContext *context = loc.getContext();
  context->loadDialect<ROCDL::ROCDLDialect>();
  // HIP sizes the stack of a recursive kernel.
  options.allowRecursion = options.allowRecursion.getValueOr(true);
  if (!command.mayPreload)
    options.maxPreload = 0;
  options.optLevel = int(command.optLevel);
  return makeTarget(options,
                    ROCDL::ROCDLTargetAttr::get(context, /*optLevel=*/3,
                                                targetTriple, command.chip,
                                                command.features),
                    loc);
}

namespace {
class DeviceLink {
public:
  DeviceLink(const LinkCommand &command, const CompileOptions &options,
             MLIRContext &context)
      : command(command), options(options),
        loc(getFileLoc(command.output, context)) {}

  FailureOr<std::string> run();

private:
  bool hasTwins() const {
    return !getSymbolSuffix(plan::Abi(target.getAbi())).empty();
  }
  LogicalResult prepare(llvm::LLVMContext &context);
  FailureOr<std::string> compileKernels();
  llvm::Expected<std::string> linkMachineCode(ArrayRef<std::string> objects) {
    return linkObjectsWith(objects, command.linkerFlags);
  }

  const LinkCommand &command;
  const CompileOptions &options;
  FileLineColLoc loc;
  TargetAttr target;
  /// What `prepare` leaves: bitcode if there are kernels, or else machine code.
  std::string bitcode, machineCode;
};
} // namespace

LogicalResult DeviceLink::prepare(llvm::LLVMContext &context) {
  TimingScope timing =
      options.timing ? options.timing->nest("Linking bitcode") : TimingScope();
  std::unique_ptr<llvm::Module> module =
      readInputs(command.inputs, context, loc);
  if (!module)
    return failure();
  // The output is a temporary file of clang's, which tells the user nothing.
  if (command.inputs.size() == 1)
    loc = getFileLoc(module->getSourceFileName(), *loc.getContext());
  Backend backend(target);
  finishOptimizing(*module, backend);
  if (llvm::none_of(*module, isKernel)) {
    machineCode = backend.emitObject(*module);
    return success();
  }
  if (hasTwins() && failed(addTwins(*module, loc)))
    return failure();
  bitcode = writeBitcode(*module);
  return success();
}

FailureOr<std::string> DeviceLink::compileKernels() {
  OwningOpRef<gpu::GPUModuleOp> imported = importLLVMIR(
      {bitcode, loc.getFilename()},
      {target, /*keepCodeObjectVersion=*/true, options.target.keepFlat});
  if (!imported)
    return failure();
  gpu::GPUModuleOp kernels = imported.release();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  module->push_back(kernels);
  if (failed(runPipeline(*module, options, Stage::LaidOut)))
    return failure();
  if (hasTwins())
    dropIdleTwins(kernels);
  if (failed(runPassesGuarded(*module, [](PassManager &passes) {
        passes.enableVerifier(false);
        passes.addPass(createLowerLaunchesPass());
        return success();
      })))
    return failure();

  TimingScope timing =
      options.timing ? options.timing->nest("Emitting") : TimingScope();
  plan::Plan plan = hasTwins() ? exportTwins(kernels) : getLaunchPlan(kernels);
  return emitCodeObject(kernels, plan, [&](ArrayRef<std::string> objects) {
    return linkMachineCode(objects);
  });
}

FailureOr<std::string> DeviceLink::run() {
  target = getLinkTarget(command, options.target, loc);
  if (!target || failed(withLLVMContext(loc, [&](llvm::LLVMContext &context) {
        return prepare(context);
      })))
    return failure();
  if (!bitcode.empty())
    return compileKernels();
  llvm::Expected<std::string> linked = linkMachineCode(machineCode);
  if (!linked)
    return emitError(loc, toString(linked.takeError()));
  return std::move(*linked);
}

FailureOr<std::string> hip::link(const LinkCommand &command,
                                 const CompileOptions &options,
                                 MLIRContext &context) {
  return DeviceLink(command, options, context).run();
}
