//===- MockHip.cpp - A HIP runtime that interprets its kernels ------------===//
//
// It fills a segment from the metadata, as HIP does, and knows nothing of
// plans. Each dispatch is printed, and has run when its launch returns.
// MOCK_HIP_DEVICES lists the devices' target ids; the default is one gfx942.
//
//===----------------------------------------------------------------------===//

#include "Inputs/hip.h"
#include "MachineCode/Interpreter.h"
#include "kabi/Object/Bundle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Support/Endian.h"

#include <deque>
#include <mutex>

using namespace llvm;
using namespace kabi;
using support::endian::read32le;
using support::endian::read64le;

/// A handle, with the name and the objects that it was first registered with.
struct ihipModuleSymbol_t {
  std::string name;
  object::FoundObjects *module;
  /// Set in what `hipGetFuncBySymbol` gives, which is for one device.
  int device = -1;
};

struct hipGraphNode {
  hipKernelNodeParams params;
  std::vector<std::string> values;
  std::vector<void *> pointers;
};

struct ihipGraph {
  std::deque<hipGraphNode> nodes;
};

struct ihipStream_t {
  int device;
  hipGraph_t capture;
};

namespace {
struct Entry {
  std::string kind;
  size_t offset, size;
};

/// A function on one device.
struct Loaded {
  StringRef file;
  object::CodeObject object;
  size_t kernel = 0;
  std::vector<Entry> arguments, hidden;
};

struct Runtime {
  std::recursive_mutex mutex;
  SmallVector<StringRef> devices = to_vector_of<StringRef>(split(
      getenv("MOCK_HIP_DEVICES") ? getenv("MOCK_HIP_DEVICES") : "gfx942", ','));
  std::map<const void *, ihipModuleSymbol_t> functions;
  std::vector<MutableArrayRef<uint8_t>> allocations;
  ExitOnError check{"mock HIP: "};
};

struct Configuration {
  dim3 grid, block;
  size_t ldsBytes;
  hipStream_t stream;
};
} // namespace

constexpr int invalidValue = 1, invalidFunction = 98;

static Runtime &runtime = *new Runtime;
static thread_local int currentDevice;
static thread_local Configuration configuration;
static thread_local ihipStream_t perThreadStream;

static ihipStream_t &resolve(hipStream_t stream) {
  if (reinterpret_cast<uintptr_t>(stream) > 2)
    return *stream;
  perThreadStream.device = currentDevice;
  return perThreadStream;
}

/// Takes the object for the device's processor, or else a generic one.
static Loaded load(const ihipModuleSymbol_t &function, int device) {
  StringRef processor = runtime.devices[device].split(':').first;
  Loaded loaded;
  for (MemoryBufferRef bytes : function.module->objects) {
    object::CodeObject object = runtime.check(object::readCodeObject(bytes));
    if (object.chip == processor ||
        (loaded.file.empty() &&
         object.chip.starts_with((processor.drop_back(2) + "-").str())))
      loaded = {bytes.getBuffer(), object, 0, {}, {}};
  }
  if (loaded.file.empty())
    runtime.check(createStringError("no object for " + processor));

  msgpack::Document metadata;
  metadata.readFromBlob(loaded.object.metadataNote, /*Multi=*/false);
  for (auto &node : metadata.getRoot().getMap()["amdhsa.kernels"].getArray()) {
    msgpack::MapDocNode kernel = node.getMap();
    if (kernel[".name"].getString() != function.name)
      continue;
    while (loaded.object.kernels[loaded.kernel].descriptorSymbol !=
           kernel[".symbol"].getString())
      ++loaded.kernel;
    for (auto &argument : kernel[".args"].getArray(/*Convert=*/true)) {
      msgpack::MapDocNode entry = argument.getMap();
      StringRef kind = entry[".value_kind"].getString();
      (kind.consume_front("hidden_") ? loaded.hidden : loaded.arguments)
          .push_back({kind.str(), entry[".offset"].getUInt(),
                      entry[".size"].getUInt()});
    }
    return loaded;
  }
  runtime.check(createStringError("no symbol " + function.name));
  return loaded;
}

static void runGrid(const Loaded &loaded, ArrayRef<uint8_t> segment, dim3 grid,
                    dim3 block) {
  machine_code::Launch launch;
  launch.kernarg = segment;
  launch.gridSize[0] = grid.x * block.x;
  launch.groupSize[0] = block.x;
  for (unsigned item = 0; item < launch.gridSize[0]; ++item) {
    launch.groupId[0] = item / block.x;
    launch.workItemId[0] = item % block.x;
    for (ArrayRef<uint8_t> allocation : runtime.allocations)
      for (const uint8_t &byte : allocation)
        launch.memory[reinterpret_cast<uintptr_t>(&byte)] = byte;
    for (auto [address, byte] :
         runtime.check(interpret(loaded.file, loaded.object,
                                 loaded.object.kernels[loaded.kernel], launch)))
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      *reinterpret_cast<uint8_t *>(address) = byte;
  }
}

/// Only the first dimension is modelled.
static int dispatch(const ihipModuleSymbol_t &function, dim3 grid, dim3 block,
                    void **arguments, void **extra, hipStream_t stream) {
  std::lock_guard lock(runtime.mutex);
  Loaded loaded = load(function, resolve(stream).device);
  if (!arguments && !extra && !loaded.arguments.empty())
    return invalidValue;
  const object::Kernel &kernel = loaded.object.kernels[loaded.kernel];
  std::vector<uint8_t> segment(kernel.segmentSize, 0xee);
  for (auto [index, entry] : enumerate(loaded.arguments))
    memcpy(&segment[entry.offset],
           extra ? static_cast<char *>(extra[1]) + entry.offset
                 : arguments[index],
           entry.size);
  for (const auto &[kind, offset, size] : loaded.hidden) {
    uint64_t value = kind == "block_count_x"  ? grid.x
                     : kind == "group_size_x" ? block.x
                                              : 0;
    memcpy(&segment[offset], &value, size);
  }
  printf("dispatch %s on %s: %zu entries\n", kernel.name.str().c_str(),
         loaded.object.chip.str().c_str(), loaded.arguments.size());
  runGrid(loaded, segment, grid, block);
  return 0;
}

static void setParams(hipGraphNode &node, hipKernelNodeParams params) {
  node.values.clear();
  node.pointers.clear();
  Loaded loaded = load(runtime.functions.at(params.function), currentDevice);
  for (auto [index, entry] : enumerate(loaded.arguments))
    node.values.emplace_back(static_cast<char *>(params.arguments[index]),
                             entry.size);
  for (std::string &value : node.values)
    node.pointers.push_back(value.data());
  node.params = params;
  node.params.arguments = node.pointers.data();
}

static size_t getBundleSize(const char *bundle) {
  if (StringRef(bundle, 4) == "CCOB")
    return read32le(bundle + 8);
  size_t size = 0;
  const char *entry = bundle + 32;
  for (size_t count = read64le(bundle + 24); count; --count) {
    size = std::max(size, read64le(entry) + read64le(entry + 8));
    entry += 24 + read64le(entry + 16);
  }
  return size;
}

static int launch(const void *handle, dim3 grid, dim3 block, void **arguments,
                  hipStream_t stream) {
  std::lock_guard lock(runtime.mutex);
  auto function = runtime.functions.find(handle);
  if (function == runtime.functions.end())
    return invalidFunction;
  if (hipGraph_t graph = resolve(stream).capture) {
    setParams(graph->nodes.emplace_back(),
              {block, nullptr, handle, grid, arguments, 0});
    return 0;
  }
  return dispatch(function->second, grid, block, arguments, nullptr, stream);
}

// NOLINTBEGIN(*-identifier*, misc-use-internal-linkage)
#pragma GCC visibility push(default)
extern "C" {

void *__hipRegisterFatBinary(const char *const *wrapper) {
  StringRef bundle(wrapper[1], getBundleSize(wrapper[1]));
  return new object::FoundObjects(
      runtime.check(object::findCodeObjects({bundle, "bundle"})));
}

void __hipUnregisterFatBinary(object::FoundObjects *module) {
  std::lock_guard lock(runtime.mutex);
  module->objects.clear();
  for (auto &[handle, function] : make_early_inc_range(runtime.functions))
    if (function.module == module)
      runtime.functions.erase(runtime.functions.find(handle));
}

void __hipRegisterFunction(object::FoundObjects *module, const void *handle,
                           const char *, const char *name) {
  std::lock_guard lock(runtime.mutex);
  runtime.functions.insert({handle, {name, module}});
  if (getenv("HIP_ENABLE_DEFERRED_LOADING"))
    for (size_t device = 0; device < runtime.devices.size(); ++device)
      load(runtime.functions[handle], device);
}

void __hipRegisterVar() {}
void __hipRegisterManagedVar() {}
void __hipRegisterSurface() {}
void __hipRegisterTexture() {}

const char *hipKernelNameRefByPtr(const void *handle) {
  std::lock_guard lock(runtime.mutex);
  auto found = runtime.functions.find(handle);
  return found == runtime.functions.end() ? nullptr
                                          : found->second.name.c_str();
}

int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t ldsBytes,
                               hipStream_t stream) {
  configuration = {grid, block, ldsBytes, stream};
  return 0;
}

int __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *ldsBytes,
                              hipStream_t *stream) {
  *grid = configuration.grid;
  *block = configuration.block;
  *ldsBytes = configuration.ldsBytes;
  *stream = configuration.stream;
  return 0;
}

int hipLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments,
                    size_t, hipStream_t stream) {
  return launch(handle, grid, block, arguments, stream);
}

int hipLaunchKernel_spt(const void *handle, dim3 grid, dim3 block,
                        void **arguments, size_t, hipStream_t stream) {
  return launch(handle, grid, block, arguments, stream);
}

int hipExtLaunchKernel(const void *handle, dim3 grid, dim3 block,
                       void **arguments, size_t, hipStream_t stream, void *,
                       void *, int) {
  return launch(handle, grid, block, arguments, stream);
}

int hipLaunchCooperativeKernel(const void *handle, dim3 grid, dim3 block,
                               void **arguments, unsigned, hipStream_t stream) {
  return launch(handle, grid, block, arguments, stream);
}

int hipGetFuncBySymbol(hipFunction_t *function, const void *handle) {
  std::lock_guard lock(runtime.mutex);
  *function = new ihipModuleSymbol_t(runtime.functions.at(handle));
  (*function)->device = currentDevice;
  return 0;
}

int hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned,
                          unsigned, unsigned blockX, unsigned, unsigned,
                          unsigned, hipStream_t stream, void **arguments,
                          void **extra) {
  if (function->device != resolve(stream).device || resolve(stream).capture ||
      function->module->objects.empty())
    runtime.check(createStringError("a launch of a function is out of place"));
  return dispatch(*function, gridX, blockX, arguments, extra, stream);
}

int hipHostMalloc(void **pointer, size_t size, unsigned) {
  std::lock_guard lock(runtime.mutex);
  *pointer = runtime.allocations.emplace_back(new uint8_t[size](), size).data();
  return 0;
}

int hipGetDeviceCount(int *count) {
  *count = runtime.devices.size();
  return 0;
}

int hipGetDeviceProperties(char *properties, int device) {
  constexpr size_t offsetOfGcnArchName = 396;
  *copy(runtime.devices[device], properties + offsetOfGcnArchName) = '\0';
  return 0;
}

int hipSetDevice(int device) {
  currentDevice = device;
  return 0;
}

int hipGetDevice(int *device) {
  *device = currentDevice;
  return 0;
}

int hipGetStreamDeviceId(hipStream_t stream) { return resolve(stream).device; }

int hipDeviceSynchronize() { return 0; }

int hipStreamSynchronize(hipStream_t) { return 0; }

int hipStreamCreate(hipStream_t *stream) {
  *stream = new ihipStream_t{currentDevice, nullptr};
  return 0;
}

int hipStreamIsCapturing(hipStream_t stream, int *status) {
  *status = resolve(stream).capture != nullptr;
  return 0;
}

int hipStreamBeginCapture(hipStream_t stream, int) {
  return hipGraphCreate(&resolve(stream).capture, 0);
}

int hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  *graph = std::exchange(resolve(stream).capture, nullptr);
  return 0;
}

int hipGraphCreate(hipGraph_t *graph, unsigned) {
  *graph = new ihipGraph;
  return 0;
}

int hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                          const hipGraphNode_t *, size_t,
                          const hipKernelNodeParams *params) {
  setParams(*(*node = &graph->nodes.emplace_back()), *params);
  return 0;
}

int hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
  for (size_t i = 0; i < *count; ++i)
    nodes[i] = &graph->nodes.at(i);
  return 0;
}

int hipGraphKernelNodeGetParams(hipGraphNode_t node,
                                hipKernelNodeParams *params) {
  *params = node->params;
  return 0;
}

int hipGraphInstantiate(hipGraph_t *executable, hipGraph_t graph, void *,
                        void *, size_t) {
  *executable = graph;
  return 0;
}

int hipGraphExecKernelNodeSetParams(hipGraph_t, hipGraphNode_t node,
                                    const hipKernelNodeParams *params) {
  setParams(*node, *params);
  return 0;
}

int hipGraphLaunch(hipGraph_t executable, hipStream_t stream) {
  for (const hipGraphNode &node : executable->nodes)
    if (int status = launch(node.params.function, node.params.grid,
                            node.params.block, node.params.arguments, stream))
      return status;
  return 0;
}
}
#pragma GCC visibility pop
// NOLINTEND(*-identifier*, misc-use-internal-linkage)
