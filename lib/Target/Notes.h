//===- Notes.h - The ELF notes of relocatable objects -----------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_NOTES_H
#define KABI_LIB_TARGET_NOTES_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace kabi {

/// Returns the msgpack metadata of an object that the backend wrote.
llvm::StringRef getMetadataNote(llvm::StringRef object);

/// Returns one note as it lies in a note section.
std::string encodeNote(llvm::StringRef owner, uint32_t type,
                       llvm::StringRef descriptor);

/// Makes `notes` the contents of the note section of `object`.
void replaceNotes(std::string &object, llvm::StringRef notes);

} // namespace kabi

#endif // KABI_LIB_TARGET_NOTES_H
