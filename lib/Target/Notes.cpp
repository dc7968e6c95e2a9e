//===- Notes.cpp - The ELF notes of relocatable objects -------------------===//

#include "Notes.h"

#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::object;

static const ELF64LE::Shdr &getNoteSection(const ELF64LEFile &file) {
  return *find_if(cantFail(file.sections()), [&](const ELF64LE::Shdr &section) {
    return cantFail(file.getSectionName(section)) == ".note";
  });
}

StringRef kabi::getMetadataNote(StringRef object) {
  auto file = cantFail(ELF64LEFile::create(object));
  StringRef metadata;
  Error error = Error::success();
  for (const ELF64LE::Note &note : file.notes(getNoteSection(file), error))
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
  size_t offset = alignTo(object.size(), 4);
  object.resize(offset);
  object += notes;
  auto &section = const_cast<ELF64LE::Shdr &>(
      getNoteSection(cantFail(ELF64LEFile::create(object))));
  section.sh_offset = offset;
  section.sh_size = notes.size();
}
