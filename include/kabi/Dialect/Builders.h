//===- Builders.h - Bytes as values in the LLVM dialect ---------*- C++ -*-===//

#ifndef KABI_DIALECT_BUILDERS_H
#define KABI_DIALECT_BUILDERS_H

#include "kabi/Dialect/Implicit.h"
#include "mlir/IR/Builders.h"

namespace kabi {

mlir::Value createInteger(mlir::OpBuilder &builder, mlir::Location loc,
                          unsigned width, int64_t value);

/// Truncates or extends an integer to `width`.
mlir::Value resizeInteger(mlir::OpBuilder &builder, mlir::Location loc,
                          mlir::Value value, unsigned width,
                          Extension extension = Extension::Zero);

/// Returns the integer with the bits of `value`, an integer or a pointer.
mlir::Value toBits(mlir::OpBuilder &builder, mlir::Location loc,
                   mlir::Value value);

/// Returns the value that a load of `type`, which is no aggregate, would find
/// at `byteOffset` if the integer `bits` lay in memory.
mlir::Value fromBits(mlir::OpBuilder &builder, mlir::Location loc,
                     mlir::Value bits, unsigned byteOffset, mlir::Type type);

mlir::Value offsetPointer(mlir::OpBuilder &builder, mlir::Location loc,
                          mlir::Value pointer, int64_t byteOffset);

mlir::Value castPointer(mlir::OpBuilder &builder, mlir::Location loc,
                        mlir::Value pointer, unsigned addressSpace);

/// Reads `pieces` with `kabi.implicit`, and joins them into a value of `type`.
mlir::Value readImplicitPieces(mlir::OpBuilder &builder, mlir::Location loc,
                               llvm::ArrayRef<ImplicitPiece> pieces,
                               mlir::Type type);

} // namespace kabi

#endif // KABI_DIALECT_BUILDERS_H
