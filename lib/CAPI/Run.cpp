//===- Run.cpp - Running kernels on the CPU -------------------------------===//

#include "Session.h"
#include "kabi/Run/Program.h"

#include <mutex>

using namespace mlir;
using namespace kabi;
using namespace kabi::capi;

struct KabiProgram {
  run::Program program;
  std::mutex mutex = {};
};

struct KabiMemory : exec::DeviceMemory {};

KabiResult *kabiProgramCreate(KabiInput input, const KabiOption *options,
                              size_t numOptions, KabiProgram **program) {
  *program = nullptr;
  Context context;
  registerUpstreamDialects(context);
  auto create = [&](const CompileOptions &settings, KabiResult &result) {
    FailureOr<run::Program> compiled =
        run::Program::compile(unwrap(input), context, settings);
    if (failed(compiled))
      return failure();
    result.data = plan::encode(plan::unwrap(compiled->getPlan()));
    *program = new KabiProgram{std::move(*compiled)};
    return success();
  };
  return runSession(context, {options, numOptions}, create);
}

void kabiProgramDestroy(KabiProgram *program) { delete program; }

static LogicalResult copyArguments(const KabiPlan *plan,
                                   ArrayRef<const void *> arguments,
                                   run::Call &call, KabiResult &result) {
  const KabiKernel *kernel = kabiPlanFindKernel(plan, call.kernel.c_str());
  if (!kernel)
    return result.fail("the program has no kernel '" + call.kernel + "'");
  if (arguments.size() != kabiKernelGetNumArguments(kernel))
    return result.fail(kabiStatusGetMessage(KabiErrorArgumentCount));
  for (auto [index, pointer] : llvm::enumerate(arguments)) {
    size_t size =
        llvm::divideCeil(kabiKernelGetArgument(kernel, index)->bits, 8);
    const auto *bytes = static_cast<const uint8_t *>(pointer);
    // The packer lets the pointer to a dead argument be null.
    if (bytes)
      call.arguments.emplace_back(bytes, bytes + size);
    else
      call.arguments.emplace_back(size);
  }
  return success();
}

KabiResult *kabiProgramRun(KabiProgram *program, const char *name,
                           const void *const *arguments, size_t numArguments,
                           const KabiDispatch *dispatch, KabiMemory *memory,
                           const KabiOption *options, size_t numOptions) {
  run::Call call{name};
  llvm::copy(dispatch->gridSize, call.launch.gridSize.begin());
  llvm::copy(dispatch->groupSize, call.launch.groupSize.begin());
  llvm::copy(dispatch->globalOffset, call.launch.globalOffset.begin());
  call.launch.dimensions = dispatch->dimensions;
  call.launch.dynamicLdsSize = dispatch->dynamicLdsSize;

  std::lock_guard<std::mutex> lock(program->mutex);
  return makeResult([&](KabiResult &result) {
    bool check = false;
    if (failed(readOptions(
            {options, numOptions},
            {{"check", &check}, {"max-steps", &call.launch.stepLimit}},
            result)) ||
        failed(copyArguments(program->program.getPlan(),
                             {arguments, numArguments}, call, result)))
      return failure();
    return result.check(check ? program->program.check(call, *memory)
                              : program->program.run(call, *memory));
  });
}

KabiMemory *kabiMemoryCreate() { return new KabiMemory; }

void kabiMemoryDestroy(KabiMemory *memory) { delete memory; }

uint64_t kabiMemoryAllocate(KabiMemory *memory, const char *name, size_t size) {
  return memory->allocate(name, std::vector<uint8_t>(size));
}

void *kabiMemoryGetBytes(KabiMemory *memory, uint64_t address, size_t size) {
  MutableArrayRef<uint8_t> bytes = memory->getBytes(address);
  return size <= bytes.size() ? bytes.data() : nullptr;
}
