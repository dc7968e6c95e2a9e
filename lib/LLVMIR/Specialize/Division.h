//===- Division.h - Dividing by multiplying ---------------------*- C++ -*-===//

#ifndef KABI_LIB_LLVMIR_SPECIALIZE_DIVISION_H
#define KABI_LIB_LLVMIR_SPECIALIZE_DIVISION_H

#include "Uniforms.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/ConstantRange.h"

namespace kabi {

/// How a division by a uniform is carried out.
struct DivisionForm {
  /// Chooses the cheapest form that is exact for all operands in these ranges.
  DivisionForm(const llvm::Instruction &division,
               const llvm::ConstantRange &numerator,
               const llvm::ConstantRange &divisor, const Uniforms &uniforms);

  /// About how many instructions it takes.
  unsigned getCost() const;

  /// Whether the backend would run the long form ahead of a loop in which a
  /// branch may skip the division. It does not move what may trap.
  bool isBetterLeft(const llvm::Instruction &division,
                    const llvm::LoopInfo &loops,
                    const llvm::DominatorTree &dominators) const;

  /// Returns the quotient, or the remainder if `division` is one. The operands
  /// and the result have `width` bits.
  llvm::Value *build(const llvm::Instruction &division, llvm::Value *numerator,
                     llvm::Value *divisor, llvm::IRBuilder<> &body,
                     Uniforms &uniforms) const;

  /// 32 or 64.
  unsigned width;
  bool hasSignedNumerator = false, hasSignedDivisor = false;
  /// Whether no magnitude is above 2^(width - 1), which saves a carry.
  bool isHalfRange;
};

/// Turns 64-bit multiplications by a reciprocal that the caller worked out back
/// into divisions, so that they can be narrowed. That is right if the values
/// that it adds to `conditions` are below 2^31.
void recoverDivisions(llvm::ArrayRef<llvm::BasicBlock *> blocks,
                      Uniforms &uniforms,
                      llvm::SetVector<llvm::Value *> &conditions);

/// Returns `numerator - quotient * divisor`. The slice negates the divisor,
/// since the chips multiply and add in one instruction.
llvm::Value *subtractProduct(llvm::Value *numerator, llvm::Value *quotient,
                             llvm::Value *divisor, llvm::IRBuilder<> &body,
                             Uniforms &uniforms);

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SPECIALIZE_DIVISION_H
