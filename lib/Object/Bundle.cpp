//===- Bundle.cpp - Find the code objects in a file -----------------------===//
//
// LLVM's own OffloadBundle reader trusts the sizes and the version that a file
// states, and never returns from a section that does not start with a bundle.
//
//===----------------------------------------------------------------------===//

#include "kabi/Object/Bundle.h"

#include "Embedded.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"

#include <zlib.h>
#include <zstd.h>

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
  size_t first = found.objects.size();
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
    if (id.contains("amdgcn-amd-amdhsa") && entry.starts_with(ELF::ElfMagic)) {
      found.firstInBundle[found.objects.size()] = first;
      found.objects.emplace_back(entry, id);
    }
  }
  if (!cursor)
    return truncated("its header", cursor.takeError());
  return std::max(end, cursor.tell());
}

/// Expands the stream that `input` starts with, and returns its size. LLVM's
/// wrappers do not tell that, and nor does the header of version 1.
static Expected<uint64_t> decompress(uint16_t method, StringRef input,
                                     WritableMemoryBuffer &output) {
  auto *start = reinterpret_cast<uint8_t *>(output.getBufferStart());
  size_t size = output.getBufferSize(), used = input.size();
  if (method == uint16_t(compression::Format::Zlib)) {
    if (int status = uncompress2(start, &size, input.bytes_begin(), &used))
      return createStringError(Twine(zError(status)));
  } else if (method == uint16_t(compression::Format::Zstd)) {
    used = ZSTD_findFrameCompressedSize(input.data(), input.size());
    size = ZSTD_isError(used)
               ? used
               : ZSTD_decompress(start, size, input.data(), used);
    if (ZSTD_isError(size))
      return createStringError(Twine(ZSTD_getErrorName(size)));
  } else {
    return createStringError("unknown method %u", method);
  }
  if (size != output.getBufferSize())
    return createStringError("it is shorter than its header says");
  return used;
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
  Expected<uint64_t> used =
      decompress(method, bytes.slice(cursor.tell(), size), *plain);
  if (!used)
    return createStringError("cannot decompress an offload bundle: " +
                             toString(used.takeError()));
  StringRef contents =
      found.storage.emplace_back(std::move(plain))->getBuffer();
  if (!contents.starts_with(plainMagic))
    return createStringError("compressed data holds no offload bundle");
  if (Error error = readPlainBundle(contents, found).takeError())
    return error;
  return version == 1 ? cursor.tell() + *used : size;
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

/// Returns nothing if there is no such section.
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
  return ArrayRef<uint8_t>();
}

Expected<FoundObjects> kabi::object::findCodeObjects(MemoryBufferRef file,
                                                     uint64_t expansionLimit) {
  FoundObjects found;
  StringRef bytes = file.getBuffer();
  if (isIREEModule(bytes))
    return findInIREEModule(bytes);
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
    if (section->empty())
      return findInData(bytes);
    bytes = toStringRef(*section);
  } else if (!bytes.starts_with(plainMagic) &&
             !bytes.starts_with(compressedMagic)) {
    return findInStringLiterals(bytes);
  }
  if (Error error = readBundles(bytes, expansionLimit, found))
    return error;
  if (found.objects.empty())
    return createStringError("the offload bundles hold no AMDGPU code object");
  return found;
}

Expected<std::string> kabi::object::writeBundle(ArrayRef<std::string> objects) {
  // Clang's own tools expect an entry for the host, though it is empty.
  SmallVector<std::pair<std::string, StringRef>> entries = {
      {"host-x86_64-unknown-linux-gnu-", ""}};
  StringSet<> targets;
  for (const std::string &bytes : objects) {
    Expected<CodeObject> object = readCodeObject({bytes, "object"});
    if (!object)
      return object.takeError();
    if (!targets.insert(object->target).second)
      return createStringError("a bundle cannot hold two objects for " +
                               object->getTargetId());
    entries.emplace_back(("hipv4-" + object->target).str(), bytes);
  }

  constexpr Align page = Align::Constant<4096>();
  uint64_t offset = plainMagic.size() + 8;
  for (const auto &[id, bytes] : entries)
    offset += 24 + id.size();
  std::string result = plainMagic.str();
  raw_string_ostream os(result);
  support::endian::Writer writer(os, endianness::little);
  writer.write<uint64_t>(entries.size());
  for (const auto &[id, bytes] : entries) {
    offset = alignTo(offset, page);
    writer.write<uint64_t>({offset, bytes.size(), id.size()});
    os << id;
    offset += bytes.size();
  }
  for (const auto &[id, bytes] : entries)
    os.write_zeros(offsetToAlignment(result.size(), page)) << bytes;
  return result;
}
