//===- Uniforms.h - The integers that a host can compute --------*- C++ -*-===//

#ifndef KABI_LIB_LLVMIR_SPECIALIZE_UNIFORMS_H
#define KABI_LIB_LLVMIR_SPECIALIZE_UNIFORMS_H

#include "kabi/LLVMIR/Cut.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"

namespace kabi {

/// A value is uniform if it is the same for a whole launch, and follows from
/// the arguments alone. New ones are built with `slice`.
class Uniforms {
public:
  Uniforms(llvm::IRBuilder<> &slice, const HostFacts &facts)
      : slice(slice), facts(facts) {}

  /// Counts constants too.
  bool contains(llvm::Value *value);
  bool isVariable(llvm::Value *value) {
    return !llvm::isa<llvm::Constant>(value) && contains(value);
  }
  bool isInSlice(const llvm::Value *value) const {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return !instruction || instruction->getParent() == slice.GetInsertBlock();
  }

  /// Whether `value` is a division or a remainder by a variable.
  bool isDivision(llvm::Value *value);

  /// Returns the low 32 bits of a uniform.
  llvm::Value *getLow(llvm::Value *value);

  /// Calls the stand-in for one of the dialect's operations, whose result has
  /// the type of its first operand.
  llvm::Value *create(llvm::StringRef operation,
                      llvm::ArrayRef<llvm::Value *> operands);

  llvm::IRBuilder<> &slice;
  const HostFacts &facts;

private:
  llvm::DenseMap<llvm::Value *, bool> known;
};

void removeDeadCode(llvm::BasicBlock &block);

/// Whether `type` is an integer that a host can compute with.
inline bool isHostInteger(const llvm::Type *type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() <= 64;
}

inline bool isSignedDivision(const llvm::Instruction &division) {
  return division.getOpcode() == llvm::Instruction::SDiv ||
         division.getOpcode() == llvm::Instruction::SRem;
}

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SPECIALIZE_UNIFORMS_H
