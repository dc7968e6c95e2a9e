//===- ObjectPlan.cpp - The launch plan of any code object ----------------===//

#include "kabi/Object/ObjectPlan.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::object;

static bool agrees(const plan::Kernel &plan, const Kernel &kernel) {
  auto entries = make_filter_range(
      kernel.args, [](const ArgumentEntry &e) { return !e.isHidden(); });
  std::vector<plan::Entry> wanted = getEntries(plan);
  return plan.segmentSize == kernel.segmentSize &&
         std::equal(
             wanted.begin(), wanted.end(), entries.begin(), entries.end(),
             [](const plan::Entry &slot, const ArgumentEntry &entry) {
               return slot.offset == entry.offset && slot.size == entry.size;
             });
}

Expected<plan::Plan> kabi::object::readStoredPlan(const CodeObject &object) {
  plan::Plan result;
  for (StringRef note : object.planNotes) {
    plan::Result<plan::Plan> decoded = plan::decode(note);
    if (!decoded)
      return createStringError(Twine(decoded.error().message));
    move(decoded->kernels, std::back_inserter(result.kernels));
  }
  if (result.kernels.empty())
    return result;

  DenseMap<StringRef, const Kernel *> kernels;
  for (const Kernel &kernel : object.kernels)
    if (!kernels.try_emplace(kernel.name, &kernel).second)
      return createStringError("the metadata lists kernel '" + kernel.name +
                               "' twice");
  for (plan::Kernel &plan : result.kernels) {
    const Kernel *kernel = kernels.lookup(plan.symbol);
    if (!kernel || !agrees(plan, *kernel))
      return createStringError("the launch plan of kernel '" +
                               Twine(plan.name) +
                               "' disagrees with the metadata");
    plan.needsWholeGroups = kernel->needsWholeGroups;
    plan.layoutSymbol = kernel->layoutSymbol.str();
  }
  return result;
}

static plan::Argument deriveArgument(const ArgumentEntry &entry,
                                     uint32_t segmentAlign) {
  plan::Argument argument;
  argument.name = entry.name.str();
  argument.type = entry.typeName.str();
  if (entry.kind == "global_buffer" || entry.kind == "dynamic_shared_pointer")
    argument.kind = plan::ValueKind::Pointer;
  argument.size = entry.size;
  argument.bits = 8 * entry.size;
  // The metadata does not state it, so this is the most that it could be.
  argument.align = MinAlign(MinAlign(entry.offset, entry.size), segmentAlign);
  return argument;
}

Expected<plan::Kernel> kabi::object::derivePlan(const Kernel &kernel) {
  plan::Plan plan;
  plan::Kernel &result = plan.kernels.emplace_back();
  result.name = result.symbol = kernel.name.str();
  result.segmentSize = kernel.segmentSize;
  result.segmentAlign = std::max(kernel.segmentAlign, 4u);
  result.needsWholeGroups = kernel.needsWholeGroups;
  if (!kernel.descriptor.preloadOffset)
    result.preloadDwords = std::min<uint64_t>(
        kernel.descriptor.preloadLength, divideCeil(kernel.segmentSize, 4));

  for (const ArgumentEntry &entry : kernel.args) {
    if (entry.originalIndex ||
        kernel.name.ends_with(getSymbolSuffix(plan::Abi::Precompute)))
      return createStringError("kernel '" + kernel.name +
                               "' has rewritten arguments but no launch plan");
    if (!entry.isHidden()) {
      uint32_t index = result.arguments.size();
      result.arguments.push_back(deriveArgument(entry, result.segmentAlign));
      result.slots.push_back({entry.offset, entry.size, index, 0});
      continue;
    }
    if (entry.kind == "hidden_none" ||
        entry.offset + entry.size > kernel.segmentSize)
      continue;
    std::optional<plan::HiddenField> field =
        plan::lookUpHiddenField(entry.kind);
    if (!field || plan::getSize(*field) != entry.size)
      return createStringError("kernel '" + kernel.name +
                               "' has an unknown field: " + entry.kind +
                               " of " + Twine(entry.size) + " bytes");
    result.hiddenSlots.push_back({entry.offset, *field});
  }
  if (std::optional<plan::Error> error = plan::verify(plan))
    return createStringError(Twine(error->message));
  return std::move(result);
}
