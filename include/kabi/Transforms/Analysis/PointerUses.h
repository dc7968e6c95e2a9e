//===- PointerUses.h - What is done with a pointer --------------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_ANALYSIS_POINTERUSES_H
#define KABI_TRANSFORMS_ANALYSIS_POINTERUSES_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/ConstantRange.h"

namespace kabi {

/// What is done with a pointer, and with the pointers made from it.
struct PointerUses {
  /// An operation that may do more with it than read.
  mlir::Operation *escape = nullptr;
  /// The offsets from the pointer that may be accessed.
  llvm::ConstantRange extent = llvm::ConstantRange::getEmpty(64);
};

/// Follows the given uses of one pointer through a slice. What lies beyond
/// that, such as the range of a run-time index, is known only if a `kabi.body`
/// says.
PointerUses analyzePointerUses(llvm::ArrayRef<mlir::OpOperand *> uses);
PointerUses analyzePointerUses(mlir::Value pointer);

/// Returns the part of the bytes from `begin` to `end` that a pointer to byte
/// `position` needs, if `extent` is accessed through it. The pointer itself
/// stays within that part, which keeps `inbounds` true.
std::pair<uint32_t, uint32_t> clampExtent(const llvm::ConstantRange &extent,
                                          int64_t position, uint32_t begin,
                                          uint32_t end);

/// If `op` only casts a pointer or adds a constant to it, returns that
/// constant.
std::optional<int64_t> getConstantStep(mlir::Operation *op);

/// Returns the pointer that constant steps lead to `pointer` from, and their
/// sum.
std::pair<mlir::Value, int64_t> stripConstantSteps(mlir::Value pointer);

/// Returns the address space of a pointer or of a vector of pointers.
unsigned getAddressSpace(mlir::Value pointer);

} // namespace kabi

#endif // KABI_TRANSFORMS_ANALYSIS_POINTERUSES_H
