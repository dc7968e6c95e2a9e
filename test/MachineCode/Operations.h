//===- Operations.h - What each ALU instruction computes --------*- C++ -*-===//

#ifndef KABI_TEST_MACHINECODE_OPERATIONS_H
#define KABI_TEST_MACHINECODE_OPERATIONS_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/KnownBits.h"

#include <functional>

namespace kabi::machine_code {

/// Correct code carries junk in bits that it later drops, so every bit is zero,
/// one or undefined.
using Bits = llvm::KnownBits;

inline Bits constant(unsigned width, uint64_t value) {
  return Bits::makeConstant(llvm::APInt(64, value).zextOrTrunc(width));
}

inline const llvm::fltSemantics &getFloatFormat(unsigned width) {
  return width == 64   ? llvm::APFloat::IEEEdouble()
         : width == 32 ? llvm::APFloat::IEEEsingle()
                       : llvm::APFloat::IEEEhalf();
}

/// A NaN or a denormal is undefined.
Bits encodeFloat(double value, unsigned width);

using Sources = llvm::ArrayRef<Bits>;

struct Operation {
  /// The results, '=', and the sources, one letter each. The results take
  /// successive bits of what `compute` returns.
  ///
  ///   h w d  the next operand, of 16, 32 or 64 bits
  ///   c      this lane's bit of the next operand, a lane mask
  ///   t      the old value of the first operand
  ///   S      SCC
  ///   N      SCC, set if the result is not zero
  ///   ?      SCC, whose value is not modelled
  ///   X      this lane's bit of EXEC
  ///   T      the truth table of a `bitop3` modifier
  std::string shape;
  std::function<Bits(Sources)> compute;
};

/// Returns null for an instruction that is not a known ALU operation. With
/// `mayEstimate`, those whose last bits could differ on a GPU are known too.
const Operation *lookUpOperation(llvm::StringRef mnemonic, bool mayEstimate);

using OperationTable = llvm::StringMap<Operation>;

struct Row {
  const char *mnemonics;
  const char *shape;
  Bits (*compute)(Sources);
};

#define KABI_ROW(mnemonics, shape, value)                                      \
  {mnemonics, shape, [](Sources s) -> Bits { return value; }}

/// Makes each `*` an 'h', 'w' or 'd', as the mnemonic ends in 16, 32 or 64.
std::string resolveShape(std::string shape, llvm::StringRef mnemonic);
void addRows(OperationTable &table, llvm::ArrayRef<Row> rows);
void addExactFloats(OperationTable &table);
void addEstimatedFloats(OperationTable &table);

} // namespace kabi::machine_code

#endif // KABI_TEST_MACHINECODE_OPERATIONS_H
