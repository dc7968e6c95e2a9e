//===- HostValues.h - Device bytes in host code -----------------*- C++ -*-===//
//
// The runtime copies each operand of a launch from where host code stored it,
// and the host's data layout is not the device's. These functions make values
// that any little-endian, 64-bit host stores as the bytes that the device
// expects. They use no stack.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_CONVERSION_HOSTVALUES_H
#define KABI_CONVERSION_HOSTVALUES_H

#include "kabi/Runtime/Plan.h"
#include "mlir/IR/Builders.h"

#include <map>

namespace kabi {

/// Returns `value`, whose type has a `TypeLayout`, in its storage type.
mlir::Value toStorage(mlir::OpBuilder &builder, mlir::Location loc,
                      mlir::Value value);

/// Returns the integer that has the bits of `value`, which is no aggregate.
mlir::Value toInteger(mlir::OpBuilder &builder, mlir::Location loc,
                      mlir::Value value);

/// Returns a launch size, which is an `index` or an integer, as an `i64`.
mlir::Value widenSize(mlir::OpBuilder &builder, mlir::Location loc,
                      mlir::Value size);

/// Returns the fields of a memref's descriptor. Only an unrealized cast gets at
/// the allocated pointer, so without `needsAllocated` the aligned one stands
/// in.
llvm::SmallVector<mlir::Value> unpackMemRef(mlir::OpBuilder &builder,
                                            mlir::Location loc,
                                            mlir::Value memref,
                                            bool needsAllocated);

/// Returns `size` bytes of `value`, which has a storage type, as the device
/// lays it out. Padding and spare bits are zero.
mlir::Value extractBytes(mlir::OpBuilder &builder, mlir::Location loc,
                         mlir::Value value, uint64_t offset, uint64_t size);

/// Returns `size` bytes of the memory at `address`, which need not be aligned.
mlir::Value loadBytes(mlir::OpBuilder &builder, mlir::Location loc,
                      mlir::Value address, uint64_t offset, uint64_t size);

/// Returns one value for results of the above, by their offsets. Gaps are zero.
mlir::Value joinBytes(mlir::OpBuilder &builder, mlir::Location loc,
                      const std::map<uint32_t, mlir::Value> &pieces);

/// Returns the value of each step, as an `i64`. `read` gives bytes of an
/// argument as `extractBytes` does.
llvm::SmallVector<mlir::Value>
buildSteps(mlir::OpBuilder &builder, mlir::Location loc,
           llvm::ArrayRef<plan::Step> steps,
           llvm::function_ref<mlir::Value(const plan::Slot &)> read);

/// Whether a host may put the members of `type` elsewhere than the device does.
bool hasOtherHostLayout(mlir::Type type);

} // namespace kabi

#endif // KABI_CONVERSION_HOSTVALUES_H
