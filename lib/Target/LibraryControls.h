//===- LibraryControls.h - How the device libraries compile -----*- C++ -*-===//

#ifndef KABI_LIB_TARGET_LIBRARYCONTROLS_H
#define KABI_LIB_TARGET_LIBRARYCONTROLS_H

#include "kabi/Target/Backend.h"

namespace kabi {

/// Returns the liberties that every call of an undefined function allows. Clang
/// would have chosen its libraries' controls by the flags that these come from.
MathFlags getAllowedMath(const llvm::Module &module);

/// The libraries ask how they are compiled through constants. ROCm has a file
/// for each value, which would take longer to link.
void defineLibraryControls(llvm::Module &module, TargetAttr target,
                           MathFlags allowed);

} // namespace kabi

#endif // KABI_LIB_TARGET_LIBRARYCONTROLS_H
