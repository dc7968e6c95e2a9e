//===- CodeObject.cpp - The kernels of an AMDGPU code object --------------===//

#include "kabi/Object/CodeObject.h"

#include "Metadata.h"
#include "kabi/Runtime/Twins.h"
#include "kabi/Support/Chip.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace kabi;
using namespace kabi::object;
using ElfFile = llvm::object::ELF64LEFile;
using Section = ElfFile::Elf_Shdr;
using Symbol = ElfFile::Elf_Sym;

/// Symbols may share names and kernels code. Capping their sum at this many
/// times the file keeps the work on them in proportion to it.
static constexpr uint64_t maxSharing = 256;

namespace {
struct UserSgprInfo {
  StringLiteral name;
  unsigned count;
};

/// In the order of UserSgpr, which is also that of their enable bits.
constexpr UserSgprInfo userSgprs[] = {
    {"private_segment_buffer", 4},
    {"dispatch_pointer", 2},
    {"queue_pointer", 2},
    {"kernarg_pointer", 2},
    {"dispatch_id", 2},
    {"flat_scratch_init", 2},
    {"private_segment_size", 1},
    {"preload", 0},
};

/// Finds the bytes of defined symbols by name.
class SymbolIndex {
public:
  explicit SymbolIndex(const ElfFile &file) : file(file) {}

  Error read(ArrayRef<Section> sections) {
    // A stripped object has only the dynamic table, and the full one repeats
    // it.
    for (unsigned type : {ELF::SHT_SYMTAB, ELF::SHT_DYNSYM}) {
      const Section *table = find_if(
          sections, [&](const Section &s) { return s.sh_type == type; });
      if (table != sections.end())
        return readTable(*table);
    }
    return Error::success();
  }

  Expected<ArrayRef<uint8_t>> getBytes(StringRef name) const {
    const Symbol *symbol = symbols.lookup(name);
    if (!symbol)
      return createStringError("symbol '" + name + "' is missing");
    Expected<const Section *> section = file.getSection(symbol->st_shndx);
    if (!section)
      return section.takeError();
    Expected<ArrayRef<uint8_t>> bytes = file.getSectionContents(**section);
    if (!bytes)
      return bytes.takeError();
    uint64_t offset = symbol->st_value - (*section)->sh_addr;
    if (offset > bytes->size() || symbol->st_size > bytes->size() - offset)
      return createStringError("symbol '" + name +
                               "' lies outside its section");
    return bytes->drop_front(offset).take_front(getSize(*symbol));
  }

private:
  using Position = std::pair<unsigned, uint64_t>;

  Error readTable(const Section &table) {
    Expected<ArrayRef<Symbol>> entries = file.symbols(&table);
    if (!entries)
      return entries.takeError();
    Expected<StringRef> strings = file.getStringTableForSymtab(table);
    if (!strings)
      return strings.takeError();
    uint64_t nameBytes = 0;
    for (const Symbol &symbol : *entries) {
      if (symbol.isUndefined() || symbol.isReserved())
        continue;
      Expected<StringRef> name = symbol.getName(*strings);
      if (!name)
        return name.takeError();
      if ((nameBytes += name->size()) > maxSharing * file.getBufSize())
        return createStringError("the symbols' names overlap too often");
      // Global symbols come last, and so win over local ones of the same name.
      symbols[*name] = &symbol;
      if (symbol.getType() == ELF::STT_FUNC)
        functions.emplace_back(symbol.st_shndx, symbol.st_value);
    }
    sort(functions);
    return Error::success();
  }

  /// Kernels written in assembly often state no size, and end at the next one.
  uint64_t getSize(const Symbol &symbol) const {
    if (symbol.st_size)
      return symbol.st_size;
    auto next =
        upper_bound(functions, Position(symbol.st_shndx, symbol.st_value));
    if (next == functions.end() || next->first != symbol.st_shndx)
      return UINT64_MAX;
    return next->second - symbol.st_value;
  }

  const ElfFile &file;
  DenseMap<StringRef, const Symbol *> symbols;
  std::vector<Position> functions;
};
} // namespace

StringRef kabi::object::getName(UserSgpr kind) {
  return userSgprs[unsigned(kind)].name;
}

unsigned KernelDescriptor::getSgprCount(UserSgpr kind) const {
  if (kind == UserSgpr::Preload)
    return preloadLength;
  bool enabled = codeProperties >> unsigned(kind) & 1;
  return enabled ? userSgprs[unsigned(kind)].count : 0;
}

std::optional<unsigned> KernelDescriptor::getFirstSgpr(UserSgpr kind) const {
  if (!getSgprCount(kind))
    return std::nullopt;
  unsigned first = 0;
  for (unsigned earlier = 0; earlier < unsigned(kind); ++earlier)
    first += getSgprCount(UserSgpr(earlier));
  return first;
}

StringRef kabi::object::getSourceName(StringRef kernelName) {
  for (plan::Abi abi : {plan::Abi::Pack, plan::Abi::Precompute})
    if (kernelName.consume_back(getSymbolSuffix(abi)))
      break;
  return kernelName;
}

static KernelDescriptor decodeDescriptor(const uint8_t *bytes,
                                         const Chip &chip) {
  using support::endian::read16le, support::endian::read32le;
  KernelDescriptor result;
  result.kernargSize = read32le(bytes + KERNARG_SIZE_OFFSET);
  result.rsrc1 = read32le(bytes + COMPUTE_PGM_RSRC1_OFFSET);
  result.rsrc2 = read32le(bytes + COMPUTE_PGM_RSRC2_OFFSET);
  result.codeProperties = read16le(bytes + KERNEL_CODE_PROPERTIES_OFFSET);
  uint16_t preload = read16le(bytes + KERNARG_PRELOAD_OFFSET);
  result.preloadLength = AMDHSA_BITS_GET(preload, KERNARG_PRELOAD_SPEC_LENGTH);
  result.preloadOffset = AMDHSA_BITS_GET(preload, KERNARG_PRELOAD_SPEC_OFFSET);
  result.userSgprCount =
      chip.hasWideUserSgprCount
          ? AMDHSA_BITS_GET(result.rsrc2,
                            COMPUTE_PGM_RSRC2_GFX125_USER_SGPR_COUNT)
          : AMDHSA_BITS_GET(result.rsrc2,
                            COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  return result;
}

static Error readDescriptorAndCode(const SymbolIndex &symbols, const Chip &chip,
                                   Kernel &kernel) {
  ArrayRef<uint8_t> bytes;
  if (Error error = symbols.getBytes(kernel.descriptorSymbol).moveInto(bytes))
    return error;
  if (bytes.size() < sizeof(kernel_descriptor_t))
    return createStringError("its descriptor is shorter than 64 bytes");
  kernel.descriptor = decodeDescriptor(bytes.data(), chip);

  StringRef function = kernel.descriptorSymbol;
  function.consume_back(".kd");
  if (Error error = symbols.getBytes(function).moveInto(kernel.code))
    return error;
  if (kernel.descriptor.preloadLength)
    kernel.prologueSize = chip.preloadPrologueSize;
  if (kernel.code.size() < kernel.prologueSize)
    return createStringError("its code is shorter than the 256-byte prologue "
                             "that preloading skips");
  return Error::success();
}

static Error readNotes(const ElfFile &file, const Section &section,
                       CodeObject &result) {
  Error overflow = Error::success();
  size_t align = std::max<size_t>(section.sh_addralign, 4);
  for (ElfFile::Elf_Note note : file.notes(section, overflow)) {
    StringRef descriptor = note.getDescAsStringRef(align);
    auto is = [&](StringRef owner, uint32_t type) {
      return note.getName() == owner && note.getType() == type;
    };
    if (is(plan::noteOwner, plan::noteType))
      result.planNotes.push_back(descriptor);
    else if (is(plan::noteOwner, plan::fullNoteType))
      result.fullPlanNote = descriptor;
    else if (is("AMDGPU", ELF::NT_AMDGPU_METADATA))
      if (Error error = readMetadata(result.metadataNote = descriptor, result))
        return joinErrors(std::move(overflow), std::move(error));
  }
  return overflow;
}

static void foldLayoutSymbols(std::vector<Kernel> &kernels) {
  DenseMap<StringRef, size_t> byDescriptor;
  std::vector<Kernel> distinct;
  for (Kernel &kernel : kernels) {
    auto [first, isNew] =
        byDescriptor.try_emplace(kernel.descriptorSymbol, distinct.size());
    if (!isNew && kernel.name.starts_with(layoutSymbolPrefix))
      distinct[first->second].layoutSymbol = kernel.name;
    else if (isNew || !kernel.name.starts_with(plan::mergedSymbolPrefix))
      distinct.push_back(std::move(kernel));
  }
  kernels = std::move(distinct);
}

static Expected<unsigned> readVersion(const ElfFile::Elf_Ehdr &header) {
  if (header.getFileClass() != ELF::ELFCLASS64 ||
      header.getDataEncoding() != ELF::ELFDATA2LSB ||
      header.e_machine != ELF::EM_AMDGPU)
    return createStringError("not an AMDGPU code object");
  if (header.e_ident[ELF::EI_OSABI] != ELF::ELFOSABI_AMDGPU_HSA)
    return createStringError("the code object's OS is not amdhsa");
  unsigned version = header.e_ident[ELF::EI_ABIVERSION] + 2;
  if (version < 4 || version > 6)
    return createStringError(
        "code object version %u is not supported; versions 4 to 6 are",
        version);
  return version;
}

/// Returns the target that the ELF header states.
static Expected<std::string> readTarget(MemoryBufferRef buffer) {
  using namespace ELF;
  auto file = llvm::object::ELF64LEObjectFile::create(buffer);
  if (!file)
    return file.takeError();
  unsigned flags = file->getELFFile().getHeader().e_flags;
  // LLVM must not be asked for the name of a chip that it does not know.
  unsigned chip = flags & EF_AMDGPU_MACH;
  bool isKnown =
      chip == EF_AMDGPU_MACH_AMDGCN_GFX9_4_GENERIC ||
      (chip >= EF_AMDGPU_MACH_AMDGCN_FIRST &&
       chip <= EF_AMDGPU_MACH_AMDGCN_GFX1251 &&
       !is_contained({0x27u, 0x40u, 0x4bu, 0x4du, 0x50u, 0x56u, 0x57u}, chip));
  std::string target = "amdgcn-amd-amdhsa--";
  target += isKnown ? file->tryGetCPUName()->str()
                    : "gfx-number-" + utohexstr(chip, /*LowerCase=*/true);
  auto addFeature = [&](StringRef name, unsigned off, unsigned on) {
    // All bits of a feature's field are set when it is on.
    if (unsigned setting = flags & on; setting == off || setting == on)
      target += (":" + name + (setting == on ? "+" : "-")).str();
  };
  addFeature("sramecc", EF_AMDGPU_FEATURE_SRAMECC_OFF_V4,
             EF_AMDGPU_FEATURE_SRAMECC_ON_V4);
  addFeature("xnack", EF_AMDGPU_FEATURE_XNACK_OFF_V4,
             EF_AMDGPU_FEATURE_XNACK_ON_V4);
  return target;
}

Expected<CodeObject> kabi::object::readCodeObject(MemoryBufferRef buffer) {
  if (!buffer.getBuffer().starts_with(ELF::ElfMagic))
    return createStringError("not an AMDGPU code object");
  Expected<ElfFile> file = ElfFile::create(buffer.getBuffer());
  if (!file)
    return file.takeError();
  CodeObject result;
  if (Error error = readVersion(file->getHeader()).moveInto(result.version))
    return error;
  Expected<ArrayRef<Section>> sections = file->sections();
  if (!sections)
    return sections.takeError();

  // Headers that name the same bytes again would multiply the work.
  uint64_t unread = buffer.getBufferSize();
  for (const Section &section : *sections) {
    if (section.sh_type != ELF::SHT_NOTE)
      continue;
    if (section.sh_size > unread)
      return createStringError("the note sections are larger than the file");
    unread -= section.sh_size;
    if (Error error = readNotes(*file, section, result))
      return error;
  }
  if (result.metadataNote.empty())
    return createStringError("the code object has no metadata");
  if (result.target.empty()) {
    Expected<std::string> target = readTarget(buffer);
    if (!target)
      return target.takeError();
    result.targetStorage = std::make_shared<std::string>(std::move(*target));
    result.target = *result.targetStorage;
  }
  result.chip =
      result.target.substr(result.target.find("gfx")).split(':').first;
  foldLayoutSymbols(result.kernels);

  SymbolIndex symbols(*file);
  if (Error error = symbols.read(*sections))
    return error;
  Chip chip = Chip::lookUpNearest(result.chip);
  uint64_t codeBytes = 0;
  for (Kernel &kernel : result.kernels) {
    if (Error error = readDescriptorAndCode(symbols, chip, kernel))
      return createStringError("kernel '" + kernel.name +
                               "': " + toString(std::move(error)));
    if ((codeBytes += kernel.code.size()) > maxSharing * buffer.getBufferSize())
      return createStringError("the kernels' code overlaps too often");
  }
  return result;
}
