//===- Cut.h - Parting a kernel's slice from its body -----------*- C++ -*-===//
//
// The slice of a kernel is what depends only on its arguments and on dispatch
// values, and may be worked out before anything else: loads from the segment,
// the implicit block and the packet, copies of arguments, and integer and
// address arithmetic. The cut decides nothing about a layout. It only moves the
// slice out, and says what LLVM's analyses know of the rest.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LLVMIR_CUT_H
#define KABI_LLVMIR_CUT_H

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Function.h"

namespace kabi {

struct Cut {
  /// Has the kernel's name and attributes, and takes the operands.
  llvm::Function *body;
  /// Values of the slice, in the order in which the body's effects need them.
  /// One of which the body ignores a half has that half masked off.
  llvm::SmallVector<llvm::Value *> operands;
  /// For the addresses among them that are only read, the offsets that may be.
  llvm::DenseMap<llvm::Value *, llvm::ConstantRange> reads;
};

/// The attribute of a body that is worth optimising once more when it is back
/// in its kernel.
inline constexpr llvm::StringLiteral reoptimizeName = "kabi-reoptimize";

/// Leaves `kernel` with no name, and with one block that holds its slice.
Cut cutKernel(llvm::Function &kernel);

} // namespace kabi

#endif // KABI_LLVMIR_CUT_H
