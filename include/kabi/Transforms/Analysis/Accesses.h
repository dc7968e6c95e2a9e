//===- Accesses.h - The bytes that a kernel reads ---------------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_ANALYSIS_ACCESSES_H
#define KABI_TRANSFORMS_ANALYSIS_ACCESSES_H

#include "kabi/Dialect/KABIOps.h"

namespace kabi {

/// What a `kabi.read`, `kabi.span`, `kabi.extended`, `kabi.computed` or
/// `kabi.implicit` takes from the kernarg segment.
struct Access : SlotSource {
  mlir::Operation *op = nullptr;
  uint32_t size = 0;

  bool isSpan() const { return llvm::isa<SpanOp>(op); }
};

std::optional<Access> getAccess(mlir::Operation *op);

/// Whether `op` reads an integer of an argument that the host can compute with.
bool isHostRead(mlir::Operation *op);

/// Returns, for each of `values`, its read if that is of a whole argument which
/// no other of them reads; otherwise null. Only then does what holds for the
/// value, such as `noalias` or `readonly`, hold for the argument, and back.
llvm::SmallVector<ReadOp> getSoleReads(mlir::ValueRange values);

/// Returns the operations that matter to a kernel's effects, in the order in
/// which those effects need them.
llvm::SetVector<mlir::Operation *> getOperationsByNeed(KernelOp kernel);

/// Returns the accesses among them.
llvm::SmallVector<Access> getAccessesByNeed(KernelOp kernel);

} // namespace kabi

#endif // KABI_TRANSFORMS_ANALYSIS_ACCESSES_H
