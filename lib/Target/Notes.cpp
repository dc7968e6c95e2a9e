//===- Notes.cpp - The notes and symbols of relocatable objects -----------===//

#include "Notes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::object;

static const ELF64LE::Shdr &getSection(const ELF64LEFile &file,
                                       StringRef name) {
  return *find_if(cantFail(file.sections()), [&](const ELF64LE::Shdr &section) {
    return cantFail(file.getSectionName(section)) == name;
  });
}

/// Appends `contents` to the file, so that nothing else moves.
static void replaceSection(std::string &object, StringRef name,
                           StringRef contents) {
  size_t offset = alignTo(object.size(), 8);
  object.resize(offset);
  object += contents;
  auto &section = const_cast<ELF64LE::Shdr &>(
      getSection(cantFail(ELF64LEFile::create(object)), name));
  section.sh_offset = offset;
  section.sh_size = contents.size();
}

StringRef kabi::getMetadataNote(StringRef object) {
  auto file = cantFail(ELF64LEFile::create(object));
  StringRef metadata;
  Error error = Error::success();
  for (const ELF64LE::Note &note : file.notes(getSection(file, ".note"), error))
    if (note.getType() == ELF::NT_AMDGPU_METADATA)
      metadata = note.getDescAsStringRef(4);
  cantFail(std::move(error));
  return metadata;
}

std::string kabi::encodeNote(StringRef owner, uint32_t type,
                             StringRef descriptor) {
  const support::ulittle32_t header[] = {
      support::ulittle32_t(owner.size() + 1),
      support::ulittle32_t(descriptor.size()), support::ulittle32_t(type)};
  std::string note(reinterpret_cast<const char *>(header), sizeof(header));
  note += owner;
  note.resize(alignTo(note.size() + 1, 4));
  note += descriptor;
  note.resize(alignTo(note.size(), 4));
  return note;
}

void kabi::replaceNotes(std::string &object, StringRef notes) {
  replaceSection(object, ".note", notes);
}

void kabi::addAliases(std::string &object, const SymbolAliases &aliases) {
  auto file = cantFail(ELF64LEFile::create(object));
  const ELF64LE::Shdr &table = getSection(file, ".symtab");
  StringRef oldNames = cantFail(file.getStringTableForSymtab(table));
  std::string names = oldNames.str();
  std::string symbols =
      toStringRef(cantFail(file.getSectionContents(table))).str();
  for (ELF64LE::Sym symbol : cantFail(file.symbols(&table))) {
    auto alias = aliases.find(cantFail(symbol.getName(oldNames)));
    if (alias == aliases.end() || symbol.isUndefined())
      continue;
    symbol.st_name = names.size();
    symbol.setBinding(ELF::STB_GLOBAL);
    symbol.setVisibility(ELF::STV_PROTECTED);
    names += alias->second + '\0';
    symbols.append(reinterpret_cast<const char *>(&symbol), sizeof(symbol));
  }
  replaceSection(object, ".symtab", symbols);
  replaceSection(object, ".strtab", names);
}
