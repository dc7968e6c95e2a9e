//===- PackLayouts.cpp - The kernels that the pack benchmark uses ---------===//

#include "PackLayouts.h"

#include <algorithm>
#include <numeric>

using namespace kabi;
using namespace kabi::plan;

static const Argument i1{"", "i1", ValueKind::Integer, 1, 1, 1, {}};
static const Argument i32{"", "i32", ValueKind::Integer, 4, 4, 32, {}};
static const Argument i64{"", "i64", ValueKind::Integer, 8, 8, 64, {}};
static const Argument f32{"", "f32", ValueKind::Float, 4, 4, 32, {}};
static const Argument ptr{"", "ptr", ValueKind::Pointer, 8, 8, 64, {}};
static const Argument struct400{"",   "struct", ValueKind::Bytes, 400, 8,
                                3200, {}};

static std::vector<Argument> repeatGroup(unsigned count) {
  std::vector<Argument> arguments;
  for (unsigned i = 0; i < count; ++i)
    arguments.insert(arguments.end(), {ptr, i32, ptr, f32, i64, i32, i32, i1});
  return arguments;
}

/// Returns the slots in source order, without offsets.
static std::vector<Slot> getSlots(const Kernel &kernel) {
  std::vector<Slot> slots;
  for (uint32_t i = 0; i < kernel.arguments.size(); ++i) {
    const Argument &argument = kernel.arguments[i];
    if (kernel.abi != Abi::Pack || argument.kind != ValueKind::Bytes)
      slots.push_back({0, argument.size, i, 0});
    else
      for (uint32_t field = 0; field < 16; ++field)
        slots.push_back({0, field % 2 ? 4u : 8u, i, 24 * field});
  }
  return slots;
}

static Kernel layOut(const std::string &signature, Abi abi,
                     std::vector<Argument> arguments, bool readsBlockSize) {
  Kernel kernel;
  kernel.name = kernel.symbol = signature + "_" + std::string(getName(abi));
  kernel.abi = abi;
  kernel.arguments = std::move(arguments);
  kernel.slots = getSlots(kernel);

  std::vector<Slot *> order(kernel.slots.size());
  std::iota(order.begin(), order.end(), kernel.slots.data());
  if (abi != Abi::Preserve)
    std::sort(order.begin(), order.end(), [](Slot *a, Slot *b) {
      return a->size != b->size ? a->size > b->size : a < b;
    });
  auto allocate = [&](uint32_t size, uint32_t align) {
    uint32_t offset = (kernel.segmentSize + align - 1) / align * align;
    kernel.segmentSize = offset + size;
    return offset;
  };
  for (Slot *slot : order)
    slot->offset = allocate(slot->size, std::min(slot->size, 8u));
  if (readsBlockSize)
    kernel.hiddenSlots = {
        {abi == Abi::Preserve ? allocate(256, 8) + 12 : allocate(2, 2),
         HiddenField::GroupSizeX}};
  allocate(0, 4);
  return kernel;
}

Plan bench::makePackLayouts() {
  Plan plan;
  for (Abi abi : {Abi::Preserve, Abi::Reorder, Abi::Pack})
    plan.kernels.insert(plan.kernels.end(),
                        {layOut("args4", abi, {i32, f32, ptr, ptr}, false),
                         layOut("args4hidden", abi, {i32, f32, ptr, ptr}, true),
                         layOut("args16", abi, repeatGroup(2), false),
                         layOut("args64", abi, repeatGroup(8), false),
                         layOut("struct400", abi, {struct400}, false)});
  return plan;
}
