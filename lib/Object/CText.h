//===- CText.h - Any bytes as C identifiers and literals --------*- C++ -*-===//

#ifndef KABI_LIB_OBJECT_CTEXT_H
#define KABI_LIB_OBJECT_CTEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace kabi {

/// Returns a string literal in printable ASCII and without trigraphs, which is
/// also harmless in a line comment.
std::string quoteForC(llvm::StringRef text);

/// Returns a short likeness of `name` that can continue an identifier.
std::string abbreviateForC(llvm::StringRef name);

/// Returns 16 hexadecimal digits that identify `text`.
std::string getDigest(llvm::StringRef text);

/// Returns distinct strings that can continue an identifier. A name that can
/// do so already is kept. Any other gets its digest, so that its result does
/// not depend on its neighbours, and differs from those in other headers.
std::vector<std::string> getIdentifierTails(llvm::ArrayRef<std::string> names);

} // namespace kabi

#endif // KABI_LIB_OBJECT_CTEXT_H
