//===- Evaluator.h - A kernel's steps, compiled for speed -------*- C++ -*-===//
//
// Many steps only test the guard, or choose by it. So the guard is evaluated
// first, in one loop, and then only what its outcome needs.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_RUNTIME_EVALUATOR_H
#define KABI_LIB_RUNTIME_EVALUATOR_H

#include "kabi/Runtime/Plan.h"

namespace kabi {

class Evaluator {
public:
  /// Expects a kernel of a verified plan.
  explicit Evaluator(const plan::Kernel &kernel);

  /// Writes the computed slots.
  void run(const void *const *arguments, char *segment) const;

private:
  /// The index of a step, and of the register that holds its value.
  using Register = uint16_t;

  struct Constant {
    uint64_t value;
    Register result;
  };
  struct Input {
    uint32_t argument, offset;
    Register result;
    uint8_t bits;
  };
  struct Instruction {
    plan::Opcode opcode;
    /// How many of the 64 bits its first operand lacks.
    uint8_t spareBits;
    Register result, operands[3];
    /// Whether the next has the same opcode, which saves a dispatch.
    bool isRepeated;
    uint64_t mask;
  };
  struct Output {
    uint32_t offset;
    Register source;
  };

  /// Steps by their kind, so that leaves and slots take plain loops.
  struct Part {
    /// Adds `roots` and what they need, but for the steps that are `known`.
    /// Returns those that are known afterwards.
    std::vector<bool> add(const std::vector<plan::Step> &steps,
                          const std::vector<Register> &roots,
                          std::vector<bool> known);
    void run(const void *const *arguments, uint64_t *registers) const;

    std::vector<Constant> constants;
    /// Those of 8 bytes, those of 4, and the others.
    std::vector<Input> inputs[3];
    std::vector<Instruction> instructions;
  };
  struct Outcome : Part {
    /// Those of 4 bytes, and those of 8.
    std::vector<Output> outputs[2];
  };

  size_t numRegisters;
  Part test;
  /// The guard holds if all of these are below 2^31.
  std::vector<Register> tested;
  /// If it fails, and if it holds.
  Outcome outcomes[2];
};

} // namespace kabi

#endif // KABI_LIB_RUNTIME_EVALUATOR_H
