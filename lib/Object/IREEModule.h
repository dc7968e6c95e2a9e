//===- IREEModule.h - The code objects in a .vmfb ---------------*- C++ -*-===//

#ifndef KABI_LIB_OBJECT_IREEMODULE_H
#define KABI_LIB_OBJECT_IREEMODULE_H

#include "kabi/Object/Bundle.h"

namespace kabi::object {

bool isIREEModule(llvm::StringRef bytes);

/// Finding none is an error.
llvm::Expected<FoundObjects> findIREEObjects(llvm::StringRef bytes);

} // namespace kabi::object

#endif // KABI_LIB_OBJECT_IREEMODULE_H
