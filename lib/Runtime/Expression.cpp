//===- Expression.cpp - Steps as text -------------------------------------===//

#include "kabi/Runtime/Plan.h"

using namespace kabi;
using namespace kabi::plan;
using std::to_string;

const ComputedSlot *plan::findGuard(const Kernel &kernel) {
  for (const ComputedSlot &slot : kernel.computedSlots)
    if (kernel.steps[slot.step].opcode == Opcode::Guard)
      return &slot;
  return nullptr;
}

namespace {
struct Describer {
  void describeArgument(const Step &step);
  void describe(uint32_t index, unsigned depth);

  const Kernel &kernel;
  std::string text = {};
};
} // namespace

void Describer::describeArgument(const Step &step) {
  auto [index, offset, unused] = step.operands;
  const Argument &argument = kernel.arguments[index];
  text += argument.name.empty() ? "arg" + to_string(index) : argument.name;
  if (step.bits != argument.bits)
    text += "[" + to_string(offset) + ":" +
            to_string(offset + (step.bits + 7) / 8) + "]";
}

void Describer::describe(uint32_t index, unsigned depth) {
  // Steps are shared, so the whole text could be exponentially long.
  constexpr size_t maxLength = 1000, maxDepth = 16;
  const Step &step = kernel.steps[index];
  if (step.opcode == Opcode::Argument)
    return describeArgument(step);
  if (step.isLeaf() || (step.opcode == Opcode::Guard && depth != 0)) {
    text += step.isLeaf() ? to_string(int64_t(step.getConstant())) : "guard";
    return;
  }
  if (text.size() > maxLength || depth == maxDepth) {
    text += "...";
    return;
  }

  // A chain of one associative operation reads as a list.
  bool isList = step.opcode == Opcode::Or || step.opcode == Opcode::Mul;
  std::vector<uint32_t> reversed;
  const Step *link = &step;
  for (; isList && kernel.steps[link->operands[0]].opcode == step.opcode &&
         (step.opcode == Opcode::Or ||
          kernel.steps[link->operands[0]].bits == step.bits);
       link = &kernel.steps[link->operands[0]])
    reversed.push_back(link->operands[1]);
  for (unsigned i = step.getInfo().numOperands; i--;)
    reversed.push_back(link->operands[i]);

  text += step.getInfo().name;
  for (auto operand = reversed.rbegin(); operand != reversed.rend();
       ++operand) {
    text += operand == reversed.rbegin() ? "(" : ", ";
    describe(*operand, depth + 1);
  }
  text += ")";
}

std::string plan::describeStep(const Kernel &kernel, uint32_t step) {
  Describer describer{kernel};
  describer.describe(step, 0);
  return describer.text;
}
