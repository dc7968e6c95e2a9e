//===- Evaluator.cpp - A kernel's steps, compiled for speed ---------------===//

#include "Evaluator.h"
#include "LittleEndian.h"

#include <algorithm>
#include <numeric>

using namespace kabi;
using namespace kabi::plan;

/// Returns 0 for a constant, 1 to 3 for an input, and 4 for an instruction.
static unsigned getGroup(const Step &step) {
  if (step.opcode != Opcode::Argument)
    return step.isLeaf() ? 0 : 4;
  return step.bits == 64 ? 1 : step.bits == 32 ? 2 : 3;
}

Evaluator::Evaluator(const Kernel &kernel) {
  const std::vector<Step> &steps = kernel.steps;
  std::vector<uint32_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return getGroup(steps[a]) < getGroup(steps[b]);
  });

  std::vector<uint16_t> registers(steps.size());
  for (uint32_t index : order) {
    const Step &step = steps[index];
    auto [a, b, c] = step.operands;
    registers[index] = numRegisters++;
    if (step.opcode == Opcode::Constant)
      constants.push_back(step.getConstant());
    else if (step.isLeaf())
      inputs[getGroup(step) - 1].push_back(
          {a, b, (step.bits + 7) / 8, step.getMask()});
    else
      instructions.push_back({step.opcode,
                              uint8_t(64 - steps[a].bits),
                              {registers[a], registers[b], registers[c]},
                              step.getMask()});
  }
  for (const ComputedSlot &slot : kernel.computedSlots)
    outputs[slot.size == 8].push_back({slot.offset, registers[slot.step]});
}

void Evaluator::run(const void *const *arguments, char *segment) const {
  auto *registers = static_cast<uint64_t *>(__builtin_alloca(8 * numRegisters));
  uint64_t *next = std::copy(constants.begin(), constants.end(), registers);
  auto locate = [&](const Input &input) {
    return static_cast<const char *>(arguments[input.argument]) + input.offset;
  };
  for (const Input &input : inputs[0])
    *next++ = load<uint64_t>(locate(input));
  for (const Input &input : inputs[1])
    *next++ = load<uint32_t>(locate(input));
  for (const Input &input : inputs[2]) {
    uint64_t value = 0;
    std::memcpy(&value, locate(input), input.size);
    *next++ = value & input.mask;
  }

  for (const Instruction &each : instructions) {
    auto toSigned = [&](uint64_t value) {
      return int64_t(value << each.spareBits) >> each.spareBits;
    };
    switch (each.opcode) {
#define KABI_OPCODE(enumerator, name, count, value)                            \
  case Opcode::enumerator: {                                                   \
    [[maybe_unused]] uint64_t a = registers[each.operands[0]],                 \
                              b = registers[each.operands[1]],                 \
                              c = registers[each.operands[2]];                 \
    [[maybe_unused]] int64_t sa = toSigned(a), sb = toSigned(b);               \
    *next++ = uint64_t(value) & each.mask;                                     \
    continue;                                                                  \
  }
#include "kabi/Runtime/Opcodes.def"
    }
    __builtin_unreachable();
  }

  for (Output output : outputs[0])
    store<uint32_t>(segment + output.offset, registers[output.source]);
  for (Output output : outputs[1])
    store(segment + output.offset, registers[output.source]);
}
