//===- Embedded.h - Code objects that no table lists ------------*- C++ -*-===//

#ifndef KABI_LIB_OBJECT_EMBEDDED_H
#define KABI_LIB_OBJECT_EMBEDDED_H

#include "kabi/Object/Bundle.h"

namespace kabi::object {

/// Finds the objects that a host's ELF file holds as plain data, as the
/// programs that MLIR makes do.
llvm::Expected<FoundObjects> findInData(llvm::StringRef file);

bool isIREEModule(llvm::StringRef file);

/// Finds the objects of a .vmfb without its schemas, which differ by release
/// and by driver.
llvm::Expected<FoundObjects> findInIREEModule(llvm::StringRef file);

/// Finds the objects of `gpu.binary` operations. MLIR's bytecode holds them as
/// its text does, and no parser is needed, so any version and dialect will do.
llvm::Expected<FoundObjects> findInStringLiterals(llvm::StringRef file);

} // namespace kabi::object

#endif // KABI_LIB_OBJECT_EMBEDDED_H
