//===- Ranges.h - The values that a body's integers can have ----*- C++ -*-===//

#ifndef KABI_LIB_LLVMIR_SPECIALIZE_RANGES_H
#define KABI_LIB_LLVMIR_SPECIALIZE_RANGES_H

#include "Uniforms.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"

namespace kabi {

/// Values that a guard is to test. A uniform is then in [0, 2^31), and a group
/// id is below `getGroupLimit`.
using Assumptions = llvm::SetVector<llvm::Value *>;

/// With group ids below this, the index of a work-item is below 2^31.
uint32_t getGroupLimit(const llvm::Function &kernel);
bool isGroupId(const llvm::Value *value);

/// An interval analysis that follows branch conditions and loops. It answers
/// for the instructions that `blocks` had when it was made.
class Ranges {
public:
  /// `blocks` are in reverse post-order, and use only their own values and
  /// those of the slice.
  Ranges(llvm::ArrayRef<llvm::BasicBlock *> blocks,
         const llvm::DominatorTree &dominators, Uniforms &uniforms,
         const Assumptions &assumed);

  /// Returns the range of an integer of at most 64 bits wherever it is used.
  llvm::ConstantRange get(llvm::Value *value);
  /// Returns its range where `place` is, given the branches that lead there.
  llvm::ConstantRange get(llvm::Value *value, const llvm::Use &place);

  /// Adds to `needed` the assumptions on which those two answers rest. `plain`
  /// is the analysis of the same blocks that assumes nothing.
  void justify(llvm::Value *value, const llvm::Use *place, Ranges &plain,
               Assumptions &needed);

private:
  /// Past `edge`, `subject` and `bound` satisfy the predicate.
  struct Condition {
    llvm::BasicBlockEdge edge;
    llvm::CmpInst::Predicate predicate;
    llvm::Value *subject, *bound;
  };

  void addConditions(llvm::Value *condition, bool holds,
                     llvm::BasicBlockEdge edge, unsigned depth = 0);
  llvm::ConstantRange getOpaque(llvm::Value *value);
  llvm::ConstantRange compute(llvm::Instruction &instruction);
  bool update(llvm::Instruction &instruction, bool widens);

  const llvm::DominatorTree &dominators;
  Uniforms &uniforms;
  const Assumptions &assumed;
  uint32_t groupLimit, groupSize;
  llvm::DenseMap<llvm::Value *, llvm::ConstantRange> ranges;
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<Condition, 1>> conditions;
  llvm::DenseSet<llvm::Value *> justified;
};

/// Returns the division of which `value` is the remainder, if it is spelt out.
llvm::BinaryOperator *matchRemainder(llvm::Value *value);

inline bool fitsUnsigned(const llvm::ConstantRange &range, unsigned bits) {
  return range.getActiveBits() <= bits;
}

} // namespace kabi

#endif // KABI_LIB_LLVMIR_SPECIALIZE_RANGES_H
