//===- Nesting.h - Finding input that nests too deeply ----------*- C++ -*-===//
//
// The parsers of LLVM and MLIR recurse without a limit, and LLVM takes
// quadratic time over a chain of named structs. These scans come first. They
// leave every other fault of the input to the parsers.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_SUPPORT_NESTING_H
#define KABI_SUPPORT_NESTING_H

#include "llvm/Support/Error.h"

#include <optional>

namespace kabi {

/// Levels of brackets, counted through named types and aliases.
inline constexpr unsigned maxInputNesting = 2048;

enum class InputKind { Mlir, LLVM };

struct DeepNesting {
  /// Where text passes the limit. Both are 0 for binary input.
  unsigned line = 0, column = 0;

  static std::string getMessage();
};

/// Scans text, bitcode or bytecode.
std::optional<DeepNesting> findDeepNesting(llvm::StringRef input,
                                           InputKind kind);

} // namespace kabi

#endif // KABI_SUPPORT_NESTING_H
