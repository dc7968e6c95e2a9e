//===- MockRuntime.cpp - MLIR's mgpu interface, and HIP's, without a GPU --===//
//
// Builds the kernarg segment as HIP does, from `kernelParams` and the metadata,
// and interprets the machine code of each work-item. It prints each launch.
//
//===----------------------------------------------------------------------===//

#include "MachineCode/Interpreter.h"
#include "kabi-c/Runtime.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi;
using machine_code::Launch;

namespace {
struct Module;
struct Function {
  const Module *module;
  const object::Kernel *kernel;
};

struct Module {
  StringRef file;
  object::CodeObject object;
  KabiPlan *plan = nullptr;
  std::map<std::string, Function> functions;
};
} // namespace

static const ExitOnError check("mock runtime: ");

static void require(bool condition, const Twine &otherwise) {
  if (!condition)
    check(createStringError(otherwise));
}

/// The buffers that kernels may use, by their address.
static std::map<uint64_t, std::vector<uint8_t>> &getBuffers() {
  static std::map<uint64_t, std::vector<uint8_t>> buffers;
  return buffers;
}

static void store(uint64_t address, uint8_t byte) {
  auto after = getBuffers().upper_bound(address);
  require(after != getBuffers().begin(), "a store is outside every buffer");
  auto &[start, bytes] = *std::prev(after);
  require(address - start < bytes.size(), "a store is outside every buffer");
  bytes[address - start] = byte;
}

static uint32_t getVolume(Launch::Dims size) {
  return size[0] * size[1] * size[2];
}

static Launch::Dims getPosition(uint32_t index, Launch::Dims size) {
  return {index % size[0], index / size[0] % size[1],
          index / size[0] / size[1]};
}

static void runWorkItem(const Function &function, Launch launch) {
  for (const auto &[start, bytes] : getBuffers())
    for (auto [offset, byte] : enumerate(bytes))
      launch.memory[start + offset] = byte;
  for (auto [address, byte] :
       check(interpret(function.module->file, function.module->object,
                       *function.kernel, launch)))
    store(address, byte);
}

/// Returns the segment with its explicit entries, and prints them.
static std::vector<uint8_t> copyParams(const object::Kernel &kernel,
                                       ArrayRef<void *> params) {
  auto entries = filter_to_vector(
      kernel.args, [](const auto &entry) { return !entry.isHidden(); });
  require(entries.size() == params.size(),
          formatv("{0} takes {1} parameters, not {2}", kernel.name,
                  entries.size(), params.size()));
  std::vector<uint8_t> segment(kernel.segmentSize, 0xcd);
  for (auto [entry, param] : zip_equal(entries, params)) {
    ArrayRef bytes(static_cast<const uint8_t *>(param), entry.size);
    copy(bytes, segment.begin() + entry.offset);
    outs() << "  param";
    if (entry.originalIndex)
      outs() << formatv(" {0}[{1}]", *entry.originalIndex,
                        entry.originalOffset.value_or(0));
    outs() << " <" << toHex(bytes, /*LowerCase=*/true) << ">\n";
  }
  return segment;
}

// NOLINTBEGIN(misc-use-internal-linkage): mlir-runner looks these up.
extern "C" {

void *mgpuModuleLoad(const char *data, size_t size) {
  auto *module =
      new Module{{data, size},
                 check(object::readCodeObject({{data, size}, "binary"})),
                 nullptr,
                 {}};
  require(!kabiPlanOpen(data, size, &module->plan, nullptr, 0),
          "the object has no launch plan");
  for (const object::Kernel &kernel : module->object.kernels)
    for (StringRef name : {kernel.name, kernel.layoutSymbol})
      if (!name.empty())
        module->functions[name.str()] = {module, &kernel};
  return module;
}

void mgpuModuleUnload(void *handle) {
  std::unique_ptr<Module> module(static_cast<Module *>(handle));
  kabiPlanClose(module->plan);
}

void *mgpuModuleGetFunction(void *handle, const char *name) {
  auto &functions = static_cast<Module *>(handle)->functions;
  require(functions.count(name), Twine("there is no kernel ") + name);
  return &functions[name];
}

void mgpuLaunchKernel(void *handle, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                      intptr_t blockZ, int32_t lds, intptr_t stream,
                      void **params, void **, size_t numParams) {
  const Function &function = *static_cast<Function *>(handle);
  outs() << formatv("launch {0} blocks {1} {2} {3} threads {4} {5} {6} lds {7} "
                    "stream {8} stack {9}\n",
                    function.kernel->name, gridX, gridY, gridZ, blockX, blockY,
                    blockZ, lds, stream, static_cast<void *>(params));
  std::vector<uint8_t> segment =
      copyParams(*function.kernel, {params, numParams});
  outs().flush();

  Launch launch;
  Launch::Dims groups = {uint32_t(gridX), uint32_t(gridY), uint32_t(gridZ)};
  launch.groupSize = {uint32_t(blockX), uint32_t(blockY), uint32_t(blockZ)};
  KabiDispatch dispatch = {};
  dispatch.dimensions = 3;
  dispatch.dynamicLdsSize = lds;
  for (int i : seq(3)) {
    dispatch.groupSize[i] = launch.groupSize[i];
    dispatch.gridSize[i] = launch.gridSize[i] = groups[i] * launch.groupSize[i];
  }
  const KabiKernel *planned = kabiPlanFindKernel(
      function.module->plan,
      object::getSourceName(function.kernel->name).str().c_str());
  KabiStatus status = kabiKernelFillHiddenFields(
      planned, &dispatch, segment.data(), segment.size());
  require(status == KabiSuccess, kabiStatusGetMessage(status));
  launch.kernarg = segment;

  for (uint32_t group : seq(getVolume(groups))) {
    launch.groupId = getPosition(group, groups);
    for (uint32_t item : seq(getVolume(launch.groupSize))) {
      launch.workItemId = getPosition(item, launch.groupSize);
      runWorkItem(function, launch);
    }
  }
}

/// Streams are numbered from 1.
intptr_t mgpuStreamCreate() {
  static intptr_t last = 0;
  return ++last;
}

void mgpuStreamDestroy(intptr_t) {}

void mgpuStreamSynchronize(intptr_t stream) {
  outs() << "synchronize " << stream << '\n';
  outs().flush();
}

void *mgpuMemAlloc(uint64_t size, intptr_t, bool) {
  std::vector<uint8_t> bytes(size);
  uint8_t *address = bytes.data();
  getBuffers()[reinterpret_cast<uintptr_t>(address)] = std::move(bytes);
  return address;
}

//===----------------------------------------------------------------------===//
// What the examples use of HIP, with its rules and its error codes
//===----------------------------------------------------------------------===//

enum HipError {
  Success = 0,
  InvalidValue = 1,
  NotFound = 500,
  LaunchOutOfResources = 701,
};

const char *hipGetErrorString(HipError error) {
  return error == Success        ? "hipSuccess"
         : error == InvalidValue ? "hipErrorInvalidValue"
         : error == NotFound     ? "hipErrorNotFound"
                                 : "hipErrorLaunchOutOfResources";
}

HipError hipModuleLoadData(void **module, const char *image) {
  ELF::Elf64_Ehdr header;
  memcpy(&header, image, sizeof(header));
  *module = mgpuModuleLoad(image, header.e_shoff +
                                      header.e_shnum * sizeof(ELF::Elf64_Shdr));
  return Success;
}

HipError hipModuleUnload(void *module) {
  mgpuModuleUnload(module);
  return Success;
}

HipError hipModuleGetFunction(void **function, void *module, const char *name) {
  if (!static_cast<Module *>(module)->functions.count(name))
    return NotFound;
  *function = mgpuModuleGetFunction(module, name);
  return Success;
}

HipError hipModuleLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                               unsigned gridZ, unsigned blockX, unsigned blockY,
                               unsigned blockZ, unsigned lds, void *,
                               void **kernelParams, void **extra) {
  SmallVector<void *> params;
  for (const auto &entry : static_cast<Function *>(function)->kernel->args)
    if (!entry.isHidden())
      params.push_back(extra ? static_cast<char *>(extra[1]) + entry.offset
                             : kernelParams[params.size()]);
  if (extra && params.empty() != (*static_cast<size_t *>(extra[3]) == 0))
    return params.empty() ? LaunchOutOfResources : InvalidValue;
  mgpuLaunchKernel(function, gridX, gridY, gridZ, blockX, blockY, blockZ,
                   int32_t(lds), 0, params.data(), nullptr, params.size());
  return Success;
}

HipError hipMalloc(void **address, size_t size) {
  *address = mgpuMemAlloc(size, 0, false);
  return Success;
}

HipError hipMallocManaged(void **address, size_t size, unsigned) {
  return hipMalloc(address, size);
}

HipError hipGetDevice(int *device) {
  *device = 0;
  return Success;
}

HipError hipStreamCreate(intptr_t *stream) {
  *stream = mgpuStreamCreate();
  return Success;
}

HipError hipStreamSynchronize(intptr_t stream) {
  mgpuStreamSynchronize(stream);
  return Success;
}

HipError hipMemcpy(void *to, const void *from, size_t size, int) {
  memcpy(to, from, size);
  return Success;
}

HipError hipFree(void *address) {
  return getBuffers().erase(reinterpret_cast<uintptr_t>(address))
             ? Success
             : InvalidValue;
}
}
// NOLINTEND(misc-use-internal-linkage)
