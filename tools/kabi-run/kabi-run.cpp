//===- kabi-run.cpp - Runs and checks kernels on the CPU ------------------===//

#include "CompilerFlags.h"
#include "Inputs.h"
#include "kabi/Run/Program.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

using namespace kabi;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

namespace {
struct RunFlags : CompilerFlags {
  cl::list<std::string> values{cl::Positional, cl::desc("<[name=]value>..."),
                               cl::cat(category)};
  cl::opt<std::string> kernel{
      "kernel", cl::desc("Kernel to run, if the input has several"),
      cl::cat(category)};
  cl::list<unsigned> grid{"grid", cl::CommaSeparated, cl::value_desc("x,y,z"),
                          cl::desc("Number of blocks"), cl::cat(category)};
  cl::list<unsigned> workItems{
      "work-items", cl::CommaSeparated, cl::value_desc("x,y,z"),
      cl::desc("The grid in threads instead; its last blocks may be partial"),
      cl::cat(category)};
  cl::list<unsigned> block{"block", cl::CommaSeparated, cl::value_desc("x,y,z"),
                           cl::desc("Threads in a block"), cl::cat(category)};
  cl::opt<unsigned> dynamicLds{"dynamic-lds", cl::desc("Bytes of dynamic LDS"),
                               cl::cat(category)};
  cl::opt<bool> check{
      "check", cl::desc("Also run the untouched source, and compare memory"),
      cl::cat(category)};
  cl::opt<uint64_t> seed{"seed", cl::desc("Seed of made-up arguments"),
                         cl::cat(category)};
  cl::opt<uint64_t> maxSteps{
      "max-steps", cl::init(exec::Launch().stepLimit),
      cl::desc("Most work-items, calls and loop iterations in a run"),
      cl::cat(category)};
  cl::opt<uint64_t> maxPrinted{"max-printed", cl::init(64),
                               cl::desc("Most elements to print of a buffer"),
                               cl::cat(category)};
};

struct SourceKernel {
  std::string name;
  mlir::ArrayAttr signature;
};
} // namespace

static Expected<exec::Launch> getLaunch(const RunFlags &flags) {
  if (!flags.grid.empty() && !flags.workItems.empty())
    return createStringError("give --grid or --work-items, not both");
  exec::Launch launch;
  size_t dimensions = std::max({flags.grid.size(), flags.workItems.size(),
                                flags.block.size(), size_t(1)});
  if (dimensions > 3)
    return createStringError("a launch has at most 3 dimensions");
  launch.dimensions = dimensions;
  llvm::copy(flags.block, launch.groupSize.begin());
  if (!launch.hasValidGroupSize())
    return createStringError("a block must have 1 to 1024 threads");
  for (unsigned d = 0; d < 3; ++d) {
    uint64_t blocks = d < flags.grid.size() ? flags.grid[d] : 1;
    uint64_t size = d < flags.workItems.size() ? flags.workItems[d]
                                               : blocks * launch.groupSize[d];
    if (size == 0 || size > UINT32_MAX)
      return createStringError(
          "a grid must have 1 to 2^32 - 1 threads in each dimension");
    launch.gridSize[d] = size;
  }
  launch.dynamicLdsSize = flags.dynamicLds;
  launch.stepLimit = flags.maxSteps;
  return launch;
}

static std::vector<SourceKernel> getKernels(Modules modules) {
  std::vector<SourceKernel> kernels;
  for (mlir::gpu::GPUModuleOp module : modules)
    for (mlir::Operation &op : module.getOps())
      if (auto abi = op.getAttrOfType<KernelAbiAttr>(
              KABIDialect::AbiAttrHelper::getNameStr()))
        kernels.push_back({abi.getName().str(), abi.getArguments()});
  return kernels;
}

static uint64_t countChangedBytes(const exec::DeviceMemory &before,
                                  const exec::DeviceMemory &after) {
  uint64_t count = 0;
  for (const exec::Mismatch &change : compare(before, after))
    count += change.differingBytes;
  return count;
}

static Error runGiven(run::Program &program, const SourceKernel &kernel,
                      const exec::Launch &launch, const RunFlags &flags) {
  Inputs inputs{{kernel.name, {}, launch}};
  if (Error error = parseArguments(kernel.signature, flags.values, inputs))
    return error;
  if (Error error = flags.check ? program.check(inputs.call, inputs.memory)
                                : program.run(inputs.call, inputs.memory))
    return error;
  printBuffers(inputs, flags.maxPrinted, llvm::outs());
  if (flags.check)
    llvm::outs() << kernel.name << ": matches its source\n";
  return Error::success();
}

/// A trial counts only if the source kernel runs on it without a fault.
static Error checkSeeded(run::Program &program, const SourceKernel &kernel,
                         const exec::Launch &launch, uint64_t seed) {
  unsigned passed = 0;
  uint64_t changed = 0;
  std::string firstFault;
  for (unsigned trial = 0; trial < numTrials; ++trial) {
    Inputs inputs{{kernel.name, {}, launch}};
    if (Error error = makeArguments(kernel.signature, seed, trial, inputs))
      return error;
    exec::DeviceMemory expected = inputs.memory;
    if (Error error = program.runSource(inputs.call, expected)) {
      std::string fault = toString(std::move(error));
      firstFault = firstFault.empty() ? fault : firstFault;
      continue;
    }
    changed += countChangedBytes(inputs.memory, expected);
    if (Error error = program.check(inputs.call, inputs.memory, expected))
      return error;
    ++passed;
  }
  if (!changed)
    return createStringError(
        "kernel '" + kernel.name + "' is not checked: on made-up arguments " +
        (passed ? "it changes no memory"
                : "its source does not run: " + firstFault));
  llvm::outs() << formatv("{0}: matches its source on {1} made-up inputs, in "
                          "which it changes {2} bytes\n",
                          kernel.name, passed, changed);
  return Error::success();
}

static int runKernels(run::Program &program, std::vector<SourceKernel> kernels,
                      exec::Launch launch, const RunFlags &flags) {
  std::string names = llvm::join(
      llvm::map_range(kernels, [](SourceKernel &each) { return each.name; }),
      ", ");
  if (!flags.kernel.empty())
    llvm::erase_if(
        kernels, [&](SourceKernel &each) { return each.name != flags.kernel; });
  if (kernels.empty())
    return reportError("there is no kernel '" + flags.kernel +
                       "'; the input has " + names);
  bool isSeeded = flags.check && flags.values.empty();
  if (kernels.size() > 1 && !isSeeded)
    return reportError("choose a kernel with --kernel: " + names);

  int status = 0;
  for (const SourceKernel &kernel : kernels) {
    Error error = isSeeded ? checkSeeded(program, kernel, launch, flags.seed)
                           : runGiven(program, kernel, launch, flags);
    llvm::outs().flush();
    if (error)
      status = reportError(toString(std::move(error)));
  }
  return status;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  RunFlags flags;
  flags.parse(argc, argv, R"(Compiles a kernel, and runs it on the CPU

  Each argument is VALUE or NAME=VALUE, where a value is:
    -3  0xff  2.5  true       a number
    {1, 2}  {0, 10, ...}  _   a struct, array or vector; _ is all zeros
    f32[4]  i32[]{1, 2}       a pointer to a new buffer, or else null
    ptr[]{i32[1], null}       a pointer to a table of pointers
    [2x3]  [2x3]{1, 2, ...}   a memref
)");
  Expected<exec::Launch> launch = getLaunch(flags);
  if (!launch)
    return reportError(toString(launch.takeError()));

  CompilerSession session(flags);
  registerUpstreamDialects(session.context);
  llvm::SmallVector<llvm::MemoryBufferRef> inputs = session.getInputs();
  if (inputs.empty())
    return 1;
  mlir::OwningOpRef<mlir::ModuleOp> module =
      readModule(inputs.front(), session.context, session.options);
  if (!module)
    return 1;
  separateKernelNames(*module);
  if (failed(runPipeline(*module, session.options, Stage::Lowered)))
    return 1;
  llvm::SmallVector<mlir::gpu::GPUModuleOp> modules = getTargetModules(*module);
  mlir::FailureOr<run::Program> program =
      run::Program::create(inputs.front(), modules);
  session.clearProgress();
  if (failed(program))
    return 1;
  session.exit(runKernels(*program, getKernels(modules), *launch, flags));
}
