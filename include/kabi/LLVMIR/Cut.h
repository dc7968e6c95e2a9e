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
  /// If the body has a fast path, the `Path`s that use each operand.
  llvm::SmallVector<int8_t> paths;
  /// Why it has none, or what its general path does without.
  std::string note;
};

enum Path : int8_t { GeneralPath = 1, FastPath = 2, BothPaths = 3 };

/// What only the caller knows of a kernel whose host computes values for it.
struct HostFacts {
  /// Whether the host can compute with an integer parameter. Loads from `byref`
  /// parameters need no asking.
  llvm::function_ref<bool(const llvm::Argument &)> isKnownToHost;
  /// Whether a parameter, or a load of the slice, is a size of the group.
  llvm::function_ref<bool(const llvm::Value &)> isGroupSize;
  /// The bits that an index may have when it is zero-extended from 32: all of
  /// them, or 31.
  unsigned unsignedBits;
};

/// The attribute of a body that is worth optimising once more when it is back
/// in its kernel.
inline constexpr llvm::StringLiteral reoptimizeName = "kabi-reoptimize";

/// The attribute of one that then needs only its dead code removed.
inline constexpr llvm::StringLiteral cleanUpName = "kabi-clean-up";

/// Leaves `kernel` with no name, and with one block that holds its slice.
///
/// With `host`, the body is first rewritten to leave more to the slice: it
/// multiplies where it divided, and may get a fast path. The slice then calls
/// functions named "<operation> <type>" for `kabi.guard`, `kabi.log2` and
/// `kabi.reciprocal`.
Cut cutKernel(llvm::Function &kernel, const HostFacts *host = nullptr);

} // namespace kabi

#endif // KABI_LLVMIR_CUT_H
