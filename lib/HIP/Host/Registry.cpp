//===- Registry.cpp - The twins of a program's kernels --------------------===//

#include "Registry.h"

#include "FatBinary.h"
#include "kabi/Runtime/Twins.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <forward_list>

using namespace kabi;
using namespace kabi::hip;

namespace {
struct Module {
  void **id;
  std::vector<ObjectPlan> objects;
  Module *next;
  std::atomic<bool> isRegistered = true;
};

struct OnDevice {
  const Twin *twin = nullptr;
  std::atomic<Function *> function = nullptr;
};

struct Kernel {
  const void *handle;
  const Module *module;
  Kernel *next = nullptr;
  /// An array, which the first launch makes.
  std::atomic<OnDevice *> byDevice = nullptr;
  /// Holds null for an object that has no twin.
  std::vector<const Twin *> byObject = {};
  std::forward_list<Twin> twins = {};
};
} // namespace

// These need no constructor, which might run after the first registration.
static Module *modules;
static std::atomic<int> numDevices;
static std::atomic<Kernel *> buckets[1 << 12];

/// A handle is a variable of 8 bytes, and those of a file lie side by side.
static std::atomic<Kernel *> &getBucket(const void *handle) {
  return buckets[reinterpret_cast<uintptr_t>(handle) / 8 % std::size(buckets)];
}

//===----------------------------------------------------------------------===//
// Registering
//===----------------------------------------------------------------------===//

void hip::addModule(void **module, const FatBinaryWrapper &wrapper) {
  plan::Result<std::vector<ObjectPlan>> objects =
      wrapper.magic == FatBinaryWrapper::bundleMagic
          ? readPlans(wrapper.bundle)
          : plan::Error{plan::Error::Malformed,
                        "the device code is not inside the program"};
  if (objects)
    modules = new Module{module, std::move(*objects), modules};
  else
    std::fprintf(stderr, "kabi: launching kernels in their stock layouts: %s\n",
                 objects.error().message.c_str());
}

static Module *findModule(void **id) {
  Module *module = modules;
  while (module && (module->id != id || !module->isRegistered))
    module = module->next;
  return module;
}

void hip::removeModule(void **module) {
  if (Module *found = findModule(module))
    found->isRegistered = false;
}

/// Objects that have the same layout for a kernel share its twin.
static const Twin *getTwin(Kernel &owner, const KabiKernel *kernel) {
  const plan::Kernel &plan = plan::unwrap(kernel);
  std::string symbol = plan::getMergedSymbol(plan);
  for (const Twin &twin : owner.twins)
    if (twin.symbol == symbol)
      return &twin;
  return &owner.twins.emplace_front(Twin{kernel, plan.arguments.size(),
                                         plan.segmentSize, std::move(symbol),
                                         plan::getMergedEntries(plan)});
}

/// Returns the twin that all the objects which `matches` have, or null.
template <typename Predicate>
static const Twin *getSharedTwin(const Kernel &kernel, Predicate matches) {
  std::optional<const Twin *> shared;
  for (size_t i = 0; i < kernel.byObject.size(); ++i)
    if (matches(kernel.module->objects[i].processor))
      shared = shared.value_or(kernel.byObject[i]) == kernel.byObject[i]
                   ? kernel.byObject[i]
                   : nullptr;
  return shared.value_or(nullptr);
}

static const Twin *getCommonTwin(const Kernel &kernel) {
  return getSharedTwin(kernel, [](const std::string &) { return true; });
}

/// With this setting HIP seeks each symbol on each device, and aborts at one
/// that is missing.
static bool loadsEagerly() {
  const char *setting = std::getenv("HIP_ENABLE_DEFERRED_LOADING");
  return setting && std::strtol(setting, nullptr, 10) == 0;
}

void hip::addTwins(void **module, const void *handle, const char *name) {
  const Module *found = findModule(module);
  if (!found)
    return;
  std::unique_ptr<Kernel> kernel(new Kernel{handle, found});
  std::string twinName = name + std::string(plan::twinSuffix);
  for (const ObjectPlan &object : found->objects) {
    const KabiKernel *twin =
        object.plan ? kabiPlanFindKernel(object.plan.get(), twinName.c_str())
                    : nullptr;
    kernel->byObject.push_back(twin ? getTwin(*kernel, twin) : nullptr);
  }
  if (kernel->twins.empty() || (!getCommonTwin(*kernel) && loadsEagerly()))
    return;
  for (const Twin &twin : kernel->twins)
    registerFunction(module, &twin, twin.symbol.c_str(), twin.symbol.c_str(),
                     -1, nullptr, nullptr, nullptr, nullptr, nullptr);
  kernel->next = getBucket(handle);
  getBucket(handle) = kernel.release();
}

//===----------------------------------------------------------------------===//
// Looking up
//===----------------------------------------------------------------------===//

static std::string getProcessor(int device) {
  DeviceProperties properties = {};
  getDeviceProperties(&properties, device);
  std::string_view id = properties.targetId;
  return std::string(id.substr(0, id.find(':')));
}

/// HIP takes an object for the device's processor, or else a generic one of its
/// family. Which of several it takes does not matter if they agree.
static const Twin *chooseTwin(const Kernel &kernel, int device) {
  if (const Twin *twin = getCommonTwin(kernel))
    return twin;
  std::string processor = getProcessor(device);
  for (const ObjectPlan &object : kernel.module->objects)
    if (object.processor == processor)
      return getSharedTwin(kernel,
                           [&](auto &name) { return name == processor; });
  // gfx1103 is of the family of "gfx11-generic".
  std::string family = processor.substr(0, processor.size() - 2) + "-";
  return getSharedTwin(kernel, [&](const std::string &name) {
    return name.empty() || name.rfind(family, 0) == 0;
  });
}

[[gnu::cold]] static OnDevice *chooseTwins(Kernel &kernel) {
  int count = 0;
  getDeviceCount(&count);
  numDevices = count;
  auto table = std::make_unique<OnDevice[]>(count);
  for (int device = 0; device < count; ++device)
    table[device].twin = chooseTwin(kernel, device);
  OnDevice *earlier = nullptr;
  return kernel.byDevice.compare_exchange_strong(earlier, table.get())
             ? table.release()
             : earlier;
}

static int getCurrentDevice() {
  int device = -1;
  getDevice(&device);
  return device;
}

static int getDeviceOf(Stream stream) {
  if (stream > Stream::PerThread)
    return getStreamDevice(stream);
  int device = getStreamDevice(Stream::Null);
  return device < 0 ? getCurrentDevice() : device;
}

FoundTwin hip::findTwin(const void *handle, Stream stream) {
  Kernel *kernel = getBucket(handle);
  while (kernel && kernel->handle != handle)
    kernel = kernel->next;
  if (!kernel || !kernel->module->isRegistered)
    return {};
  OnDevice *table = kernel->byDevice;
  if (!table)
    table = chooseTwins(*kernel);
  int device = numDevices > 1 ? getDeviceOf(stream) : 0;
  if (device < 0 || device >= numDevices)
    return {};

  OnDevice &entry = table[device];
  FoundTwin found{entry.twin, entry.function};
  if (found.twin && !found.function && getFunction &&
      device == getCurrentDevice() &&
      getFunction(&found.function, found.twin) == 0)
    entry.function = found.function;
  return found;
}
