//===- Names.h - Make untrusted names fit to show ---------------*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_NAMES_H
#define KABI_LIB_INSPECT_NAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace kabi::inspect {

/// Returns `name` demangled, or as it is if that fails or is too long to read.
std::string demangle(llvm::StringRef name);

/// Returns a name for a table's row, for each of the demangled `names`. Of a
/// long one, only what tells it from the others stays: `f<...float...>`.
std::vector<std::string> shortenNames(llvm::ArrayRef<llvm::StringRef> names);

/// Returns `text` as UTF-8, with control characters written as `\xNN`.
std::string toPrintable(llvm::StringRef text);

/// Returns a phrase such as "1 kernel" or "2 kernels".
std::string countOf(uint64_t count, llvm::StringRef noun);

} // namespace kabi::inspect

#endif // KABI_LIB_INSPECT_NAMES_H
