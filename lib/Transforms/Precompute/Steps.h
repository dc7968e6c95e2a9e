//===- Steps.h - From operations to the host's steps ------------*- C++ -*-===//

#ifndef KABI_LIB_TRANSFORMS_PRECOMPUTE_STEPS_H
#define KABI_LIB_TRANSFORMS_PRECOMPUTE_STEPS_H

#include "kabi/Dialect/KABIOps.h"

#include <map>

namespace kabi {

/// Whether the host can compute `op`, given its operands.
bool hasStep(mlir::Operation *op);

/// About how many instructions the device takes for such an operation; none if
/// only the host can do it.
std::optional<unsigned> getDeviceCost(mlir::Operation *op);

/// A table in which no step is listed twice.
class StepTable {
public:
  /// Starts with the steps that `kernel` has.
  explicit StepTable(KernelOp kernel);

  /// Returns the step for a value that is made only of operations with steps.
  uint32_t get(mlir::Value value);
  uint32_t add(plan::Opcode opcode, uint32_t bits,
               std::array<uint32_t, 3> operands);
  uint32_t addConstant(uint64_t value, uint32_t bits);
  /// Returns a step of 32 bits for a half of one of 64.
  uint32_t addHalf(uint32_t step, bool isUpper);

  llvm::ArrayRef<plan::Step> getSteps() const { return steps; }

private:
  uint32_t translate(mlir::Operation *op);
  uint32_t compare(mlir::LLVM::ICmpPredicate predicate, uint32_t a, uint32_t b);

  llvm::SmallVector<plan::Step> steps;
  std::map<std::tuple<plan::Opcode, uint32_t, std::array<uint32_t, 3>>,
           uint32_t>
      positions;
  llvm::DenseMap<mlir::Value, uint32_t> values;
};

} // namespace kabi

#endif // KABI_LIB_TRANSFORMS_PRECOMPUTE_STEPS_H
