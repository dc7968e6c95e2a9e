//===- Registry.cpp - The twins of a program's kernels --------------------===//

#include "Registry.h"

#include "FatBinary.h"
#include "kabi/Runtime/Twins.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <forward_list>
#include <mutex>

using namespace kabi;
using namespace kabi::hip;

namespace {
struct Module {
  void **id;
  std::vector<ObjectPlan> objects;
  Module *next;
};

struct Kernel {
  const void *handle;
  Kernel *next = nullptr;
  /// Set if all objects have this one, so that the device does not matter.
  const Twin *common = nullptr;

  const Module *module = nullptr;
  std::forward_list<Twin> twins = {};
  /// These hold null where there is no twin.
  std::vector<const Twin *> byObject = {}, byDevice = {};
  std::once_flag knowsDevices = {};
};
} // namespace

// These need no constructor, which might run after the first registration.
static Module *modules;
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

/// With this setting HIP seeks each symbol on each device, and aborts at one
/// that is missing.
static bool loadsEagerly() {
  const char *setting = std::getenv("HIP_ENABLE_DEFERRED_LOADING");
  return setting && std::strtol(setting, nullptr, 10) == 0;
}

void hip::addTwins(void **module, const void *handle, const char *name) {
  const Module *found = modules;
  while (found && found->id != module)
    found = found->next;
  if (!found)
    return;
  std::unique_ptr<Kernel> kernel(new Kernel{handle});
  kernel->module = found;
  std::string twinName = name + std::string(plan::twinSuffix);
  for (const ObjectPlan &object : found->objects) {
    const KabiKernel *twin =
        object.plan ? kabiPlanFindKernel(object.plan.get(), twinName.c_str())
                    : nullptr;
    kernel->byObject.push_back(twin ? getTwin(*kernel, twin) : nullptr);
  }
  kernel->common = getSharedTwin(*kernel, [](auto &) { return true; });
  if (kernel->twins.empty() || (!kernel->common && loadsEagerly()))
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

static const std::vector<std::string> &getDeviceProcessors() {
  static const auto *processors = [] {
    int count = 0;
    getDeviceCount(&count);
    auto *names = new std::vector<std::string>;
    for (int device = 0; device < count; ++device) {
      DeviceProperties properties = {};
      getDeviceProperties(&properties, device);
      std::string_view id = properties.targetId;
      names->emplace_back(id.substr(0, id.find(':')));
    }
    return names;
  }();
  return *processors;
}

/// HIP takes an object for the device's processor, or else a generic one of its
/// family. Which of several it takes does not matter if they agree.
static const Twin *chooseTwin(const Kernel &kernel, const std::string &device) {
  const std::vector<ObjectPlan> &objects = kernel.module->objects;
  if (std::any_of(objects.begin(), objects.end(),
                  [&](auto &object) { return object.processor == device; }))
    return getSharedTwin(kernel, [&](auto &name) { return name == device; });
  // gfx1103 is of the family of "gfx11-generic".
  std::string family = device.substr(0, device.size() - 2) + "-";
  return getSharedTwin(kernel, [&](const std::string &name) {
    return name.empty() || name.rfind(family, 0) == 0;
  });
}

[[gnu::noinline]] static const Twin *findOnDevice(Kernel &kernel,
                                                  Stream stream) {
  std::call_once(kernel.knowsDevices, [&] {
    for (const std::string &processor : getDeviceProcessors())
      kernel.byDevice.push_back(chooseTwin(kernel, processor));
  });
  bool isCurrent = stream <= Stream::PerThread;
  int device = getStreamDevice(isCurrent ? Stream::Null : stream);
  if (device < 0 && isCurrent)
    getDevice(&device);
  return size_t(device) < kernel.byDevice.size() ? kernel.byDevice[device]
                                                 : nullptr;
}

const Twin *hip::findTwin(const void *handle, Stream stream) {
  Kernel *kernel = getBucket(handle);
  while (kernel && kernel->handle != handle)
    kernel = kernel->next;
  if (!kernel)
    return nullptr;
  return kernel->common ? kernel->common : findOnDevice(*kernel, stream);
}
