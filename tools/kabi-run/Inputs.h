//===- Inputs.h - The arguments and buffers of a run ------------*- C++ -*-===//

#ifndef KABI_TOOLS_KABI_RUN_INPUTS_H
#define KABI_TOOLS_KABI_RUN_INPUTS_H

#include "kabi/Dialect/KABIDialect.h"
#include "kabi/Run/Call.h"

namespace kabi {

using Bytes = std::vector<uint8_t>;

inline constexpr uint64_t maxBufferSize = 1 << 28;

/// A buffer, and how to print it.
struct TypedBuffer {
  std::string name;
  uint64_t address;
  mlir::Type element;
};

struct Inputs {
  /// Appends a source argument; a memref is given as its descriptor.
  void append(ArgumentAttr argument, llvm::ArrayRef<uint8_t> bytes);
  /// Returns the address of `size` more bytes of dynamic LDS.
  uint32_t allocateLds(uint32_t size);

  run::Call call;
  exec::DeviceMemory memory = {};
  std::vector<TypedBuffer> buffers = {};
};

/// Returns the name of argument `index`, or else `arg<index>`.
std::string getArgumentName(mlir::ArrayAttr signature, unsigned index);

/// Bits count from the start of `bytes`, which grows as needed.
void writeBits(Bytes &bytes, uint64_t offset, const llvm::APInt &value);
llvm::APInt readBits(llvm::ArrayRef<uint8_t> bytes, uint64_t offset,
                     unsigned width);

/// Where the elements of a memref lie.
struct MemRefView {
  /// Strides and an offset that `type` leaves open are the densest possible.
  MemRefView(mlir::MemRefType type, llvm::ArrayRef<int64_t> shape);
  /// Saturates.
  uint64_t countElements() const;
  Bytes getDescriptor(ArgumentAttr argument, uint64_t address) const;

  mlir::MemRefType type;
  int64_t offset;
  llvm::SmallVector<int64_t> shape, strides;
};

/// Reads one value for each argument, in the syntax of docs/run.md.
llvm::Error parseArguments(mlir::ArrayAttr signature,
                           llvm::ArrayRef<std::string> values, Inputs &inputs);

/// Makes up arguments. Nothing says what a kernel expects behind a pointer, so
/// successive trials fill the buffers with different kinds of value.
llvm::Error makeArguments(mlir::ArrayAttr signature, uint64_t seed,
                          unsigned trial, Inputs &inputs);
inline constexpr unsigned numTrials = 6;

/// Prints at most `limit` elements of each buffer that holds numbers.
void printBuffers(const Inputs &inputs, uint64_t limit, llvm::raw_ostream &os);

} // namespace kabi

#endif // KABI_TOOLS_KABI_RUN_INPUTS_H
