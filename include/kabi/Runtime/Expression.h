//===- Expression.h - Values that the host computes -------------*- C++ -*-===//

#ifndef KABI_RUNTIME_EXPRESSION_H
#define KABI_RUNTIME_EXPRESSION_H

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace kabi::plan {

inline constexpr uint32_t maxSteps = 1 << 13;

enum class Opcode : uint8_t {
#define KABI_OPCODE(enumerator, name, count, value) enumerator,
#include "kabi/Runtime/Opcodes.def"
};

struct OpcodeInfo {
  std::string_view name;
  unsigned numOperands;
  /// The definition, as C.
  std::string_view value;
};

/// By opcode.
inline constexpr OpcodeInfo opcodes[] = {
#define KABI_OPCODE(enumerator, name, count, value) {#name, count, #value},
#include "kabi/Runtime/Opcodes.def"
};

/// One integer, of 1 to 64 bits. Its operands are earlier steps of its table.
struct Step {
  Opcode opcode = Opcode::Constant;
  uint32_t bits = 64;
  /// Those that the opcode does not have are 0.
  std::array<uint32_t, 3> operands = {};

  const OpcodeInfo &getInfo() const { return opcodes[size_t(opcode)]; }
  /// The operands of a leaf are not steps.
  bool isLeaf() const { return opcode <= Opcode::Argument; }
  uint64_t getMask() const { return UINT64_MAX >> (64 - bits); }
  uint64_t getConstant() const {
    return (operands[0] | uint64_t(operands[1]) << 32) & getMask();
  }
  bool operator==(const Step &other) const {
    return opcode == other.opcode && bits == other.bits &&
           operands == other.operands;
  }
};

inline std::optional<Opcode> lookUpOpcode(std::string_view name) {
  for (const OpcodeInfo &info : opcodes)
    if (info.name == name)
      return Opcode(&info - opcodes);
  return std::nullopt;
}

} // namespace kabi::plan

#endif // KABI_RUNTIME_EXPRESSION_H
