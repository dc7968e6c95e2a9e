//===- Signature.cpp - A signature as the stock ABI sees it ---------------===//

#include "kabi/Dialect/Signature.h"

#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Runtime/Plan.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

using namespace mlir;
using namespace kabi;

/// The backend passes a buffer pointer as a resource and an offset, so it is
/// aligned less than the data layout says.
static uint32_t getParameterAlignment(Type type) {
  if (isPointerIn(type, BufferPointerSpace))
    type = LLVM::LLVMPointerType::get(type.getContext(), BufferResourceSpace);
  return getTypeLayout(type).align;
}

Type ArgumentAttr::getStorageType() const {
  Type storage = getTypeLayout(getType()).storage;
  if (!isa<MemRefType>(getType()) || !lookup(index32Name))
    return storage;
  return storage.replace([](IntegerType integer) {
    return IntegerType::get(integer.getContext(), 32);
  });
}

uint64_t ArgumentAttr::getByteSize() const {
  return getTypeLayout(getStorageType()).size;
}

uint64_t ArgumentAttr::getByteAlignment() const {
  if (getByRef())
    return getAlign().value_or(getTypeLayout(getType()).align);
  return getParameterAlignment(getType());
}

SmallVector<Parameter, 1> kabi::getParameters(ArgumentAttr argument,
                                              unsigned index) {
  const TypeLayout &layout = getTypeLayout(argument.getStorageType());
  if (!isa<MemRefType>(argument.getType()))
    return {{index, 0, layout.storage, uint32_t(layout.size),
             uint32_t(argument.getByteAlignment())}};
  // A descriptor has scalars, and arrays of them.
  SmallVector<Parameter, 1> parameters;
  for (auto [field, offset] :
       llvm::zip_equal(cast<LLVM::LLVMStructType>(layout.storage).getBody(),
                       layout.fieldOffsets)) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(field);
    Type type = array ? array.getElementType() : field;
    uint32_t size = getTypeLayout(type).size;
    uint32_t align = getParameterAlignment(type);
    for (uint64_t i = 0; i < (array ? array.getNumElements() : 1); ++i)
      parameters.push_back(
          {index, uint32_t(offset + i * size), type, size, align});
  }
  return parameters;
}

SmallVector<int64_t> kabi::getStaticDescriptor(MemRefType type) {
  auto [strides, offset] = type.getStridesAndOffset();
  SmallVector<int64_t> fields(FirstSizeField, ShapedType::kDynamic);
  fields[OffsetField] = offset;
  llvm::append_range(fields, type.getShape());
  llvm::append_range(fields, strides);
  return fields;
}

bool kabi::isNarrowInteger(ArgumentAttr argument) {
  auto integer = dyn_cast<IntegerType>(argument.getType());
  return integer && integer.getWidth() <= 16 && !argument.getByRef();
}

bool kabi::canHostRead(ArgumentAttr argument, uint64_t offset, unsigned bits) {
  for (const Parameter &parameter : getParameters(argument, 0)) {
    if (offset < parameter.offsetInArgument ||
        offset >= parameter.offsetInArgument + parameter.size)
      continue;
    // A pointer may be replaced by the runtime, and spare bits are junk.
    return bits <= 64 &&
           (argument.getByRef() ||
            !isa<LLVM::LLVMPointerType>(parameter.type)) &&
           8 * (offset - parameter.offsetInArgument) + bits <=
               (argument.getByRef() ? 8 * parameter.size
                                    : getTypeLayout(parameter.type).bits);
  }
  return false;
}

Signature::Signature(ArrayAttr arguments) : arguments(arguments) {
  for (unsigned i = 0, e = arguments.size();
       i < e && parameters.size() <= plan::maxArguments; ++i) {
    for (Parameter parameter : kabi::getParameters(getArgument(i), i)) {
      parameter.stockOffset = llvm::alignTo(getStockEnd(), parameter.align);
      parameters.push_back(parameter);
    }
  }
}

uint64_t Signature::getStockEnd() const {
  return parameters.empty()
             ? 0
             : parameters.back().stockOffset + parameters.back().size;
}

std::optional<unsigned> Signature::findParameter(unsigned argument,
                                                 uint64_t offset,
                                                 uint64_t size) const {
  const Parameter *after =
      llvm::partition_point(parameters, [&](const Parameter &parameter) {
        return std::pair(parameter.argument,
                         uint64_t(parameter.offsetInArgument)) <=
               std::pair(argument, offset);
      });
  if (after == parameters.begin())
    return std::nullopt;
  const Parameter *found = after - 1;
  if (found->argument != argument ||
      offset + size > found->offsetInArgument + found->size)
    return std::nullopt;
  return found - parameters.begin();
}

LogicalResult
Signature::verifyLimits(function_ref<InFlightDiagnostic()> emitError) const {
  if (parameters.size() > plan::maxArguments)
    return emitError() << "exceeds the limit of " << plan::maxArguments
                       << " arguments";
  if (getStockEnd() > plan::maxSegmentSize)
    return emitError() << "has arguments of " << getStockEnd()
                       << " bytes, which exceeds the limit of "
                       << plan::maxSegmentSize << " bytes";
  return success();
}

LogicalResult
Signature::verifyLayout(LayoutAttr layout,
                        function_ref<InFlightDiagnostic()> emitError) const {
  StringRef mode = stringifyAbi(layout.getAbi());
  unsigned position = 0;
  for (SlotAttr slot : layout.getSlots()) {
    if (slot.getField())
      break;
    if (slot.getSource().step)
      continue;
    auto emitSlotError = [&] {
      return emitError() << "slot " << position << ": ";
    };
    std::optional<unsigned> found =
        findParameter(slot.getArgument(), slot.getArgumentOffset(),
                      slot.getExtension() ? 1 : slot.getSize());
    if (!found)
      return emitSlotError()
             << slot.getSize() << " bytes at offset "
             << slot.getArgumentOffset() << " are not within argument "
             << slot.getArgument() << ", or one field of its descriptor";
    if (slot.getExtension() &&
        (!isNarrowInteger(getArgument(slot.getArgument())) ||
         slot.getArgumentOffset() != 0))
      return emitSlotError()
             << "only a whole integer of at most 16 bits can be extended";

    const Parameter &parameter = parameters[*found];
    if (layout.getAbi() < Abi::Pack &&
        (*found != position || slot.getSize() != parameter.size ||
         (slot.getSize() && slot.getAlign() != parameter.align)))
      return emitSlotError()
             << "'" << mode << "' keeps arguments whole, aligned and in order";
    if (layout.getAbi() == Abi::Preserve && slot.getSize() &&
        slot.getOffset() != parameter.stockOffset)
      return emitSlotError()
             << "'preserve' keeps it at offset " << parameter.stockOffset
             << ", not " << slot.getOffset();
    ++position;
  }
  if (layout.getAbi() < Abi::Pack && position != parameters.size())
    return emitError() << "'" << mode << "' needs a slot for each of the "
                       << parameters.size() << " arguments, but there are "
                       << position;
  return success();
}
