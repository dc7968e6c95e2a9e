//===- Bundle.cpp - Find the code objects in a file -----------------------===//
//
// LLVM's own OffloadBundle reader trusts the sizes and the version that a file
// states, and never returns from a section that does not start with a bundle.
//
//===----------------------------------------------------------------------===//

#include "kabi/Object/Bundle.h"

#include "IREEModule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;
using namespace kabi::object;
using ElfFile = llvm::object::ELF64LEFile;

static constexpr StringLiteral plainMagic = "__CLANG_OFFLOAD_BUNDLE__";
static constexpr StringLiteral compressedMagic = "CCOB";

static Error truncated(const Twine &what, Error cause = Error::success()) {
  consumeError(std::move(cause));
  return createStringError("an offload bundle ends inside " + what);
}

/// Reads the bundle that `bytes` starts with, and returns its size.
static Expected<uint64_t> readPlainBundle(StringRef bytes,
                                          FoundObjects &found) {
  DataExtractor data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor cursor(plainMagic.size());
  uint64_t count = data.getU64(cursor), end = 0, total = 0;
  for (; cursor && count; --count) {
    uint64_t offset = data.getU64(cursor), size = data.getU64(cursor);
    StringRef id = data.getBytes(cursor, data.getU64(cursor));
    if (!cursor)
      break;
    if (offset > bytes.size() || size > bytes.size() - offset)
      return truncated("its entry '" + id + "'");
    end = std::max(end, offset + size);
    // Entries that name the same bytes again would multiply the work.
    if ((total += size) > end)
      return createStringError("the entries of an offload bundle overlap");
    // The others are the host's placeholder, bitcode or SPIR-V.
    StringRef entry = bytes.substr(offset, size);
    if (id.contains("amdgcn-amd-amdhsa") && entry.starts_with(ELF::ElfMagic))
      found.objects.emplace_back(entry, id);
  }
  if (!cursor)
    return truncated("its header", cursor.takeError());
  return std::max(end, cursor.tell());
}

static Error decompress(uint16_t method, ArrayRef<uint8_t> input,
                        WritableMemoryBuffer &output) {
  if (method > uint16_t(compression::Format::Zstd))
    return createStringError("unknown method %u", method);
  auto format = compression::Format(method);
  if (const char *reason = compression::getReasonIfUnsupported(format))
    return createStringError(Twine(reason));
  auto *start = reinterpret_cast<uint8_t *>(output.getBufferStart());
  size_t size = output.getBufferSize();
  if (Error error = format == compression::Format::Zstd
                        ? compression::zstd::decompress(input, start, size)
                        : compression::zlib::decompress(input, start, size))
    return error;
  if (size != output.getBufferSize())
    return createStringError("it is shorter than its header says");
  return Error::success();
}

/// Reads the bundle that `bytes` starts with, and returns its size.
static Expected<uint64_t> readCompressedBundle(StringRef bytes, uint64_t limit,
                                               uint64_t &expanded,
                                               FoundObjects &found) {
  DataExtractor data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor cursor(compressedMagic.size());
  uint16_t version = data.getU16(cursor), method = data.getU16(cursor);
  if (cursor && (version < 1 || version > 3))
    return createStringError("compressed offload bundle version %u is not "
                             "supported; versions 1 to 3 are",
                             version);
  unsigned width = version == 3 ? 8 : 4;
  uint64_t size = version == 1 ? bytes.size() : data.getUnsigned(cursor, width);
  uint64_t plainSize = data.getUnsigned(cursor, width);
  data.skip(cursor, /*hash*/ 8);
  if (!cursor || size < cursor.tell())
    return truncated("its header", cursor.takeError());
  if (size > bytes.size())
    return truncated("its compressed data");
  if (plainSize > limit - expanded)
    return createStringError("the compressed offload bundles expand to more "
                             "than the limit of " +
                             Twine(limit >> 20) + " MiB");
  // At best, zstd stores a block of 128 KiB in 4 bytes.
  if (plainSize / (32 << 10) > size)
    return createStringError("an offload bundle of " + Twine(size) +
                             " bytes cannot expand to " + Twine(plainSize));
  expanded += plainSize;

  // Left uninitialised, so that a false size costs no memory.
  auto plain = WritableMemoryBuffer::getNewUninitMemBuffer(plainSize);
  if (!plain)
    return createStringError("no memory for an offload bundle of " +
                             Twine(plainSize) + " bytes");
  if (Error error = decompress(
          method, arrayRefFromStringRef(bytes.slice(cursor.tell(), size)),
          *plain))
    return createStringError("cannot decompress an offload bundle: " +
                             toString(std::move(error)));
  StringRef contents =
      found.storage.emplace_back(std::move(plain))->getBuffer();
  if (!contents.starts_with(plainMagic))
    return createStringError("compressed data holds no offload bundle");
  if (Error error = readPlainBundle(contents, found).takeError())
    return error;
  return size;
}

/// A linker joins the bundles of its inputs, with zeros between them.
static Error readBundles(StringRef bytes, uint64_t limit, FoundObjects &found) {
  uint64_t expanded = 0;
  for (StringRef rest = bytes; !(rest = rest.ltrim('\0')).empty();) {
    bool isPlain = rest.starts_with(plainMagic);
    if (!isPlain && !rest.starts_with(compressedMagic))
      return createStringError("expected an offload bundle at byte " +
                               Twine(bytes.size() - rest.size()) +
                               " of the fat binary");
    Expected<uint64_t> size =
        isPlain ? readPlainBundle(rest, found)
                : readCompressedBundle(rest, limit, expanded, found);
    if (!size)
      return size.takeError();
    rest = rest.drop_front(*size);
  }
  return Error::success();
}

static Expected<ArrayRef<uint8_t>> findFatBinary(const ElfFile &host) {
  Expected<ElfFile::Elf_Shdr_Range> sections = host.sections();
  if (!sections)
    return sections.takeError();
  Expected<StringRef> names = host.getSectionStringTable(*sections);
  if (!names)
    return names.takeError();
  for (const ElfFile::Elf_Shdr &section : *sections) {
    Expected<StringRef> name = host.getSectionName(section, *names);
    if (!name)
      return name.takeError();
    if (*name == ".hip_fatbin" && section.sh_type != ELF::SHT_NOBITS)
      return host.getSectionContents(section);
  }
  return createStringError(
      "not an AMDGPU code object, and has no .hip_fatbin section");
}

Expected<FoundObjects> kabi::object::findCodeObjects(MemoryBufferRef file,
                                                     uint64_t expansionLimit) {
  FoundObjects found;
  StringRef bytes = file.getBuffer();
  if (isIREEModule(bytes))
    return findIREEObjects(bytes);
  if (bytes.starts_with("\177ELF\2\1")) {
    Expected<ElfFile> elf = ElfFile::create(bytes);
    if (!elf)
      return elf.takeError();
    if (elf->getHeader().e_machine == ELF::EM_AMDGPU) {
      found.objects.push_back(file);
      return found;
    }
    Expected<ArrayRef<uint8_t>> section = findFatBinary(*elf);
    if (!section)
      return section.takeError();
    bytes = toStringRef(*section);
  } else if (!bytes.starts_with(plainMagic) &&
             !bytes.starts_with(compressedMagic)) {
    return createStringError(
        "not a code object, an offload bundle or a 64-bit ELF file");
  }
  if (Error error = readBundles(bytes, expansionLimit, found))
    return error;
  if (found.objects.empty())
    return createStringError("the offload bundles hold no AMDGPU code object");
  return found;
}
