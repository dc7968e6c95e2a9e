//===- Lld.h - Running the linker -------------------------------*- C++ -*-===//

#ifndef KABI_TARGET_LLD_H
#define KABI_TARGET_LLD_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace kabi {

/// Runs ld.lld with `arguments`; the error is what it printed. It may keep
/// files in `scratchFolder`.
///
/// A binary links one of two definitions: lld is spawned, or is in the process,
/// which takes options for the binary's own linker.
llvm::Error runLld(llvm::ArrayRef<std::string> arguments,
                   llvm::StringRef scratchFolder);

/// Links relocatable objects into a code object.
llvm::Expected<std::string> linkObjects(llvm::ArrayRef<std::string> objects);
/// The same, with further arguments for lld.
llvm::Expected<std::string> linkObjectsWith(llvm::ArrayRef<std::string> objects,
                                            llvm::ArrayRef<std::string> flags);

} // namespace kabi

#endif // KABI_TARGET_LLD_H
