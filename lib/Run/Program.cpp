//===- Program.cpp - Run and check compiled kernels on the CPU ------------===//

#include "kabi/Run/Program.h"

#include "Reference/Untouched.h"
#include "kabi/Target/Backend.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::run;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

FailureOr<Program> Program::compile(llvm::MemoryBufferRef source,
                                    MLIRContext &context,
                                    const CompileOptions &options) {
  OwningOpRef<ModuleOp> module = readModule(source, context, options);
  if (!module)
    return failure();
  separateKernelNames(*module);
  if (failed(runPipeline(*module, options, Stage::Lowered)))
    return failure();
  return create(source, getTargetModules(*module));
}

FailureOr<Program> Program::create(llvm::MemoryBufferRef source,
                                   Modules lowered) {
  FailureOr<std::string> bitcode = emitLLVMIR(lowered, /*asBitcode=*/true);
  if (failed(bitcode))
    return failure();
  Location loc = lowered.front()->getLoc();
  plan::Result<plan::Handle> handle = plan::open(getLaunchPlan(lowered));
  if (!handle)
    return emitError(loc, "the launch plan is invalid: ")
           << handle.error().message;

  Program program;
  program.plan = std::move(*handle);
  TargetAttr target = getTarget(lowered.front());
  program.waveSize = target.getEffectiveWaveSize();
  llvm::raw_string_ostream(program.target) << target;
  program.source = llvm::MemoryBuffer::getMemBufferCopy(
      source.getBuffer(), source.getBufferIdentifier());
  program.context = std::make_unique<llvm::LLVMContext>();
  program.compiled = readBitcode(*bitcode, *program.context, loc);
  if (!program.compiled)
    return failure();
  for (llvm::Function &function : *program.compiled)
    if (StringRef name = function.getName();
        isKernel(function) && name.consume_back(loweredSuffix))
      function.setName(name.str());
  return program;
}

Expected<const KabiKernel *> Program::findKernel(const Call &call) const {
  if (const KabiKernel *kernel =
          kabiPlanFindKernel(plan.get(), call.kernel.c_str()))
    return kernel;
  return createStringError("there is no kernel '" + call.kernel + "'");
}

Error Program::runSymbol(const llvm::Module &module, StringRef symbol,
                         KernelCache &cache, const exec::Launch &launch,
                         ArrayRef<uint8_t> segment,
                         exec::DeviceMemory &memory) const {
  auto entry = cache.find(symbol);
  if (entry == cache.end()) {
    Expected<exec::Kernel> kernel =
        exec::Kernel::compile(module, symbol, waveSize);
    if (!kernel)
      return kernel.takeError();
    entry = cache.try_emplace(symbol, std::move(*kernel)).first;
  }
  return entry->second.run(launch, segment, memory);
}

Error Program::run(const Call &call, exec::DeviceMemory &memory) {
  Expected<const KabiKernel *> kernel = findKernel(call);
  if (!kernel)
    return kernel.takeError();
  Expected<std::vector<uint8_t>> segment = packSegment(*kernel, call);
  return segment ? run(call, *segment, memory) : segment.takeError();
}

Error Program::run(const Call &call, ArrayRef<uint8_t> segment,
                   exec::DeviceMemory &memory) {
  Expected<const KabiKernel *> kernel = findKernel(call);
  if (!kernel)
    return kernel.takeError();
  return runSymbol(*compiled, kabiKernelGetSymbol(*kernel), compiledKernels,
                   call.launch, segment, memory);
}

Expected<ArrayRef<std::unique_ptr<llvm::Module>>> Program::getSourceModules() {
  if (untouched.empty())
    if (Error error =
            readUntouched(*source, target, *context).moveInto(untouched))
      return error;
  return untouched;
}

Error Program::runSource(const Call &call, exec::DeviceMemory &memory) {
  auto modules = getSourceModules();
  if (!modules)
    return modules.takeError();
  for (const std::unique_ptr<llvm::Module> &module : *modules) {
    const llvm::GlobalValue *named = module->getNamedValue(call.kernel);
    const auto *function = dyn_cast_or_null<llvm::Function>(
        named ? named->getAliaseeObject() : nullptr);
    if (!function || !isKernel(*function))
      continue;
    Expected<std::vector<uint8_t>> segment = exec::buildStockKernarg(
        *module, function->getName(), call.arguments, call.launch, call.fields);
    if (!segment)
      return segment.takeError();
    return runSymbol(*module, function->getName(), untouchedKernels,
                     call.launch, *segment, memory);
  }
  return createStringError("the source has no kernel '" + call.kernel + "'");
}

Error Program::check(const Call &call, exec::DeviceMemory &memory) {
  exec::DeviceMemory expected = memory;
  if (Error error = runSource(call, expected))
    return createStringError("the source kernel does not run: " +
                             toString(std::move(error)));
  return check(call, memory, expected);
}

Error Program::check(const Call &call, exec::DeviceMemory &memory,
                     const exec::DeviceMemory &expected) {
  if (Error error = run(call, memory))
    return createStringError(
        "the source kernel runs, but the compiled one does not: " +
        toString(std::move(error)));
  std::vector<exec::Mismatch> mismatches = compare(expected, memory);
  if (mismatches.empty())
    return Error::success();
  return createStringError(
      "kernel '" + call.kernel + "' differs from its source: " +
      llvm::join(llvm::map_range(mismatches,
                                 [](const exec::Mismatch &mismatch) {
                                   return mismatch.str();
                                 }),
                 "; "));
}
