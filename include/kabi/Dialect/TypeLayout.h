//===- TypeLayout.h - Sizes by LLVM's AMDGPU data layout --------*- C++ -*-===//
//
// MLIR's DataLayout disagrees with the backend on i64, i128, vectors of i1 and
// 32-bit pointers, so every size and offset in kabi comes from here.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_DIALECT_TYPELAYOUT_H
#define KABI_DIALECT_TYPELAYOUT_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class DataLayout;
} // namespace llvm

namespace mlir {
class LLVMTypeConverter;
} // namespace mlir

namespace kabi {

inline constexpr llvm::StringLiteral targetTriple = "amdgcn-amd-amdhsa";
inline constexpr unsigned maxTypeNesting = 256;

struct TypeLayout {
  /// The LLVM type that holds a value: a descriptor for a memref, i64 for an
  /// index.
  mlir::Type storage;
  /// Bytes from one array element to the next.
  uint64_t size = 0;
  uint64_t align = 1;
  /// Leading bits that hold the value.
  uint64_t bits = 0;
  llvm::SmallVector<uint64_t, 0> fieldOffsets;

  /// Bytes that a load touches.
  uint64_t getStoreSize() const { return (bits + 7) / 8; }
};

/// Returns the layout of `type`, or why no argument can have that type.
llvm::Expected<const TypeLayout &> tryGetTypeLayout(mlir::Type type);

/// Returns the layout of a type that is known to have one.
const TypeLayout &getTypeLayout(mlir::Type type);

bool isPointerIn(mlir::Type type, unsigned addressSpace);

/// A field of a struct or an element of an array.
struct Member {
  mlir::Type type;
  uint64_t offset;
};

/// Returns how many members an LLVM struct or array has; 0 for other types.
uint64_t getNumMembers(mlir::Type type);
Member getMember(mlir::Type aggregate, uint64_t index);

llvm::DataLayout getAMDGPUDataLayout();

/// Returns the integer that holds an `index` in the code around `op`.
mlir::IntegerType getIndexType(mlir::Operation *op);

/// Returns the type converter that agrees with these layouts.
std::unique_ptr<mlir::LLVMTypeConverter>
createTypeConverter(mlir::IntegerType index);

class TypeLayoutCache;
std::shared_ptr<TypeLayoutCache> createTypeLayoutCache();

} // namespace kabi

#endif // KABI_DIALECT_TYPELAYOUT_H
