//===- LibraryFiles.h - Where the device libraries come from ----*- C++ -*-===//

#ifndef KABI_LIB_TARGET_LIBRARYFILES_H
#define KABI_LIB_TARGET_LIBRARYFILES_H

#include "kabi/Dialect/KABIDialect.h"
#include "llvm/Support/MemoryBuffer.h"

namespace kabi {

using LibraryFile = std::unique_ptr<llvm::MemoryBuffer>;

/// Returns the folder of device libraries that the user chose, or an empty
/// string for those that are built in.
std::string getDeviceLibsFolder(TargetAttr target);

mlir::FailureOr<LibraryFile> openLibrary(const llvm::Twine &path,
                                         mlir::Location loc);

/// Opens a device library, such as "ocml.bc". Returns null if the chosen folder
/// lacks it, and fails if it is too old for the chip.
mlir::FailureOr<LibraryFile>
openDeviceLib(llvm::StringRef name, TargetAttr target, mlir::Location loc);

} // namespace kabi

#endif // KABI_LIB_TARGET_LIBRARYFILES_H
