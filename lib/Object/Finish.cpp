//===- Finish.cpp - From a backend's objects to a code object -------------===//

#include "kabi/Object/Finish.h"

#include "Metadata.h"
#include "kabi/Object/ObjectPlan.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::object;
using ElfFile = llvm::object::ELF64LEFile;
using Section = ElfFile::Elf_Shdr;
using Symbol = ElfFile::Elf_Sym;

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

/// Checks that the backend has put each machine argument where lowering meant
/// it to be, and that the hardware is told to deliver them there.
static Error checkMachineCode(const Kernel &emitted, const plan::Kernel &plan) {
  std::string fault;
  auto expect = [&](StringRef what, uint64_t found, uint64_t wanted) {
    if (found != wanted && fault.empty())
      fault = formatv("the code for '{0}' disagrees with its layout: {1} is "
                      "{2}, not {3}",
                      plan.symbol, what, found, wanted);
  };
  uint64_t end = 0;
  for (const ArgumentEntry &entry : emitted.args) {
    if (entry.isHidden())
      break;
    expect("the offset of a machine argument", entry.offset, end);
    end += entry.size;
  }
  expect("the end of the machine arguments", end,
         plan.block.value_or(plan.segmentSize));
  const KernelDescriptor &descriptor = emitted.descriptor;
  expect("the segment size in the metadata", emitted.segmentSize,
         plan.segmentSize);
  expect("the segment size in the descriptor", descriptor.kernargSize,
         plan.segmentSize);
  expect("the preload length", descriptor.preloadLength, plan.preloadDwords);
  expect("the preload offset", descriptor.preloadOffset, 0);
  if (auto first = descriptor.getFirstSgpr(UserSgpr::Preload)) {
    unsigned needed = *first + descriptor.preloadLength;
    expect("the user SGPR count", std::min(descriptor.userSgprCount, needed),
           needed);
  }
  if (fault.empty())
    return Error::success();
  return make_error<KernelError>(plan.symbol, fault);
}

/// HIP copies each entry into a buffer that it sizes by the first entry with
/// the highest offset, to which it allows 8 bytes if that is empty.
static Error checkFitsHipBuffer(const Kernel &kernel) {
  auto entries = to_vector(make_pointer_range(kernel.args));
  stable_sort(entries, [](auto *a, auto *b) { return a->offset > b->offset; });
  if (entries.empty())
    return Error::success();
  uint64_t limit = std::min<uint64_t>(
      kernel.segmentSize,
      entries[0]->offset + (entries[0]->size ? entries[0]->size : 8));
  for (const ArgumentEntry *entry : entries) {
    if (!entry->size)
      continue;
    if (entry->offset + entry->size > limit)
      return make_error<KernelError>(
          kernel.name.str(),
          formatv("HIP cannot launch '{0}': its entry of {1} bytes at offset "
                  "{2} must end by {3}, where the next begins or HIP's buffer "
                  "ends",
                  kernel.name, entry->size, entry->offset, limit));
    limit = entry->offset;
  }
  return Error::success();
}

/// Reads the result as a launcher would.
static Error checkFinished(StringRef bytes, size_t numKernels) {
  CodeObject object;
  if (Error error = readCodeObject({bytes, "output"}).moveInto(object))
    return error;
  for (const Kernel &kernel : ArrayRef(object.kernels).take_front(numKernels))
    if (Error error = checkFitsHipBuffer(kernel))
      return error;
  return readStoredPlan(object).takeError();
}

//===----------------------------------------------------------------------===//
// Notes and symbols
//===----------------------------------------------------------------------===//

std::string kabi::object::encodeNote(StringRef owner, uint32_t type,
                                     StringRef descriptor) {
  using Word = support::ulittle32_t;
  const Word header[] = {Word(owner.size() + 1), Word(descriptor.size()),
                         Word(type)};
  std::string note(reinterpret_cast<const char *>(header), sizeof(header));
  note += owner;
  note.resize(alignTo(note.size() + 1, 4));
  note += descriptor;
  note.resize(alignTo(note.size(), 4));
  return note;
}

/// The plans of the kernels, by the names that the backend knew.
using PlanIndex = StringMap<const plan::Kernel *>;

/// Gives each kernel its name, and exports its second name. HIP looks for a
/// function of that name, and HSA for its descriptor.
static void nameSymbols(std::vector<Symbol> &symbols, std::string &names,
                        const PlanIndex &plans) {
  for (size_t i = 0, count = symbols.size(); i < count; ++i) {
    Symbol symbol = symbols[i];
    if (symbol.isUndefined() || symbol.st_name >= names.size())
      continue;
    StringRef name = &names[symbol.st_name];
    std::string ending =
        !plans.contains(name) && name.consume_back(".kd") ? ".kd" : "";
    const plan::Kernel *plan = plans.lookup(name);
    if (!plan)
      continue;
    auto addName = [&](const std::string &stem) {
      size_t offset = names.size();
      names += stem + ending + '\0';
      return offset;
    };
    symbols[i].st_name = addName(plan->symbol);
    if (plan->layoutSymbol.empty())
      continue;
    symbol.st_name = addName(plan->layoutSymbol);
    symbol.setBinding(ELF::STB_GLOBAL);
    symbol.setVisibility(ELF::STV_PROTECTED);
    symbols.push_back(symbol);
  }
}

/// Returns `bytes`, which were read as `unit`, with the kernels' names, and
/// with `notes` in place of the metadata and the full plan.
static Expected<std::string> editObject(StringRef bytes, const CodeObject &unit,
                                        StringRef notes,
                                        const PlanIndex &plans) {
  ElfFile file = cantFail(ElfFile::create(bytes));
  ArrayRef<Section> sections = cantFail(file.sections());
  std::string edited = bytes.str();
  // New contents go to the end of the file, so that nothing else moves.
  auto replace = [&](const Section &original, StringRef contents) {
    Section section = original;
    edited.resize(alignTo(edited.size(), 8));
    section.sh_offset = edited.size();
    edited += contents;
    section.sh_size = contents.size();
    if (contents.empty())
      section.sh_flags |= ELF::SHF_EXCLUDE;
    std::memcpy(
        &edited[reinterpret_cast<const char *>(&original) - bytes.data()],
        &section, sizeof(section));
  };
  for (const Section &section : sections) {
    auto holds = [&](StringRef note) {
      return section.sh_type == ELF::SHT_NOTE && !note.empty() &&
             note.data() - bytes.data() - section.sh_offset < section.sh_size;
    };
    if (holds(unit.metadataNote) || holds(unit.fullPlanNote))
      replace(section, holds(unit.metadataNote) ? notes : "");
  }
  // Reading the object has checked its first table, and a linker takes no more.
  const Section *table = find_if(
      sections, [](const Section &s) { return s.sh_type == ELF::SHT_SYMTAB; });
  if (table == sections.end())
    return createStringError("the object has no symbol table");
  std::vector<Symbol> symbols = cantFail(file.symbols(table));
  std::string names = cantFail(file.getStringTableForSymtab(*table)).str();
  nameSymbols(symbols, names, plans);
  replace(*table, {reinterpret_cast<const char *>(symbols.data()),
                   symbols.size() * sizeof(Symbol)});
  replace(sections[table->sh_link], names);
  return edited;
}

//===----------------------------------------------------------------------===//
// Finishing
//===----------------------------------------------------------------------===//

/// `bytes` have been read as a code object.
static bool isLinked(StringRef bytes) {
  return cantFail(ElfFile::create(bytes)).getHeader().e_type != ELF::ET_REL;
}

static Expected<std::string> editAndLink(ArrayRef<std::string> objects,
                                         ArrayRef<CodeObject> units,
                                         StringRef notes,
                                         const PlanIndex &plans, Linker link) {
  std::vector<std::string> edited(objects.size());
  for (size_t i = 0; i < objects.size(); ++i)
    if (Error error =
            editObject(objects[i], units[i], i ? StringRef() : notes, plans)
                .moveInto(edited[i]))
      return error;
  return link(edited);
}

Expected<std::string> kabi::object::finish(ArrayRef<std::string> objects,
                                           const plan::Plan &plan, Linker link,
                                           StringRef suffix) {
  if (std::optional<plan::Error> error = plan::verify(plan))
    return createStringError(Twine(error->message));
  PlanIndex plans;
  for (const plan::Kernel &kernel : plan.kernels)
    plans[kernel.symbol + suffix.str()] = &kernel;

  std::vector<CodeObject> units(objects.size());
  for (auto [bytes, unit] : zip_equal(objects, units)) {
    if (Error error = readCodeObject({bytes, "unit"}).moveInto(unit))
      return error;
    if (unit.chip != plan.chip)
      return createStringError(formatv(
          "the object is for '{0}', but its layouts are for {1}; give the "
          "backend -mcpu={1}",
          unit.getTargetId(), plan.chip));
    for (const Kernel &kernel : unit.kernels)
      if (const plan::Kernel *wanted = plans.lookup(kernel.name))
        if (Error error = checkMachineCode(kernel, *wanted))
          return error;
  }

  Expected<std::string> metadata = finishMetadata(units, plan, suffix);
  if (!metadata)
    return metadata;
  std::string notes = encodeNote("AMDGPU", ELF::NT_AMDGPU_METADATA, *metadata) +
                      encodeNote(plan::noteOwner, plan::noteType, encode(plan));
  Expected<std::string> linked =
      objects.size() == 1 && isLinked(objects[0])
          ? editLinkedObject(objects[0], units[0], notes, plan, suffix)
          : editAndLink(objects, units, notes, plans, link);
  if (linked)
    if (Error error = checkFinished(*linked, plan.kernels.size()))
      return error;
  return linked;
}

Expected<std::string> kabi::object::finish(StringRef bytes, Linker link) {
  CodeObject object;
  if (Error error = readCodeObject({bytes, "input"}).moveInto(object))
    return error;
  if (!object.planNotes.empty())
    return createStringError("the object is finished already");
  if (object.fullPlanNote.empty())
    return createStringError(
        "the object carries no plan to finish it from; compile the IR that "
        "kabi wrote without optimising it again");
  plan::Result<plan::Plan> plan =
      plan::decode(object.fullPlanNote, plan::Form::Full);
  if (!plan)
    return createStringError(Twine(plan.error().message));
  // No symbol can be added any more.
  if (isLinked(bytes))
    for (plan::Kernel &kernel : plan->kernels)
      kernel.layoutSymbol.clear();
  return finish(bytes.str(), *plan, link, loweredSuffix);
}

std::string kabi::object::finishAssembly(StringRef text,
                                         const CodeObject &finished) {
  // The backend always prints its own metadata, and an assembler would keep
  // both. Debug information may follow it.
  StringLiteral begin = "\t.amdgpu_metadata\n",
                end = "\t.end_amdgpu_metadata\n";
  auto [code, rest] = text.rsplit(begin);
  std::string result = code.str();
  raw_string_ostream os(result);
  // The backend's own directives do not quote a kernel's name either.
  for (const Kernel &kernel : finished.kernels)
    for (const char *ending : {"", ".kd"})
      if (!kernel.layoutSymbol.empty())
        os << formatv("\t.globl\t{0}{2}\n\t.protected\t{0}{2}\n"
                      "\t.set {0}{2}, {1}{2}\n",
                      kernel.layoutSymbol, kernel.name, ending);
  msgpack::Document document;
  document.readFromBlob(finished.metadataNote, /*Multi=*/false);
  document.toYAML(os << begin);
  os << end << rest.split(end).second
     << "\n\t.section\t.note,\"a\",@note ; The launch plan.\n";
  std::string note =
      encodeNote(plan::noteOwner, plan::noteType, finished.planNotes.front());
  for (StringRef left = note; !left.empty(); left = left.substr(16)) {
    interleaveComma(left.take_front(16).bytes(), os << "\t.byte\t",
                    [&](unsigned byte) { os << byte; });
    os << '\n';
  }
  return result;
}
