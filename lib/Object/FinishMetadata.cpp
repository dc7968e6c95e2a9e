//===- FinishMetadata.cpp - Write a plan into the metadata ----------------===//

#include "Metadata.h"

#include "kabi/Object/Finish.h"
#include "kabi/Runtime/Twins.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"

using namespace llvm;
using namespace kabi;
using namespace llvm::msgpack;

static constexpr StringLiteral kernelsKey = "amdhsa.kernels";
static constexpr StringLiteral formatsKey = "amdhsa.printf";

/// Returns the `.args` of `kernel` as `name`. With `withSources`, an entry says
/// where its bytes are from.
static ArrayDocNode describeSlots(Document &document,
                                  const plan::Kernel &kernel, StringRef name,
                                  bool withSources) {
  ArrayDocNode entries = document.getArrayNode();
  auto add = [&](uint32_t offset, uint32_t size, StringRef kind) {
    MapDocNode entry = document.getMapNode();
    entry[".offset"] = offset;
    entry[".size"] = size;
    entry[".value_kind"] = kind;
    entries.push_back(entry);
    return entry;
  };
  for (auto [offset, size, only] : name.starts_with(plan::mergedSymbolPrefix)
                                       ? getMergedEntries(kernel)
                                       : getEntries(kernel)) {
    MapDocNode entry = add(offset, size, "by_value");
    if (!only)
      continue;
    const plan::Slot &slot = *only;
    const plan::Argument &argument = kernel.arguments[slot.argument];
    bool isExtended = slot.extension != plan::Extension::None;
    if (slot.size == argument.size || isExtended) {
      for (const auto &[key, value] : argument.keys) {
        if (key == ".pointee_align" || StringRef(key).starts_with(".is_"))
          entry[key].fromString(value);
        else
          entry[key] = StringRef(value);
      }
    }
    if (!withSources)
      continue;
    entry[".original_arg_index"] = slot.argument;
    entry[".original_arg_offset"] = slot.argumentOffset;
    if (isExtended)
      entry[".kabi.extension"] = StringRef(getName(slot.extension));
  }
  for (const plan::HiddenSlot &slot : kernel.hiddenSlots)
    add(slot.offset, getSize(slot.field), getMetadataKind(slot.field));
  return entries;
}

/// Returns a copy of the backend's entry that describes `kernel` as `name`.
static MapDocNode describeKernel(MapDocNode emitted, const plan::Kernel &kernel,
                                 StringRef name, bool withSources) {
  Document &document = *emitted.getDocument();
  MapDocNode entry = document.getMapNode();
  for (auto [key, value] : emitted)
    entry[key] = value;
  entry[".name"] = name;
  entry[".symbol"] = document.getNode(kernel.symbol + ".kd", /*Copy=*/true);
  entry[".args"] = describeSlots(document, kernel, name, withSources);
  entry[".kernarg_segment_align"] = kernel.segmentAlign;
  return entry;
}

/// Kernels and formats are appended; all else is the same in each unit.
static int mergeUnits(DocNode *into, DocNode from, DocNode key) {
  if (into->getKind() != from.getKind())
    return -1;
  bool isList =
      key.isString() && is_contained({kernelsKey, formatsKey}, key.getString());
  return isList && into->isArray() ? into->getArray().size() : 0;
}

/// Lists each format of `printf` once. A kernel names one by the number that it
/// starts with, or else by a hash, and then that number is 0.
static Error mergeFormats(DocNode &formats) {
  ArrayDocNode merged = formats.getDocument()->getArrayNode();
  StringMap<StringRef> numbered;
  for (DocNode &node : formats.getArray()) {
    if (!node.isString())
      return createStringError("the metadata is corrupt");
    StringRef format = node.getString(), number = format.split(':').first;
    auto [entry, isNew] =
        numbered.try_emplace(number == "0" ? format : number, format);
    if (isNew)
      merged.push_back(node);
    else if (entry->second != format)
      return createStringError(
          "two formats of printf have the number " + number +
          ", as their files were optimised apart; give kabi their sources, or "
          "compile them to code objects of their own");
  }
  formats = merged;
  return Error::success();
}

Expected<std::string> kabi::object::finishMetadata(ArrayRef<CodeObject> units,
                                                   const plan::Plan &plan,
                                                   StringRef suffix) {
  Document document;
  for (const CodeObject &unit : units)
    if (!document.readFromBlob(unit.metadataNote, /*Multi=*/false, mergeUnits))
      return createStringError("the metadata is corrupt");
  MapDocNode &root = document.getRoot().getMap();
  if (auto formats = root.find(formatsKey);
      formats != root.end() && formats->second.isArray())
    if (Error error = mergeFormats(formats->second))
      return error;
  DocNode &kernels = root[kernelsKey];
  // Each unit that has constructors brings the kernel that runs them, and lld
  // keeps the first.
  MapVector<StringRef, MapDocNode> emitted;
  for (DocNode &node : kernels.getArray())
    emitted.try_emplace(node.getMap()[".name"].getString(), node.getMap());

  // The plan's kernels come first, then the backend's own, then second names.
  ArrayDocNode entries = document.getArrayNode();
  SmallVector<MapDocNode, 0> secondNames;
  for (const plan::Kernel &kernel : plan.kernels) {
    auto *found = emitted.find(kernel.symbol + suffix.str());
    if (found == emitted.end() || found->second.isEmpty())
      return make_error<KernelError>(kernel.symbol,
                                     "the backend emitted no code for '" +
                                         kernel.symbol + "'");
    MapDocNode entry = std::exchange(found->second, {});
    entries.push_back(describeKernel(entry, kernel, kernel.symbol,
                                     kernel.abi == plan::Abi::Pack));
    // The plan does not list the second name, so to a reader its parameters are
    // just the slots, and not pieces of other arguments.
    if (!kernel.layoutSymbol.empty())
      secondNames.push_back(describeKernel(entry, kernel, kernel.layoutSymbol,
                                           /*withSources=*/false));
  }
  for (MapDocNode &entry :
       concat<MapDocNode>(make_second_range(emitted), secondNames))
    if (!entry.isEmpty())
      entries.push_back(entry);
  kernels = entries;
  std::string note;
  document.writeToBlob(note);
  return note;
}
