//===- Evaluator.h - A kernel's steps, compiled for speed -------*- C++ -*-===//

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
  struct Input {
    uint32_t argument, offset, size;
    uint64_t mask;
  };
  struct Instruction {
    plan::Opcode opcode;
    /// How many of the 64 bits its first operand lacks.
    uint8_t spareBits;
    uint16_t operands[3];
    uint64_t mask;
  };
  struct Output {
    uint32_t offset;
    uint16_t source;
  };

  // The values of these three lie one after another in the registers, so that
  // leaves take plain loops.
  std::vector<uint64_t> constants;
  /// Those of 8 bytes, those of 4, and the others.
  std::vector<Input> inputs[3];
  std::vector<Instruction> instructions;
  /// Those of 4 bytes, and those of 8.
  std::vector<Output> outputs[2];
  size_t numRegisters = 0;
};

} // namespace kabi

#endif // KABI_LIB_RUNTIME_EVALUATOR_H
