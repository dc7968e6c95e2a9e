//===- KernelPlan.cpp - From a layout to a kernel's launch plan -----------===//

#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace kabi;

static_assert(unsigned(Abi::Precompute) == unsigned(plan::Abi::Precompute) &&
              unsigned(Abi::Pack) == unsigned(plan::Abi::Pack) &&
              unsigned(Abi::Reorder) == unsigned(plan::Abi::Reorder) &&
              unsigned(Extension::Sign) == unsigned(plan::Extension::Sign) &&
              unsigned(Extension::Zero) == unsigned(plan::Extension::Zero));

static plan::ValueKind getValueKind(Type type) {
  if (type.isIntOrIndex())
    return plan::ValueKind::Integer;
  if (isa<Float16Type, Float32Type, Float64Type>(type))
    return plan::ValueKind::Float;
  if (type.isBF16())
    return plan::ValueKind::BFloat16;
  if (isa<LLVM::LLVMPointerType>(type) && getTypeLayout(type).size <= 8)
    return plan::ValueKind::Pointer;
  return plan::ValueKind::Bytes;
}

/// Returns the name of field `position` of a descriptor.
static std::string getFieldName(unsigned position, unsigned rank) {
  static constexpr const char *leading[] = {"allocated", "aligned", "offset"};
  if (position < FirstSizeField)
    return leading[position];
  position -= FirstSizeField;
  return (position < rank ? "size" : "stride") +
         std::to_string(position % rank);
}

/// Returns what stock LLVM's metadata says of a parameter of `type`.
static std::vector<plan::MetadataKey> getKeys(ArgumentAttr source, Type type) {
  using LLVM::LLVMDialect;
  static constexpr const char *spaces[] = {"generic", "global",   "region",
                                           "local",   "constant", "private"};
  bool isWhole = !isa<MemRefType>(source.getType());
  auto extra =
      dyn_cast_or_null<DictionaryAttr>(source.lookup(argumentMetadataName));
  if (!extra || !isWhole)
    extra = DictionaryAttr::get(source.getContext());
  std::vector<plan::MetadataKey> keys;
  // An image or a queue is not said to be in an address space.
  bool hasOwnKind = extra.contains("value_kind");
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type)) {
    unsigned space = pointer.getAddressSpace();
    if (space != BufferPointerSpace && !hasOwnKind)
      keys.push_back({".value_kind", space == LocalSpace
                                         ? "dynamic_shared_pointer"
                                         : "global_buffer"});
    if (space < std::size(spaces) && !hasOwnKind)
      keys.push_back({".address_space", spaces[space]});
    auto align = dyn_cast_or_null<IntegerAttr>(
        source.lookup(LLVMDialect::getAlignAttrName()));
    if (space == LocalSpace)
      keys.push_back(
          {".pointee_align",
           std::to_string(align ? align.getValue().getZExtValue() : 1)});
  }
  if (isWhole && source.getName() && !source.getName().empty())
    keys.push_back({".name", source.getName().str()});
  if (isWhole && source.lookup(LLVMDialect::getNoAliasAttrName())) {
    if (source.lookup(LLVMDialect::getReadonlyAttrName()) ||
        source.lookup(LLVMDialect::getReadnoneAttrName()))
      keys.push_back({".actual_access", "read_only"});
    else if (source.lookup(LLVMDialect::getWriteOnlyAttrName()))
      keys.push_back({".actual_access", "write_only"});
  }
  for (NamedAttribute key : extra) {
    auto text = dyn_cast<StringAttr>(key.getValue());
    keys.push_back({"." + key.getName().str(), text ? text.str() : "true"});
  }
  return keys;
}

static void appendArguments(ArgumentAttr source, unsigned index,
                            DenseMap<Type, std::string> &spellings,
                            std::vector<plan::Argument> &arguments) {
  std::string name = source.getName() && !source.getName().empty()
                         ? source.getName().str()
                         : "arg" + std::to_string(index);
  auto memref = dyn_cast<MemRefType>(source.getType());
  for (auto [position, parameter] :
       llvm::enumerate(getParameters(source, index))) {
    Type type = memref ? parameter.type : source.getType();
    // Packers check arrays against the memref's own type.
    Type shown = position == 0 ? source.getType() : type;
    std::string &spelling = spellings[shown];
    if (spelling.empty())
      llvm::raw_string_ostream(spelling) << shown;

    plan::Argument &argument = arguments.emplace_back();
    argument.name =
        memref ? name + "." + getFieldName(position, memref.getRank()) : name;
    argument.type = spelling;
    argument.size = parameter.size;
    argument.align = parameter.align;
    // The kernel may read any byte of a byref argument, whatever its type.
    argument.kind =
        source.getByRef() ? plan::ValueKind::Bytes : getValueKind(type);
    argument.bits =
        source.getByRef() ? 8 * parameter.size : getTypeLayout(type).bits;
    if (memref && position == 0)
      argument.memrefRank = memref.getRank();
    argument.keys = getKeys(source, parameter.type);
  }
}

plan::Kernel kabi::describeKernel(ArrayAttr arguments, LayoutAttr layout,
                                  StepsAttr steps,
                                  DenseMap<Type, std::string> &spellings) {
  plan::Kernel kernel;
  for (auto [index, source] : llvm::enumerate(arguments))
    appendArguments(cast<ArgumentAttr>(source), index, spellings,
                    kernel.arguments);
  // To the plan, each field of a descriptor is an argument.
  Signature signature(arguments);
  auto locate = [&](uint32_t argument, uint32_t offset) {
    uint32_t index = *signature.findParameter(argument, offset, 0);
    return std::pair(
        index, offset - signature.getParameters()[index].offsetInArgument);
  };
  if (steps)
    kernel.steps = steps.getSteps();
  for (plan::Step &step : kernel.steps)
    if (auto &[argument, offset, unused] = step.operands;
        step.opcode == plan::Opcode::Argument)
      std::tie(argument, offset) = locate(argument, offset);
  if (!layout)
    return kernel;

  kernel.abi = plan::Abi(layout.getAbi());
  kernel.segmentSize = layout.getSize();
  kernel.segmentAlign = layout.getAlign();
  kernel.preloadDwords = layout.getPreloadDwords();
  kernel.block = layout.getBlock();
  for (SlotAttr slot : layout.getSlots()) {
    SlotSource source = slot.getSource();
    if (source.field) {
      kernel.hiddenSlots.push_back(
          {slot.getOffset(), plan::HiddenField(*source.field)});
    } else if (source.step) {
      kernel.computedSlots.push_back(
          {slot.getOffset(), slot.getSize(), *source.step});
    } else {
      auto [index, offset] = locate(source.argument, source.offset);
      kernel.slots.push_back({slot.getOffset(), slot.getSize(), index, offset,
                              source.extension
                                  ? plan::Extension(*source.extension)
                                  : plan::Extension::None});
    }
  }
  return kernel;
}
