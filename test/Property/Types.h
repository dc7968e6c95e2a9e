//===- Types.h - Random types, and their bytes ------------------*- C++ -*-===//

#ifndef KABI_TEST_PROPERTY_TYPES_H
#define KABI_TEST_PROPERTY_TYPES_H

#include "Random.h"
#include "mlir/IR/Builders.h"

namespace kabi::property {

enum Space : unsigned {
  Flat = 0,
  Global = 1,
  Lds = 3,
  Constant = 4,
  Stack = 5
};

/// The width of a scalar or vector.
unsigned getWidth(mlir::Type type);
uint64_t getSize(mlir::Type type);
uint64_t getAlign(mlir::Type type);
bool isAggregate(mlir::Type type);

/// A scalar or vector inside a value.
struct Leaf {
  mlir::Type type;
  uint64_t offset = 0;
  llvm::SmallVector<int64_t> path = {};
  /// For each step of the path into an array, its length and stride.
  llvm::SmallVector<std::optional<std::pair<uint64_t, uint64_t>>> arrays = {};
};
llvm::SmallVector<Leaf, 0> getLeaves(mlir::Type type);

/// Returns a scalar or a vector.
mlir::Type pickLeafType(Random &random, mlir::Builder builder);
mlir::Type pickAggregateType(Random &random, mlir::Builder builder,
                             unsigned depth = 0);
/// Returns a type that any bytes can be read as.
mlir::Type pickPlainType(Random &random, mlir::Builder builder,
                         uint64_t maxSize);

llvm::APInt readBits(llvm::ArrayRef<uint8_t> bytes, uint64_t offset,
                     unsigned width);
/// Zeroes the spare bits of the last byte, as a store does.
void writeBits(llvm::MutableArrayRef<uint8_t> bytes, uint64_t offset,
               const llvm::APInt &bits);

} // namespace kabi::property

#endif // KABI_TEST_PROPERTY_TYPES_H
