//===- Metadata.h - Read a code object's MessagePack note -------*- C++ -*-===//

#ifndef KABI_LIB_OBJECT_METADATA_H
#define KABI_LIB_OBJECT_METADATA_H

#include "kabi/Object/CodeObject.h"

namespace kabi::object {

/// Sets the target of `object` and appends the kernels that `note` lists.
llvm::Error readMetadata(llvm::StringRef note, CodeObject &object);

} // namespace kabi::object

#endif // KABI_LIB_OBJECT_METADATA_H
