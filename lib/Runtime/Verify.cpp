//===- Verify.cpp - The rules that make a plan safe to pack ---------------===//

#include "kabi/Runtime/Plan.h"

#include <algorithm>
#include <unordered_set>

using namespace kabi;
using namespace kabi::plan;
using std::to_string;

/// The broken rule, if there is one.
using Problem = std::optional<std::string>;

static Problem checkLimit(const char *what, uint64_t value, uint64_t limit) {
  if (value <= limit)
    return std::nullopt;
  return what + (" " + to_string(value)) + " is above the limit of " +
         to_string(limit);
}

static Problem checkAlignment(uint32_t align) {
  if (align == 0 || (align & (align - 1)) != 0)
    return "alignment " + to_string(align) + " is not a power of two";
  return std::nullopt;
}

static Problem checkInside(uint64_t offset, uint64_t size, const char *whole,
                           uint64_t wholeSize) {
  if (offset + size <= wholeSize)
    return std::nullopt;
  return to_string(size) + " bytes at offset " + to_string(offset) +
         " lie outside the " + whole + " of " + to_string(wholeSize) + " bytes";
}

/// `remaining` counts this argument and those after it.
static Problem checkArgument(const Argument &argument, size_t remaining) {
  uint32_t size = argument.size;
  if (Problem problem = checkLimit("size", size, maxSegmentSize))
    return problem;
  if (Problem problem = checkAlignment(argument.align))
    return problem;
  if (argument.bits > 8 * size || (argument.bits == 0 && size != 0))
    return "a value of " + to_string(size) + " bytes cannot have " +
           to_string(argument.bits) + " bits";
  if ((argument.kind == ValueKind::Float && size != 2 && size != 4 &&
       size != 8) ||
      (argument.kind == ValueKind::BFloat16 && size != 2))
    return "a " + std::string(getName(argument.kind)) + " cannot have " +
           to_string(size) + " bytes";
  if (argument.memrefRank &&
      getNumDescriptorFields(*argument.memrefRank) > remaining)
    return "the descriptor of a memref of rank " +
           to_string(*argument.memrefRank) + " runs past the last argument";
  return std::nullopt;
}

static Problem checkSlot(const Slot &slot, const Kernel &kernel) {
  if (Problem problem =
          checkInside(slot.offset, slot.size, "segment", kernel.segmentSize))
    return problem;
  if (slot.argument >= kernel.arguments.size())
    return "there is no argument " + to_string(slot.argument);
  const Argument &argument = kernel.arguments[slot.argument];
  if (slot.extension == Extension::None)
    return checkInside(slot.argumentOffset, slot.size, "argument",
                       argument.size);
  if (slot.size != 4 || slot.argumentOffset != 0 ||
      argument.kind != ValueKind::Integer || argument.bits == 0 ||
      argument.bits > 16)
    return "an extension must take a whole integer of at most 16 bits to 4 "
           "bytes";
  return std::nullopt;
}

static Problem checkStep(const Step &step, size_t index, const Kernel &kernel) {
  if (step.bits == 0 || step.bits > 64)
    return "a value cannot have " + to_string(step.bits) + " bits";
  for (uint32_t operand : step.operands)
    if (!step.isLeaf() && operand >= index)
      return "step " + to_string(operand) + " does not come before it";
  if (step.opcode != Opcode::Argument)
    return std::nullopt;
  auto [argument, offset, unused] = step.operands;
  if (argument >= kernel.arguments.size())
    return "there is no argument " + to_string(argument);
  if (8 * uint64_t(offset) + step.bits > kernel.arguments[argument].bits)
    return "it reads past the value of argument " + to_string(argument);
  return std::nullopt;
}

static Problem checkComputed(const Kernel &kernel) {
  if (!kernel.steps.empty() && kernel.abi != Abi::Precompute)
    return "only 'precompute' lets the host compute";
  if (Problem problem = checkLimit("step count", kernel.steps.size(), maxSteps))
    return problem;
  for (size_t i = 0; i < kernel.steps.size(); ++i)
    if (Problem problem = checkStep(kernel.steps[i], i, kernel))
      return "step " + to_string(i) + ": " + *problem;
  for (const auto &[offset, size, step] : kernel.computedSlots) {
    if (step >= kernel.steps.size())
      return "there is no step " + to_string(step);
    if ((size != 4 && size != 8) || kernel.steps[step].bits > 8 * size)
      return "step " + to_string(step) + " cannot have a slot of " +
             to_string(size) + " bytes";
    if (Problem problem =
            checkInside(offset, size, "segment", kernel.segmentSize))
      return "step " + to_string(step) + ": " + *problem;
  }
  return std::nullopt;
}

/// Expects every slot to lie inside the segment.
static Problem checkOverlaps(const Kernel &kernel) {
  std::vector<std::pair<uint32_t, uint32_t>> ranges;
  ranges.reserve(kernel.slots.size() + kernel.hiddenSlots.size());
  for (const Slot &slot : kernel.slots)
    if (slot.size != 0)
      ranges.emplace_back(slot.offset, slot.offset + slot.size);
  for (const ComputedSlot &slot : kernel.computedSlots)
    ranges.emplace_back(slot.offset, slot.offset + slot.size);
  for (const HiddenSlot &slot : kernel.hiddenSlots)
    ranges.emplace_back(slot.offset, slot.offset + getSize(slot.field));
  std::sort(ranges.begin(), ranges.end());
  for (size_t i = 1; i < ranges.size(); ++i)
    if (ranges[i].first < ranges[i - 1].second)
      return "two slots overlap at offset " + to_string(ranges[i].first);
  return std::nullopt;
}

static Problem checkKernel(const Kernel &kernel) {
  size_t argumentCount = kernel.arguments.size();
  for (const Problem &problem :
       {checkLimit("segment size", kernel.segmentSize, maxSegmentSize),
        checkLimit("argument count", argumentCount, maxArguments),
        checkAlignment(kernel.segmentAlign),
        checkLimit("preloaded dword count", kernel.preloadDwords,
                   (uint64_t(kernel.segmentSize) + 3) / 4)})
    if (problem)
      return problem;
  for (size_t i = 0; i < argumentCount; ++i)
    if (Problem problem = checkArgument(kernel.arguments[i], argumentCount - i))
      return "argument " + to_string(i) + ": " + *problem;
  for (size_t i = 0; i < kernel.slots.size(); ++i)
    if (Problem problem = checkSlot(kernel.slots[i], kernel))
      return "slot " + to_string(i) + ": " + *problem;
  for (const HiddenSlot &slot : kernel.hiddenSlots)
    if (Problem problem = checkInside(slot.offset, getSize(slot.field),
                                      "segment", kernel.segmentSize))
      return std::string(getMetadataKind(slot.field)) + ": " + *problem;
  if (Problem problem = checkComputed(kernel))
    return problem;
  return checkOverlaps(kernel);
}

std::optional<Error> plan::verify(const Plan &plan) {
  std::unordered_set<std::string_view> names;
  for (const Kernel &kernel : plan.kernels) {
    Problem problem = names.insert(kernel.name).second
                          ? checkKernel(kernel)
                          : "another kernel has the same name";
    if (problem)
      return Error{Error::Malformed, "invalid launch plan: kernel '" +
                                         kernel.name + "': " + *problem};
  }
  return std::nullopt;
}
