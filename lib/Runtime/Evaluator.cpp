//===- Evaluator.cpp - A kernel's steps, compiled for speed ---------------===//

#include "Evaluator.h"
#include "LittleEndian.h"

#include <algorithm>

using namespace kabi;
using namespace kabi::plan;

/// Returns the earliest step that has the same low `bits` as step `index`.
static uint32_t skipCopies(const std::vector<Step> &steps, uint32_t index,
                           uint32_t bits = 64) {
  while (steps[index].opcode == Opcode::ZExt &&
         steps[index].bits >=
             std::min(bits, steps[steps[index].operands[0]].bits))
    index = steps[index].operands[0];
  return index;
}

/// Returns what is left of `steps` once the step `guard` has this value.
static std::vector<Step> assume(std::vector<Step> steps, uint32_t guard,
                                uint64_t value) {
  steps[guard] = {Opcode::Constant,
                  steps[guard].bits,
                  {uint32_t(value), uint32_t(value >> 32)}};
  for (Step &step : steps)
    if (step.opcode == Opcode::Select && step.operands[0] == guard)
      step = {Opcode::ZExt, step.bits, {step.operands[value ? 1 : 2]}};
  return steps;
}

std::vector<bool> Evaluator::Part::add(const std::vector<Step> &steps,
                                       const std::vector<Register> &roots,
                                       std::vector<bool> known) {
  // The longest way to a root, which counts as 1; or 0 if there is none.
  std::vector<unsigned> heights(steps.size());
  for (Register root : roots)
    heights[root] = 1;
  for (Register index = steps.size(); index--;) {
    if (!heights[index] || known[index])
      continue;
    known[index] = true;
    const Step &step = steps[index];
    auto [a, b, c] = step.operands;
    if (step.opcode == Opcode::Constant) {
      constants.push_back({step.getConstant(), index});
    } else if (step.isLeaf()) {
      inputs[step.bits == 64 ? 0 : 1 + (step.bits != 32)].push_back(
          {a, b, index, uint8_t(step.bits)});
    } else {
      Instruction &next =
          instructions.emplace_back(Instruction{step.opcode,
                                                uint8_t(64 - steps[a].bits),
                                                index,
                                                {},
                                                false,
                                                step.getMask()});
      // An operand that the opcode lacks is read too, and so must have a value.
      for (unsigned i = 0; i < 3; ++i) {
        next.operands[i] = skipCopies(
            steps, i < step.getInfo().numOperands ? step.operands[i] : a);
        unsigned &height = heights[next.operands[i]];
        height = std::max(height, heights[index] + 1);
      }
    }
  }
  std::sort(instructions.begin(), instructions.end(),
            [&](const Instruction &a, const Instruction &b) {
              return std::pair(heights[a.result], a.opcode) >
                     std::pair(heights[b.result], b.opcode);
            });
  for (size_t i = 1; i < instructions.size(); ++i)
    instructions[i - 1].isRepeated =
        instructions[i - 1].opcode == instructions[i].opcode;
  return known;
}

Evaluator::Evaluator(const Kernel &kernel) : numRegisters(kernel.steps.size()) {
  const std::vector<Step> &steps = kernel.steps;
  auto getLimit = [&](const Step &step) -> uint64_t {
    return step.opcode == Opcode::Guard &&
                   steps[step.operands[1]].opcode == Opcode::Constant
               ? steps[step.operands[1]].getConstant() & step.getMask()
               : 0;
  };
  auto guard = std::find_if(steps.begin(), steps.end(), getLimit);
  if (guard != steps.end()) {
    uint32_t all = guard->operands[0];
    for (; steps[all].opcode == Opcode::Or && steps[all].bits == 64;
         all = steps[all].operands[0])
      tested.push_back(steps[all].operands[1]);
    tested.push_back(all);
  }
  std::vector<bool> known =
      test.add(steps, tested, std::vector<bool>(steps.size()));

  for (bool holds : {false, true}) {
    std::vector<Step> rest = guard == steps.end()
                                 ? steps
                                 : assume(steps, guard - steps.begin(),
                                          holds ? getLimit(*guard) : 0);
    std::vector<Register> roots;
    for (const auto &[offset, size, step] : kernel.computedSlots) {
      roots.push_back(skipCopies(rest, step, 8 * size));
      outcomes[holds].outputs[size == 8].push_back({offset, roots.back()});
    }
    outcomes[holds].add(rest, roots, known);
  }
}

[[gnu::always_inline]] inline void
Evaluator::Part::run(const void *const *arguments, uint64_t *registers) const {
  auto locate = [&](const Input &input) {
    return static_cast<const char *>(arguments[input.argument]) + input.offset;
  };
  for (const Constant &constant : constants)
    registers[constant.result] = constant.value;
  for (const Input &input : inputs[0])
    registers[input.result] = load<uint64_t>(locate(input));
  for (const Input &input : inputs[1])
    registers[input.result] = load<uint32_t>(locate(input));
  for (const Input &input : inputs[2]) {
    uint64_t value = 0;
    std::memcpy(&value, locate(input), (input.bits + 7) / 8);
    registers[input.result] = value & UINT64_MAX >> (64 - input.bits);
  }

  const Instruction *each = instructions.data(),
                    *end = each + instructions.size();
  auto toSigned = [&](uint64_t value) {
    return int64_t(value << each->spareBits) >> each->spareBits;
  };
  while (each != end) {
    switch (each->opcode) {
#define KABI_OPCODE(enumerator, name, count, value)                            \
  case Opcode::enumerator:                                                     \
    do {                                                                       \
      [[maybe_unused]] uint64_t a = registers[each->operands[0]],              \
                                b = registers[each->operands[1]],              \
                                c = registers[each->operands[2]];              \
      [[maybe_unused]] int64_t sa = toSigned(a), sb = toSigned(b);             \
      registers[each->result] = uint64_t(value) & each->mask;                  \
    } while (each++->isRepeated);                                              \
    continue;
#include "kabi/Runtime/Opcodes.def"
    }
    __builtin_unreachable();
  }
}

void Evaluator::run(const void *const *arguments, char *segment) const {
  auto *registers = static_cast<uint64_t *>(__builtin_alloca(8 * numRegisters));
  test.run(arguments, registers);
  uint64_t all = 0;
  for (Register each : tested)
    all |= registers[each];

  // As a branch, this lets the processor start on the rest before it is known.
  const Outcome &outcome =
      __builtin_expect(all <= INT32_MAX, true) ? outcomes[1] : outcomes[0];
  outcome.run(arguments, registers);
  for (Output output : outcome.outputs[0])
    store<uint32_t>(segment + output.offset, registers[output.source]);
  for (Output output : outcome.outputs[1])
    store(segment + output.offset, registers[output.source]);
}
