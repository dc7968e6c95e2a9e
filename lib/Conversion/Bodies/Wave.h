//===- Wave.h - Moving values between the lanes of a wave -------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_BODIES_WAVE_H
#define KABI_LIB_CONVERSION_BODIES_WAVE_H

#include "Emitter.h"
#include "kabi/Dialect/KABIDialect.h"

namespace kabi {

/// Builds exchanges of integers, floats and their 1-D vectors, of any width.
class Wave {
public:
  using Combiner = llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)>;

  Wave(Emitter &emit, TargetAttr target);

  /// This lane's number, as an `i32`.
  mlir::Value getLane();
  /// The number of the lowest active lane.
  mlir::Value getFirstLane();

  /// Returns the `value` of the lane `source`. `reach` has each bit in which
  /// that number may differ from this lane's.
  mlir::Value read(mlir::Value value, mlir::Value source, unsigned reach = ~0u);

  /// Combines `value` over the active lanes of each cluster of `count` lanes
  /// that are `stride` apart: neighbours first, then pairs, and so on. The
  /// lowest lane of a cluster has its operands in the order of their lanes.
  /// `isUniform` promises that only lanes past the group's end are inactive.
  mlir::Value reduce(mlir::Value value, Combiner combine, bool isUniform,
                     unsigned count, unsigned stride = 1);

  /// Lets `move` exchange the dwords of `value`.
  mlir::Value
  moveDwords(mlir::Value value,
             llvm::function_ref<mlir::Value(mlir::Value dword)> move);

private:
  mlir::Value ballot(mlir::Value condition);
  mlir::Value getActiveLanes();
  mlir::Value findLowest(mlir::Value lanes);
  mlir::Value readOtherHalf(mlir::Value value, mlir::Value source,
                            mlir::Value fromOwnHalf);

  Emitter &emit;
  unsigned size;
  bool permutesHalvesApart;
};

} // namespace kabi

#endif // KABI_LIB_CONVERSION_BODIES_WAVE_H
