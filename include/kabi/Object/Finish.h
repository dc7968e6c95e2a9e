//===- Finish.h - From a backend's objects to a code object -----*- C++ -*-===//
//
// A backend describes the machine arguments of a lowered kernel, which only
// tile its segment. Finishing puts the layout in their place, from the full
// form of the plan alone, so the backend may be any compiler's.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_OBJECT_FINISH_H
#define KABI_OBJECT_FINISH_H

#include "kabi/Object/CodeObject.h"

namespace kabi {

/// Ends the names of the kernels in emitted LLVM IR, so that no launcher finds
/// them in an object that was not finished.
inline constexpr llvm::StringLiteral loweredSuffix = ".lowered";

namespace object {

/// A fault of the kernel that the plan exports as `symbol`.
struct KernelError : llvm::ErrorInfo<KernelError, llvm::StringError> {
  KernelError(std::string symbol, const llvm::Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()),
        symbol(std::move(symbol)) {}

  static inline char ID;
  std::string symbol;
};

using Linker = llvm::function_ref<llvm::Expected<std::string>(
    llvm::ArrayRef<std::string> objects)>;

/// Returns one code object, checked against `plan`, for relocatable objects in
/// which each kernel's name is its symbol followed by `suffix`.
llvm::Expected<std::string> finish(llvm::ArrayRef<std::string> objects,
                                   const plan::Plan &plan, Linker link,
                                   llvm::StringRef suffix = "");

/// Finishes an object that was compiled from emitted LLVM IR, and so carries
/// its plan in a note. It may be linked already, and then gets no second names.
llvm::Expected<std::string> finish(llvm::StringRef object, Linker link);

/// Gives a backend's assembly the names and notes of `finished`, an object with
/// the same kernels.
std::string finishAssembly(llvm::StringRef text, const CodeObject &finished);

/// Returns one note as it lies in a note section.
std::string encodeNote(llvm::StringRef owner, uint32_t type,
                       llvm::StringRef descriptor);

} // namespace object
} // namespace kabi

#endif // KABI_OBJECT_FINISH_H
