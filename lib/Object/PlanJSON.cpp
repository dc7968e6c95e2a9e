//===- PlanJSON.cpp - The JSON form of a launch plan ----------------------===//

#include "kabi/Object/PlanJSON.h"

using namespace kabi;
using namespace kabi::plan;
using llvm::StringRef;
namespace json = llvm::json;

json::Value kabi::toJSONString(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static json::Value describe(const Argument &argument) {
  json::Object object{{"name", toJSONString(argument.name)},
                      {"type", toJSONString(argument.type)},
                      {"kind", StringRef(getName(argument.kind))},
                      {"size", argument.size},
                      {"align", argument.align},
                      {"bits", argument.bits}};
  if (argument.memrefRank)
    object["memref_rank"] = *argument.memrefRank;
  return object;
}

static json::Value describe(const Slot &slot) {
  return json::Object{{"offset", slot.offset},
                      {"size", slot.size},
                      {"argument", slot.argument},
                      {"argument_offset", slot.argumentOffset},
                      {"extension", StringRef(getName(slot.extension))}};
}

static json::Value describe(const HiddenSlot &slot) {
  return json::Object{{"offset", slot.offset},
                      {"size", getSize(slot.field)},
                      {"field", StringRef(getName(slot.field))}};
}

static json::Value describe(const Step &step) {
  return json::Object{
      {"op", StringRef(step.getInfo().name)},
      {"bits", step.bits},
      {"operands", json::Array(llvm::ArrayRef(step.operands)
                                   .take_front(step.getInfo().numOperands))}};
}

static json::Value describe(const Kernel &kernel) { return toJSON(kernel); }

template <typename T>
static json::Array describeAll(const std::vector<T> &items) {
  json::Array array;
  array.reserve(items.size());
  for (const T &item : items)
    array.push_back(describe(item));
  return array;
}

json::Value kabi::toJSON(const Kernel &kernel) {
  // An initializer list would copy each array.
  json::Object object;
  object["name"] = toJSONString(kernel.name);
  object["symbol"] = toJSONString(kernel.symbol);
  object["abi"] = StringRef(getName(kernel.abi));
  object["segment_size"] = kernel.segmentSize;
  object["segment_align"] = kernel.segmentAlign;
  object["preload_dwords"] = kernel.preloadDwords;
  object["arguments"] = describeAll(kernel.arguments);
  object["slots"] = describeAll(kernel.slots);
  object["hidden_slots"] = describeAll(kernel.hiddenSlots);
  if (kernel.abi != Abi::Precompute)
    return object;
  json::Array slots;
  for (const auto &[offset, size, step] : kernel.computedSlots)
    slots.push_back(
        json::Object{{"offset", offset},
                     {"size", size},
                     {"step", step},
                     {"expression", toJSONString(describeStep(kernel, step))}});
  object["steps"] = describeAll(kernel.steps);
  object["computed_slots"] = std::move(slots);
  return object;
}

json::Value kabi::toJSON(const Plan &plan) {
  json::Object object;
  object["version"] = getVersion(plan);
  object["kernels"] = describeAll(plan.kernels);
  return object;
}
