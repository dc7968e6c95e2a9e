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

Expected<FoundObjects> kabi::object::findInData(StringRef file) {
  FoundObjects found;
  while (!(file = file.substr(file.find(ELF::ElfMagic))).empty()) {
    uint64_t size = 0;
    if (std::optional<ELF::Elf64_Ehdr> header = readHeader(file)) {
      // Linkers put the section headers last.
      size = header->e_shoff + header->e_shnum * sizeof(ELF::Elf64_Shdr);
      found.objects.emplace_back(file.take_front(size), "data");
    }
    file = file.substr(std::max<uint64_t>(size, 1));
  }
  if (found.objects.empty())
    return createStringError(
        "not an AMDGPU code object, and has no .hip_fatbin section");
  return found;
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
