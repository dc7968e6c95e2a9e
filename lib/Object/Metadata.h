//===- Metadata.h - A code object's MessagePack note ------------*- C++ -*-===//

#ifndef KABI_LIB_OBJECT_METADATA_H
#define KABI_LIB_OBJECT_METADATA_H

#include "kabi/Object/CodeObject.h"

namespace kabi::object {

/// Sets the target of `object` and appends the kernels that `note` lists.
llvm::Error readMetadata(llvm::StringRef note, CodeObject &object);

/// Returns one note for all `units`, in which each kernel of `plan` has its
/// names and its layout. The units call it by its symbol followed by `suffix`.
llvm::Expected<std::string> finishMetadata(llvm::ArrayRef<CodeObject> units,
                                           const plan::Plan &plan,
                                           llvm::StringRef suffix);

/// Returns the linked object `bytes`, which were read as `unit`, with `notes`
/// in place of the metadata and the full plan, and without the `suffix` of
/// names.
llvm::Expected<std::string> editLinkedObject(llvm::StringRef bytes,
                                             const CodeObject &unit,
                                             llvm::StringRef notes,
                                             const plan::Plan &plan,
                                             llvm::StringRef suffix);

} // namespace kabi::object

#endif // KABI_LIB_OBJECT_METADATA_H
