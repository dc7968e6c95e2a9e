//===- Layout.cpp - Choosing a machine layout -----------------------------===//

#include "kabi/Transforms/Layout/Layout.h"

#include "Pieces.h"
#include "kabi/Runtime/Plan.h"

using namespace mlir;
using namespace kabi;

CalleeBlock::CalleeBlock(gpu::GPUModuleOp module, ArrayRef<KernelUses> uses) {
  TargetAttr target = getTarget(module);
  // The backend makes stock kernels to run constructors and destructors.
  bool isStock = llvm::any_of(module.getOps(), [](Operation &op) {
    return isa<LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op);
  });
  Uses read = Uses::None;
  for (auto [kernel, used] : llvm::zip(module.getOps<KernelOp>(), uses)) {
    read |= used.callees;
    isStock |= kernel.getMode() == Abi::Preserve ||
               hasAny(used.all(), stockBlockUses | Uses::SegmentPtr);
  }
  SmallVector<Implicit> fields = getHiddenFields(read);
  llvm::stable_sort(fields, [](Implicit a, Implicit b) {
    return getImplicitSize(a) > getImplicitSize(b);
  });
  unsigned end = 0;
  for (Implicit field : fields) {
    offsets[unsigned(field)] =
        isStock
            ? getStockOffset(field, target.getCodeObjectVersion()).value_or(0)
            : end;
    end += getImplicitSize(field);
  }
}

unsigned kabi::getSpareSgprs(KernelOp kernel) {
  // The backend's own, the other inputs, and a few to compute in.
  constexpr unsigned others = 20;
  unsigned limit = 0;
  getPassthrough(kernel, sgprLimitName).value_or("").getAsInteger(0, limit);
  return limit ? limit - std::min(limit, others) : UINT_MAX;
}

unsigned kabi::getWindowDwords(KernelOp kernel, TargetAttr target, Uses uses) {
  return std::min({getPreloadBudget(target.getChipInfo(), uses),
                   getSpareSgprs(kernel),
                   target.getMaxPreload().value_or(UINT_MAX),
                   kernel.getMaxPreload().value_or(UINT_MAX)});
}

namespace {
class LayoutBuilder {
public:
  LayoutBuilder(KernelOp kernel, TargetAttr target, KernelUses uses)
      : kernel(kernel), target(target), abi(kernel.getMode()), uses(uses),
        signature(kernel.getSignature()), accesses(getAccessesByNeed(kernel)),
        window(getWindowDwords(kernel, target, uses.all())) {}

  FailureOr<LayoutAttr> build(const CalleeBlock &calleeBlock);

private:
  LogicalResult checkFields();
  uint32_t getStockBlockBytes();
  Uses getListedFields();
  LogicalResult appendStockBlock(uint32_t blockBytes);
  void addField(Implicit field, uint64_t offset = 0);
  void arrangeWith(Uses fields, uint64_t sizeLimit);
  void pack(Uses fields);
  FailureOr<LayoutAttr> finish();

  KernelOp kernel;
  TargetAttr target;
  Abi abi;
  KernelUses uses;
  Signature signature;
  SmallVector<Access> accesses;
  unsigned window;
  Pieces pieces;
  uint64_t size = 0;
  uint32_t align = 4;
  std::optional<uint64_t> block;
};
} // namespace

LogicalResult LayoutBuilder::checkFields() {
  unsigned version = target.getCodeObjectVersion();
  for (Implicit field : getHiddenFields(uses.all()))
    if (!getStockOffset(field, version))
      return kernel.emitError()
             << "kernel '" << kernel.getSymName() << "' needs "
             << stringifyImplicit(field) << ", which code object v" << version
             << " does not have";
  // HIP sends such a chip an extended packet, which counts clusters instead.
  if (version < 5 && target.getChipInfo().hasClusters &&
      hasAny(uses.all(), Uses::GridSizeX | Uses::GridSizeY | Uses::GridSizeZ))
    return kernel.emitError()
           << "kernel '" << kernel.getSymName() << "' needs the size of the "
           << "grid, which code object v4 does not have on "
           << target.getChipInfo().processor << "; use v5 or v6";
  if (version < 5 &&
      bitEnumContainsAll(uses.all(), Uses::PrintfBuffer | Uses::HostcallBuffer))
    return kernel.emitError()
           << "kernel '" << kernel.getSymName() << "' needs both the printf "
           << "and the hostcall buffer, but code object v4 has room for one";
  return success();
}

/// Returns the size of the implicit block that the stock kernel has.
uint32_t LayoutBuilder::getStockBlockBytes() {
  if (!hasAny(uses.all(), hiddenFieldUses | stockBlockUses))
    return 0;
  // The verifier has seen that this is a number.
  std::optional<uint32_t> requested;
  if (auto text = getPassthrough(kernel, implicitBytesName))
    text->getAsInteger(0, requested.emplace());
  return getStockBlockSize(Driver::Hsa, target.getCodeObjectVersion(),
                           requested);
}

/// Returns the fields that stock metadata lists for a whole block.
Uses LayoutBuilder::getListedFields() {
  Uses all = uses.all();
  Uses listed = all | Uses(2 * uint64_t(Uses::GridDims) - 1);
  if (hasAny(all, Uses::BlockPtr)) {
    listed |= Uses::MultigridSyncArg | Uses::HeapV1 | Uses::DefaultQueue |
              Uses::CompletionAction | Uses::QueuePtr;
    if (target.getCodeObjectVersion() >= 5 || !hasAny(all, Uses::PrintfBuffer))
      listed |= Uses::HostcallBuffer;
  }
  if (hasAny(all, Uses::QueueRegister))
    listed |= Uses::QueuePtr;
  auto isLdsPointer = [](const Parameter &parameter) {
    auto pointer = dyn_cast<LLVM::LLVMPointerType>(parameter.type);
    return pointer && pointer.getAddressSpace() == LocalSpace;
  };
  if (hasAny(all, Uses::DynamicLds) ||
      llvm::any_of(signature.getParameters(), isLdsPointer))
    listed |= Uses::DynamicLdsSize;
  return listed;
}

void LayoutBuilder::addField(Implicit field, uint64_t offset) {
  unsigned bytes = getImplicitSize(field);
  Item &item = pieces.add({field}, bytes, bytes);
  item.offset = offset;
  auto *access = llvm::find_if(
      accesses, [&](const Access &access) { return access.field == field; });
  if (access != accesses.end())
    item.needs = {{0, bytes, unsigned(access - accesses.begin())}};
}

void LayoutBuilder::arrangeWith(Uses fields, uint64_t sizeLimit) {
  for (Implicit field : getHiddenFields(fields))
    addField(field);
  arrange(pieces.items, window, sizeLimit);
}

/// Replaces the whole arguments by their parts. These may take no more room,
/// but for what the host adds.
void LayoutBuilder::pack(Uses fields) {
  uint64_t room = llvm::alignTo(getEnd(pieces.items), 4);
  PackOptions options{target.getHostExtension(), 4 * uint64_t(window), room};
  for (Implicit field : getHiddenFields(fields)) {
    uint64_t bytes = getImplicitSize(field);
    options.windowBytes -= std::min(options.windowBytes, bytes);
    options.spareBytes -= bytes;
  }
  pieces = getPackedPieces(signature, accesses, options);
  for (auto [item, source] : llvm::zip_equal(pieces.items, pieces.sources))
    if (source.step || source.extension)
      room += item.size;
  arrangeWith(fields, room);
}

LogicalResult LayoutBuilder::appendStockBlock(uint32_t blockBytes) {
  uint64_t begin = llvm::alignTo(getEnd(pieces.items), 8);
  size = getStockSegmentSize(getEnd(pieces.items), blockBytes);
  SmallVector<std::pair<unsigned, Implicit>> fields;
  for (Implicit field : getHiddenFields(getListedFields())) {
    std::optional<unsigned> offset =
        getStockOffset(field, target.getCodeObjectVersion());
    if (offset && *offset + getImplicitSize(field) <= blockBytes)
      fields.emplace_back(*offset, field);
    else if (hasAny(uses.all(), toUses(field)))
      return kernel.emitError()
             << "kernel '" << kernel.getSymName() << "' reads "
             << stringifyImplicit(field) << ", which lies past the "
             << blockBytes << " bytes that " << implicitBytesName << " gives";
  }
  llvm::sort(fields);
  for (auto [offset, field] : fields)
    addField(field, begin + offset);
  if (blockBytes)
    align = 8;
  if (blockBytes && (hasAny(uses.all(), stockBlockUses) ||
                     hasAny(uses.callees, hiddenFieldUses)))
    block = begin;
  return success();
}

FailureOr<LayoutAttr> LayoutBuilder::build(const CalleeBlock &calleeBlock) {
  if (failed(checkFields()))
    return failure();
  uint32_t blockBytes = getStockBlockBytes();
  bool isFixed = abi == Abi::Preserve || hasAny(uses.all(), Uses::SegmentPtr);
  for (const Access &access : accesses)
    if (access.step && (isFixed || abi != Abi::Precompute))
      return access.op->emitOpError("needs the 'precompute' ABI, and a kernel "
                                    "that does not reach its segment");
  bool keepsBlock = isFixed || hasAny(uses.all(), stockBlockUses);
  uint64_t stockSize =
      getStockSegmentSize(signature.getStockEnd(), keepsBlock ? 0 : blockBytes);
  Uses ownFields = keepsBlock ? Uses::None : uses.own & ~uses.callees;

  pieces = getWholePieces(signature, accesses);
  if (!isFixed)
    arrangeWith(ownFields, stockSize);
  if (!isFixed && abi != Abi::Reorder)
    pack(ownFields);

  if (keepsBlock) {
    if (failed(appendStockBlock(blockBytes)))
      return failure();
    return finish();
  }
  for (Implicit field : getHiddenFields(uses.callees)) {
    block = block.value_or(llvm::alignTo(getEnd(pieces.items), 8));
    align = 8;
    addField(field, *block + calleeBlock.getOffset(field));
  }
  size = llvm::alignTo(getEnd(pieces.items), 4);
  // A load that ends with the segment must not start inside a register pair.
  if (getSteps(kernel) && size > 4 * window)
    size = llvm::alignTo(size, 8);
  // The backend widens a callee's load of three dwords to four.
  if (block && size - *block >= 12)
    size = *block + llvm::alignTo(size - *block + 4, 8);
  return finish();
}

/// HIP sizes its buffer by the first entry that has the highest offset. Empty
/// arguments that would hide the last bytes go to the end, which moves no byte.
static void uncoverLastItem(MutableArrayRef<Item> items, uint64_t slack) {
  Item *last = llvm::max_element(
      items, [](const Item &a, const Item &b) { return a.offset < b.offset; });
  uint64_t end = getEnd(items);
  if (last != items.end() && !last->size && last->offset + slack < end)
    *last = {0, 1, {}, end};
}

FailureOr<LayoutAttr> LayoutBuilder::finish() {
  if (size > plan::maxSegmentSize)
    return kernel.emitError()
           << "kernel '" << kernel.getSymName() << "' needs a segment of "
           << size << " bytes, which exceeds the limit of "
           << plan::maxSegmentSize << " bytes";

  // To the backend the block follows the arguments, which alone are preloaded.
  uint64_t limit = std::min<uint64_t>(window, block.value_or(size) / 4);
  uint32_t preload = 0;
  for (uint32_t dword : getNeededDwords(pieces.items))
    if (dword < limit)
      preload = dword + 1;

  for (const Item &item : pieces.items)
    align = std::max(align, item.align);
  // HIP allows an empty entry 8 bytes, and `preserve` is stock where that does.
  uncoverLastItem(pieces.items, abi == Abi::Preserve ? 8 : 0);

  MLIRContext *context = kernel.getContext();
  SmallVector<SlotAttr> slots;
  for (auto [item, source] : llvm::zip_equal(pieces.items, pieces.sources))
    slots.push_back(
        SlotAttr::get(context, item.offset, item.size, item.align, source,
                      item.size && item.offset + item.size <= 4 * preload));
  return LayoutAttr::get(context, abi, size, align, preload,
                         block ? std::optional<uint32_t>(*block) : std::nullopt,
                         slots);
}

FailureOr<LayoutAttr> kabi::computeLayout(KernelOp kernel, TargetAttr target,
                                          KernelUses uses,
                                          const CalleeBlock &calleeBlock) {
  return LayoutBuilder(kernel, target, uses).build(calleeBlock);
}
