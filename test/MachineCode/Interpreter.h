//===- Interpreter.h - Run a probe kernel's machine code --------*- C++ -*-===//
//
// The backend is where the known miscompiles of kernel arguments are, so tests
// check the final code object. This runs one lane of the instructions that
// compute with integers and move them to memory. It is no emulator: it has
// little floating point and no timing, so a missing wait goes unseen.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TEST_MACHINECODE_INTERPRETER_H
#define KABI_TEST_MACHINECODE_INTERPRETER_H

#include "kabi/Object/CodeObject.h"

#include <array>
#include <map>

namespace kabi::machine_code {

enum class Entry {
  /// Firmware that does not preload: those registers are unset, and the
  /// prologue runs. A chip whose kernels have no prologue always preloads.
  Start,
  /// Firmware that preloads, and skips the prologue.
  Preloaded,
};

/// Bytes by their address.
using Memory = std::map<uint64_t, uint8_t>;

struct Launch {
  using Dims = std::array<uint32_t, 3>;

  /// The whole segment, with its hidden fields.
  llvm::ArrayRef<uint8_t> kernarg;
  Entry entry = Entry::Preloaded;
  /// What the dispatch packet says. The grid is counted in work-items.
  Dims gridSize = {1, 1, 1};
  Dims groupSize = {1, 1, 1};
  uint16_t gridDims = 3;
  /// The work-item that runs.
  Dims groupId = {0, 0, 0};
  Dims workItemId = {0, 0, 0};
  /// Global memory that the kernel may read.
  Memory memory;
  /// What other memory holds: from each address on, eight bytes that repeat.
  std::map<uint64_t, uint64_t> patterns;
};

/// Returns the kernel called `name`, or else the one whose source has that
/// name, or else null.
const object::Kernel *findKernel(const object::CodeObject &object,
                                 llvm::StringRef name);

/// Runs `kernel`, of `object`, which was read from `file` and is linked if the
/// kernel makes calls, and returns the bytes that it stored to global
/// memory. Fails on an unknown instruction, and if a store, an address or a
/// branch depends on an unset register or on bytes outside the segment.
/// Thread-safe.
llvm::Expected<Memory> interpret(llvm::StringRef file,
                                 const object::CodeObject &object,
                                 const object::Kernel &kernel,
                                 const Launch &launch);

struct Trace {
  /// Each instruction that ran, with `s_endpgm`.
  std::vector<std::string> instructions;
  /// Only the addresses are to be trusted.
  Memory stored;
};

/// Like `interpret`, for real kernels, of which only the path is wanted. An
/// unknown instruction's result is undefined, and may be stored, but a branch
/// or an address still must not depend on it. Other lanes hold what this one
/// does, and LDS starts as zero.
llvm::Expected<Trace> trace(llvm::StringRef file,
                            const object::CodeObject &object,
                            const object::Kernel &kernel, const Launch &launch);

} // namespace kabi::machine_code

#endif // KABI_TEST_MACHINECODE_INTERPRETER_H
