//===- Notes.h - The notes and symbols of relocatable objects ---*- C++ -*-===//

#ifndef KABI_LIB_TARGET_NOTES_H
#define KABI_LIB_TARGET_NOTES_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace kabi {

/// Returns the msgpack metadata of an object that the backend wrote.
llvm::StringRef getMetadataNote(llvm::StringRef object);

/// Returns one note as it lies in a note section.
std::string encodeNote(llvm::StringRef owner, uint32_t type,
                       llvm::StringRef descriptor);

/// Makes `notes` the contents of the note section of `object`.
void replaceNotes(std::string &object, llvm::StringRef notes);

/// A second name for each of some symbols.
using SymbolAliases = std::map<std::string, std::string, std::less<>>;

/// Exports the aliases of those symbols that `object` defines.
void addAliases(std::string &object, const SymbolAliases &aliases);

} // namespace kabi

#endif // KABI_LIB_TARGET_NOTES_H
