//===- DeviceLibs.h - Linking ROCm's device libraries -----------*- C++ -*-===//

#ifndef KABI_TARGET_DEVICELIBS_H
#define KABI_TARGET_DEVICELIBS_H

#include "kabi/Target/Backend.h"
#include "llvm/ADT/StringSet.h"

namespace kabi {

/// Defines as many of the functions that `module` declares as the target's
/// `link` files and the device libraries can. `module` says which code object
/// version it is for. Declarations that nothing uses count only `evenIfUnused`.
llvm::LogicalResult linkDeviceLibs(llvm::Module &module, TargetAttr target,
                                   mlir::Location loc,
                                   bool evenIfUnused = false);

/// Returns the symbols of the target's `link` files that would stand for the
/// input's own, if that had any of their names.
llvm::FailureOr<llvm::StringSet<>> getLibraryNames(TargetAttr target,
                                                   mlir::Location loc);

/// Reports that `name` is defined nowhere, and where it was looked for.
mlir::InFlightDiagnostic emitUndefinedFunction(mlir::Location loc,
                                               llvm::StringRef name,
                                               TargetAttr target);

/// Fails, at the place that `locate` gives, if `module` uses a function or a
/// variable that nothing defines.
llvm::LogicalResult checkDefined(const llvm::Module &module, TargetAttr target,
                                 Locator locate);

} // namespace kabi

#endif // KABI_TARGET_DEVICELIBS_H
