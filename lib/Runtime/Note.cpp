//===- Note.cpp - Finding the launch plan in a code object ----------------===//

#include "LittleEndian.h"
#include "kabi/Runtime/MessagePack.h"
#include "kabi/Runtime/Plan.h"

#include <elf.h>
#include <unordered_set>

using namespace kabi;
using namespace kabi::plan;

static Error corrupt(const std::string &reason) {
  return {Error::Malformed, "truncated or corrupt code object: " + reason};
}

static std::optional<std::string_view> slice(std::string_view bytes,
                                             uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    return std::nullopt;
  return bytes.substr(offset, size);
}

/// Returns the note segments, where a loader looks too. Everything that the
/// headers mention must be there, so that a truncated file is never accepted.
static Result<std::vector<Elf64_Phdr>> getNoteSegments(std::string_view file) {
  if (file.substr(0, SELFMAG) != ELFMAG)
    return Error{Error::Malformed, "not a code object: it is not an ELF file"};
  if (file.size() < sizeof(Elf64_Ehdr))
    return corrupt("the ELF header is incomplete");
  auto header = load<Elf64_Ehdr>(file.data());
  if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_machine != EM_AMDGPU)
    return Error{Error::Malformed,
                 "not a code object: it is an ELF file for another machine"};
  if (header.e_type != ET_DYN)
    return Error{Error::Malformed, "not a code object: it is not linked"};
  if (!slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)))
    return corrupt("the section headers lie outside the file");
  std::optional<std::string_view> table =
      slice(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  if (!table || header.e_phentsize != sizeof(Elf64_Phdr))
    return corrupt("the program headers cannot be read");

  std::vector<Elf64_Phdr> segments;
  uint64_t noteBytes = 0;
  for (; !table->empty(); table->remove_prefix(sizeof(Elf64_Phdr))) {
    auto segment = load<Elf64_Phdr>(table->data());
    if (!slice(file, segment.p_offset, segment.p_filesz))
      return corrupt("a segment lies outside the file");
    if (segment.p_type != PT_NOTE)
      continue;
    // Keeps the search linear in the size of the file.
    noteBytes += segment.p_filesz;
    if (noteBytes > file.size())
      return corrupt("the note segments overlap");
    segments.push_back(segment);
  }
  return segments;
}

/// Gives Error::NoPlan if there is no such note.
static Result<std::string_view>
findDescriptor(std::string_view codeObject, std::string owner, uint32_t type) {
  Result<std::vector<Elf64_Phdr>> segments = getNoteSegments(codeObject);
  if (!segments)
    return segments.error();

  owner += '\0';
  for (const Elf64_Phdr &segment : *segments) {
    std::string_view notes =
        codeObject.substr(segment.p_offset, segment.p_filesz);
    uint64_t mask = segment.p_align == 8 ? 7 : 3;
    auto alignUp = [&](uint64_t offset) { return (offset + mask) & ~mask; };
    for (uint64_t offset = 0; offset < notes.size();) {
      if (!slice(notes, offset, sizeof(Elf64_Nhdr)))
        return corrupt("a note's header is incomplete");
      auto note = load<Elf64_Nhdr>(&notes[offset]);
      uint64_t nameOffset = offset + sizeof(Elf64_Nhdr);
      uint64_t descriptorOffset = alignUp(nameOffset + note.n_namesz);
      std::optional<std::string_view> descriptor =
          slice(notes, descriptorOffset, note.n_descsz);
      if (!descriptor)
        return corrupt("a note runs past the end of its segment");
      if (note.n_type == type &&
          notes.substr(nameOffset, note.n_namesz) == owner)
        return *descriptor;
      offset = alignUp(descriptorOffset + note.n_descsz);
    }
  }
  return Error{Error::NoPlan,
               "the code object has no launch plan: kabi did not compile it"};
}

Result<std::string_view> plan::findNote(std::string_view codeObject) {
  return findDescriptor(codeObject, std::string(noteOwner), noteType);
}

/// Returns the names of the kernels that have `.uniform_work_group_size`, as
/// far as `metadata` can be read.
static std::unordered_set<std::string_view>
findWholeGroupKernels(std::string_view metadata) {
  std::unordered_set<std::string_view> names;
  MessagePackReader reader(metadata);
  auto readKernel = [&] {
    std::string_view name;
    bool isUniform = false;
    reader.readMap({}, [&](std::string_view key) {
      if (key == ".name")
        name = reader.readString();
      else if (key == ".uniform_work_group_size")
        isUniform = reader.readBool();
      else
        reader.skip();
    });
    if (isUniform)
      names.insert(name);
  };
  reader.readMap({}, [&](std::string_view key) {
    key == "amdhsa.kernels" ? reader.readArray(readKernel) : reader.skip();
  });
  return names;
}

Result<Plan> plan::read(std::string_view codeObject) {
  Result<std::string_view> stored = findNote(codeObject);
  if (!stored)
    return stored.error();
  Result<Plan> plan = decode(*stored);
  constexpr uint32_t metadataType = 32; // NT_AMDGPU_METADATA
  Result<std::string_view> metadata =
      findDescriptor(codeObject, "AMDGPU", metadataType);
  if (plan && metadata) {
    auto symbols = findWholeGroupKernels(*metadata);
    for (Kernel &kernel : (*plan).kernels)
      kernel.needsWholeGroups = symbols.count(kernel.symbol);
  }
  return plan;
}
