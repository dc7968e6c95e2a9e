//===- Embedded.cpp - Code objects that no table lists --------------------===//

#include "Embedded.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace kabi::object;

/// Returns the header that `bytes` start with, if it is a code object's.
static std::optional<ELF::Elf64_Ehdr> readHeader(StringRef bytes) {
  ELF::Elf64_Ehdr header;
  if (bytes.size() < sizeof(header))
    return std::nullopt;
  memcpy(&header, bytes.data(), sizeof(header));
  if (header.e_machine != ELF::EM_AMDGPU || header.e_ehsize != sizeof(header))
    return std::nullopt;
  return header;
}

/// Finds the objects that lie whole and uncompressed in `file`. Each is called
/// `noun` and its number.
static Expected<FoundObjects> scan(StringRef file, StringRef noun,
                                   StringRef ifNone) {
  FoundObjects found;
  for (size_t at = 0; (at = file.find(ELF::ElfMagic, at)) != StringRef::npos;) {
    StringRef rest = file.drop_front(at);
    std::optional<ELF::Elf64_Ehdr> header = readHeader(rest);
    if (!header) {
      ++at;
      continue;
    }
    // Linkers put the section headers last.
    uint64_t size = SaturatingAdd<uint64_t>(
        header->e_shoff, header->e_shnum * sizeof(ELF::Elf64_Shdr));
    if (size < sizeof(*header) || size > rest.size())
      return createStringError("the file ends inside the code object at byte " +
                               Twine(at));
    // The copy is aligned.
    found.objects.push_back(
        *found.storage.emplace_back(MemoryBuffer::getMemBufferCopy(
            rest.take_front(size), noun + " " + Twine(found.objects.size()))));
    at += size;
  }
  if (found.objects.empty())
    return createStringError(ifNone);
  return found;
}

Expected<FoundObjects> kabi::object::findInData(StringRef file) {
  return scan(file, "object",
              "not an AMDGPU code object, and has no .hip_fatbin section");
}

bool kabi::object::isIREEModule(StringRef file) {
  // A flatbuffer that follows its size, alone or as the first file of a ZIP.
  return file.substr(8, 4) == "IREE" ||
         (file.starts_with("PK\3\4") && file.substr(30, 9) == "module.fb");
}

Expected<FoundObjects> kabi::object::findInIREEModule(StringRef file) {
  return scan(file, "executable",
              "the IREE module holds no AMDGPU code object");
}

/// Consumes the contents of a literal, up to its closing quote.
static std::string unescape(StringRef &text) {
  std::string bytes;
  while (!text.empty() && text.front() != '"') {
    uint8_t byte = text.front();
    size_t length = 1;
    if (byte == '\\' && text.size() > 2) {
      bool isHex = tryGetHexFromNibbles(text[1], text[2], byte);
      length = isHex ? 3 : 2;
      if (!isHex)
        byte = text[1] == 'n' ? '\n' : text[1] == 't' ? '\t' : text[1];
    }
    bytes += byte;
    text = text.drop_front(length);
  }
  return bytes;
}

Expected<FoundObjects> kabi::object::findInStringLiterals(StringRef file) {
  FoundObjects found;
  for (StringRef rest = file;
       !(rest = rest.substr(rest.find(R"("\7FELF)")).substr(1)).empty();) {
    std::string bytes = unescape(rest);
    if (readHeader(bytes))
      found.objects.push_back(*found.storage.emplace_back(
          MemoryBuffer::getMemBufferCopy(bytes, "gpu.binary")));
  }
  if (found.objects.empty())
    return createStringError(
        file.contains("gpu.object")
            ? "no gpu.binary holds an AMDGPU code object"
            : "not a code object, an offload bundle or a 64-bit ELF file, nor "
              "MLIR with a gpu.binary");
  return found;
}
