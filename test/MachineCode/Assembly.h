//===- Assembly.h - Take a disassembled instruction apart -------*- C++ -*-===//
//
// The text is the only form in which an installed LLVM names the operands of an
// AMDGPU instruction.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TEST_MACHINECODE_ASSEMBLY_H
#define KABI_TEST_MACHINECODE_ASSEMBLY_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace kabi::machine_code {

/// All 32-bit registers have one numbering, in which an SGPR is its own number.
enum Register : unsigned {
  Vcc = 106,
  Ttmp = 108,
  M0 = 124,
  Exec = 126,
  FlatScratch = 128,
  Scc = 130,
  Vgpr = 256,
  Agpr = 512,
  RegisterCount = 768,
};

/// The flat addresses at which scratch and LDS start.
inline constexpr int64_t privateAperture = int64_t(0x2'0000) << 32;
inline constexpr int64_t sharedAperture = int64_t(0x1'0000) << 32;

struct Operand {
  /// `None` is `off` or `null`.
  enum Kind { Unknown, None, Integer, Float, Registers };

  Kind kind = Unknown;
  llvm::StringRef text;
  int64_t integer = 0;
  double real = 0;
  unsigned first = 0, count = 0;
  /// The bits meant, if only part of a register is: `v1.h`, `src0_sel:BYTE_2`.
  unsigned shift = 0, width = 0;
  bool isSigned = false;
  /// What is done to the sign bit: `-|v1|`.
  bool isAbsolute = false, isNegated = false;
};

struct Instruction {
  /// Without a suffix that only names the encoding.
  llvm::StringRef mnemonic;
  llvm::SmallVector<Operand, 5> operands;
  /// Those such as `offset:8` and `glc` that no operand has absorbed.
  llvm::SmallVector<std::pair<llvm::StringRef, llvm::StringRef>, 2> modifiers;

  std::optional<llvm::StringRef> getModifier(llvm::StringRef name) const;
  /// Returns 0 for a modifier that is absent.
  int64_t getNumber(llvm::StringRef name) const;
};

/// The result points into `text`.
Instruction parseInstruction(llvm::StringRef text);
Operand parseOperand(llvm::StringRef text);

} // namespace kabi::machine_code

#endif // KABI_TEST_MACHINECODE_ASSEMBLY_H
