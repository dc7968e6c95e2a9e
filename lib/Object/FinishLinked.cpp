//===- FinishLinked.cpp - Editing an object that is linked already --------===//
//
// Nothing that is loaded may move or grow. Names only get shorter, and runtimes
// read the notes from the file, so those can go to its end.
//
//===----------------------------------------------------------------------===//

#include "Metadata.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace kabi;
using ElfFile = llvm::object::ELF64LEFile;
using Section = ElfFile::Elf_Shdr;
using Symbol = ElfFile::Elf_Sym;
using Word = support::ulittle32_t;

namespace {
struct Editor {
  /// Overwrites the copy of what lies at `place` in the original.
  template <typename T>
  void write(const void *place, ArrayRef<T> values) {
    std::memcpy(&edited[static_cast<const char *>(place) - bytes.data()],
                values.data(), values.size() * sizeof(T));
  }
  Expected<std::vector<std::string>> rename(const Section &table);
  Error rehash(const Section &table, ArrayRef<std::string> names);
  Error replaceNotes(const kabi::object::CodeObject &unit, StringRef notes);

  StringRef bytes;
  const StringSet<> &kernels;
  StringRef suffix;
  ElfFile file = cantFail(ElfFile::create(bytes));
  ArrayRef<Section> sections = cantFail(file.sections());
  std::string edited = bytes.str();
};
} // namespace

/// Takes the suffix off the kernels' names. Returns the names of all symbols.
Expected<std::vector<std::string>> Editor::rename(const Section &table) {
  Expected<ArrayRef<Symbol>> symbols = file.symbols(&table);
  if (!symbols)
    return symbols.takeError();
  Expected<StringRef> strings = file.getStringTableForSymtab(table);
  if (!strings)
    return strings.takeError();
  std::vector<std::string> names;
  for (const Symbol &symbol : *symbols) {
    Expected<StringRef> old = symbol.getName(*strings);
    if (!old)
      return old.takeError();
    StringRef stem = *old, ending = stem.consume_back(".kd") ? ".kd" : "";
    bool isKernel = stem.consume_back(suffix) && kernels.contains(stem);
    std::string &name =
        names.emplace_back(isKernel ? (stem + ending).str() : old->str());
    if (isKernel)
      write(old->data(), ArrayRef(name.c_str(), name.size() + 1));
  }
  return names;
}

/// A table with one bucket fits in any, and leaves the symbols in their order.
Error Editor::rehash(const Section &table, ArrayRef<std::string> names) {
  Expected<ArrayRef<uint8_t>> contents = file.getSectionContents(table);
  if (!contents)
    return contents.takeError();
  ArrayRef old(reinterpret_cast<const Word *>(contents->data()),
               contents->size() / sizeof(Word));
  uint32_t count = names.size();
  SmallVector<uint32_t> words;
  if (table.sh_type == ELF::SHT_HASH) {
    words = {1, count, count - 1, 0};
    append_range(words, seq(count ? count - 1 : 0));
  } else if (old.size() > 1) {
    uint32_t first = old[1];
    words = {1, first, 1, 0, UINT32_MAX, UINT32_MAX, first < count ? first : 0};
    for (uint32_t i = first; i < count; ++i)
      words.push_back((llvm::object::hashGnu(names[i]) & ~1U) |
                      (i + 1 == count));
  }
  if (words.empty() || words.size() > old.size())
    return createStringError("a hash table is too small for its symbols");
  write(old.data(), ArrayRef<Word>(to_vector_of<Word>(words)));
  return Error::success();
}

Error Editor::replaceNotes(const kabi::object::CodeObject &unit,
                           StringRef notes) {
  Expected<ArrayRef<ElfFile::Elf_Phdr>> segments = file.program_headers();
  if (!segments)
    return segments.takeError();
  uint64_t start = alignTo(bytes.size(), 8);
  // Returns the size of what takes the place of a range that holds an old note.
  auto getNewSize = [&](uint64_t offset,
                        uint64_t size) -> std::optional<uint64_t> {
    if (unit.metadataNote.data() - bytes.data() - offset < size)
      return notes.size();
    if (unit.fullPlanNote.data() - bytes.data() - offset < size)
      return 0;
    return std::nullopt;
  };
  for (const ElfFile::Elf_Phdr &old : *segments) {
    std::optional<uint64_t> size = getNewSize(old.p_offset, old.p_filesz);
    if (old.p_type != ELF::PT_NOTE || !size)
      continue;
    ElfFile::Elf_Phdr segment = old;
    segment.p_offset = start;
    segment.p_filesz = *size;
    segment.p_vaddr = 0;
    segment.p_paddr = 0;
    segment.p_memsz = 0;
    write(&old, ArrayRef(segment));
  }

  // Some runtimes take the section headers for the end of the object.
  SmallVector<Section> headers(sections);
  for (Section &section : headers) {
    std::optional<uint64_t> size =
        getNewSize(section.sh_offset, section.sh_size);
    if (section.sh_type != ELF::SHT_NOTE || !size)
      continue;
    std::fill_n(&edited[section.sh_offset], uint64_t(section.sh_size), 0);
    section.sh_offset = start;
    section.sh_size = *size;
    section.sh_addr = 0;
    section.sh_flags = 0;
  }
  ElfFile::Elf_Ehdr header = file.getHeader();
  header.e_shoff = alignTo(start + notes.size(), 8);
  write(bytes.data(), ArrayRef(header));
  edited.resize(start);
  edited += notes;
  edited.resize(header.e_shoff);
  edited.append(reinterpret_cast<const char *>(headers.data()),
                headers.size_in_bytes());
  return Error::success();
}

Expected<std::string> kabi::object::editLinkedObject(StringRef bytes,
                                                     const CodeObject &unit,
                                                     StringRef notes,
                                                     const plan::Plan &plan,
                                                     StringRef suffix) {
  StringSet<> kernels;
  for (const plan::Kernel &kernel : plan.kernels)
    kernels.insert(kernel.symbol);
  Editor editor{bytes, kernels, suffix};
  auto find = [&](uint32_t type) {
    return make_filter_range(editor.sections, [type](const Section &section) {
      return section.sh_type == type;
    });
  };
  // The hash tables are of the dynamic symbols, which come last here.
  std::vector<std::string> names;
  for (uint32_t type : {ELF::SHT_SYMTAB, ELF::SHT_DYNSYM})
    for (const Section &table : find(type))
      if (Error error = editor.rename(table).moveInto(names))
        return error;
  for (uint32_t type : {ELF::SHT_HASH, ELF::SHT_GNU_HASH})
    for (const Section &table : find(type))
      if (Error error = editor.rehash(table, names))
        return error;
  if (Error error = editor.replaceNotes(unit, notes))
    return error;
  return std::move(editor.edited);
}
