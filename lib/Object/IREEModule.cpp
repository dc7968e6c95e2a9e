//===- IREEModule.cpp - The code objects in a .vmfb -----------------------===//
//
// The schemas around the objects differ by release and by driver, but each
// object lies whole and uncompressed in the file.
//
//===----------------------------------------------------------------------===//

#include "IREEModule.h"

#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace kabi::object;
using ElfFile = llvm::object::ELF64LEFile;

bool kabi::object::isIREEModule(StringRef bytes) {
  // A flatbuffer that follows its size, alone or as the first file of a ZIP.
  return bytes.substr(8, 4) == "IREE" ||
         (bytes.starts_with("PK\3\4") && bytes.substr(30, 9) == "module.fb");
}

Expected<FoundObjects> kabi::object::findIREEObjects(StringRef bytes) {
  FoundObjects found;
  for (size_t at = 0;
       (at = bytes.find("\177ELF\2\1\1\100", at)) != StringRef::npos;) {
    StringRef rest = bytes.drop_front(at);
    ElfFile::Elf_Ehdr header = {};
    std::memcpy(&header, rest.data(), std::min(sizeof(header), rest.size()));
    if (header.e_machine != ELF::EM_AMDGPU) {
      ++at;
      continue;
    }
    // Linkers put the section headers last.
    uint64_t size = SaturatingAdd<uint64_t>(
        header.e_shoff, header.e_shnum * sizeof(ElfFile::Elf_Shdr));
    if (size < sizeof(header) || size > rest.size())
      return createStringError("the IREE module ends inside the code object at "
                               "byte " +
                               Twine(at));
    // The copy is aligned.
    found.objects.push_back(
        *found.storage.emplace_back(MemoryBuffer::getMemBufferCopy(
            rest.take_front(size),
            "executable " + Twine(found.objects.size()))));
    at += size;
  }
  if (found.objects.empty())
    return createStringError("the IREE module holds no AMDGPU code object");
  return found;
}
