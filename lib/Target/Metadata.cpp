//===- Metadata.cpp - What the code object says of its kernels ------------===//

#include "Metadata.h"

#include "Units.h"
#include "kabi/Dialect/Signature.h"

using namespace mlir;
using namespace kabi;
using llvm::msgpack::MapDocNode;

static LogicalResult expectEqual(LLVM::LLVMFuncOp kernel, const Twine &what,
                                 uint64_t emitted, uint64_t wanted) {
  if (emitted == wanted)
    return success();
  return emitError(kernel.getLoc()) << "the code for '" << kernel.getName()
                                    << "' disagrees with its layout: " << what
                                    << " is " << emitted << ", not " << wanted;
}

static void describePointer(MapDocNode entry, ArgumentAttr argument,
                            LLVM::LLVMPointerType type) {
  static constexpr StringLiteral spaces[] = {"generic", "global",   "region",
                                             "local",   "constant", "private"};
  unsigned space = type.getAddressSpace();
  if (space != BufferPointerSpace)
    entry[".value_kind"] =
        space == LocalSpace ? "dynamic_shared_pointer" : "global_buffer";
  if (space < std::size(spaces))
    entry[".address_space"] = StringRef(spaces[space]);
  if (space == LocalSpace) {
    auto align = dyn_cast_or_null<IntegerAttr>(
        argument.lookup(LLVM::LLVMDialect::getAlignAttrName()));
    entry[".pointee_align"] = align ? align.getValue().getZExtValue() : 1;
  }
}

/// Says of a whole argument what stock LLVM says. Attributes own their strings,
/// and outlive the document.
static void describeParameter(MapDocNode entry, ArgumentAttr argument,
                              const Parameter &parameter) {
  using LLVM::LLVMDialect;
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(parameter.type))
    describePointer(entry, argument, pointer);
  if (isa<MemRefType>(argument.getType()))
    return;
  if (argument.getName() && !argument.getName().empty())
    entry[".name"] = argument.getName().getValue();
  if (argument.lookup(LLVMDialect::getNoAliasAttrName())) {
    if (argument.lookup(LLVMDialect::getReadonlyAttrName()) ||
        argument.lookup(LLVMDialect::getReadnoneAttrName()))
      entry[".actual_access"] = "read_only";
    else if (argument.lookup(LLVMDialect::getWriteOnlyAttrName()))
      entry[".actual_access"] = "write_only";
  }

  auto extra =
      dyn_cast_or_null<DictionaryAttr>(argument.lookup(argumentMetadataName));
  for (NamedAttribute key :
       extra ? extra.getValue() : ArrayRef<NamedAttribute>()) {
    auto name =
        entry.getDocument()->getNode(("." + key.getName().strref()).str(),
                                     /*Copy=*/true);
    if (auto text = dyn_cast<StringAttr>(key.getValue()))
      entry[name] = text.getValue();
    else
      entry[name] = true;
  }
  // An image or a queue is not said to be in an address space.
  if (extra && extra.contains("value_kind"))
    entry.erase(entry.getDocument()->getNode(".address_space"));
}

static MapDocNode describeSlot(llvm::msgpack::Document &document, SlotAttr slot,
                               const Signature &signature, Abi abi) {
  MapDocNode entry = document.getMapNode();
  entry[".offset"] = slot.getOffset();
  entry[".size"] = slot.getSize();
  if (slot.getField()) {
    entry[".value_kind"] =
        StringRef(plan::getMetadataKind(plan::HiddenField(*slot.getField())));
    return entry;
  }

  unsigned index = signature.getParameterIndex(slot);
  const Parameter &parameter = signature.getParameters()[index];
  entry[".value_kind"] = "by_value";
  if (slot.getSize() == parameter.size || slot.getExtension())
    describeParameter(entry, signature.getArgument(parameter.argument),
                      parameter);
  if (abi == Abi::Pack) {
    entry[".original_arg_index"] = index;
    entry[".original_arg_offset"] =
        slot.getArgumentOffset() - parameter.offsetInArgument;
  }
  if (slot.getExtension())
    entry[".kabi.extension"] =
        StringRef(plan::getName(plan::Extension(*slot.getExtension())));
  return entry;
}

LogicalResult kabi::rewriteMetadata(MapDocNode metadata,
                                    LLVM::LLVMFuncOp kernel) {
  KernelAbiAttr abi = getKernelAbi(kernel);
  LayoutAttr layout = abi.getLayout();
  uint64_t end = 0;
  for (llvm::msgpack::DocNode &node : metadata[".args"].getArray()) {
    MapDocNode &entry = node.getMap();
    if (entry[".value_kind"].getString().starts_with("hidden_"))
      break;
    if (failed(expectEqual(kernel, "the offset of a machine argument",
                           entry[".offset"].getUInt(), end)))
      return failure();
    end += entry[".size"].getUInt();
  }
  if (failed(expectEqual(kernel, "the end of the machine arguments", end,
                         layout.getBlock().value_or(layout.getSize()))))
    return failure();

  llvm::msgpack::Document &document = *metadata.getDocument();
  Signature signature(abi.getArguments());
  auto entries = document.getArrayNode();
  for (SlotAttr slot : layout.getSlots())
    entries.push_back(describeSlot(document, slot, signature, layout.getAbi()));
  metadata[".args"] = entries;
  metadata[".kernarg_segment_align"] = layout.getAlign();
  return success();
}

/// HIP copies each entry into a buffer that it sizes by the first entry with
/// the highest offset, to which it allows 8 bytes if that is empty.
static LogicalResult checkFitsHipBuffer(const object::Kernel &emitted,
                                        Location loc) {
  auto entries = llvm::to_vector(llvm::make_pointer_range(emitted.args));
  llvm::stable_sort(entries,
                    [](auto *a, auto *b) { return a->offset > b->offset; });
  if (entries.empty())
    return success();
  uint64_t limit = std::min<uint64_t>(
      emitted.segmentSize,
      entries[0]->offset + (entries[0]->size ? entries[0]->size : 8));
  for (const object::ArgumentEntry *entry : entries) {
    if (!entry->size)
      continue;
    if (entry->offset + entry->size > limit)
      return emitError(loc)
             << "HIP cannot launch '" << emitted.name << "': its entry of "
             << entry->size << " bytes at offset " << entry->offset
             << " must end by " << limit << ", where the next begins or "
             << "HIP's buffer ends";
    limit = entry->offset;
  }
  return success();
}

LogicalResult kabi::checkKernel(const object::Kernel &emitted,
                                LLVM::LLVMFuncOp kernel) {
  LayoutAttr layout = getKernelAbi(kernel).getLayout();
  const object::KernelDescriptor &descriptor = emitted.descriptor;
  bool agrees = true;
  auto expect = [&](const Twine &what, uint64_t found, uint64_t wanted) {
    agrees = agrees && succeeded(expectEqual(kernel, what, found, wanted));
  };
  expect("the segment size in the metadata", emitted.segmentSize,
         layout.getSize());
  expect("the segment size in the descriptor", descriptor.kernargSize,
         layout.getSize());
  expect("the segment alignment", emitted.segmentAlign, layout.getAlign());
  expect("the preload length", descriptor.preloadLength,
         layout.getPreloadDwords());
  expect("the preload offset", descriptor.preloadOffset, 0);
  if (auto first = descriptor.getFirstSgpr(object::UserSgpr::Preload)) {
    unsigned needed = *first + descriptor.preloadLength;
    expect("the user SGPR count", std::min(descriptor.userSgprCount, needed),
           needed);
  }
  expect("the number of .args", emitted.args.size(), layout.getSlots().size());
  for (auto [entry, slot] : llvm::zip(emitted.args, layout.getSlots())) {
    expect("the offset of an entry", entry.offset, slot.getOffset());
    expect("the size of an entry", entry.size, slot.getSize());
  }
  return agrees ? checkFitsHipBuffer(emitted, kernel.getLoc()) : failure();
}
