//===- MakeArguments.cpp - Seeded arguments for any signature -------------===//

#include "Inputs.h"
#include "kabi/Dialect/TypeLayout.h"

#include <random>

using namespace mlir;
using namespace kabi;

/// Numbers stay small, so that as sizes and indices they stay within buffers.
static constexpr unsigned largestNumber = 16;
static constexpr unsigned bufferSize = 1 << 16;
static constexpr unsigned dynamicExtent = 64;
static constexpr unsigned maxBuffers = 256;

namespace {
enum class Filling { Floats, Integers, Pointers };

class Maker {
public:
  Maker(uint64_t seed, unsigned trial, Inputs &inputs)
      : random(seed * numTrials + trial), filling(Filling(trial % 3)),
        inputs(inputs) {}

  llvm::Expected<Bytes> make(ArgumentAttr argument, const std::string &name);

private:
  void fill(Type type, Bytes &bytes, uint64_t offset, const std::string &name);
  uint64_t makeBuffer(const std::string &name, Filling kind);
  uint64_t allocate(const std::string &name, Type element, uint64_t count);

  std::mt19937_64 random;
  Filling filling;
  Inputs &inputs;
  MLIRContext *context = nullptr;
};
} // namespace

uint64_t Maker::allocate(const std::string &name, Type element,
                         uint64_t count) {
  uint64_t size = getTypeLayout(element).size;
  Bytes bytes(size * count);
  for (uint64_t i = 0; i < count; ++i)
    fill(element, bytes, 8 * size * i, name);
  return inputs.memory.allocate(name, bytes);
}

uint64_t Maker::makeBuffer(const std::string &name, Filling kind) {
  if (inputs.memory.getBuffers().size() >= maxBuffers)
    return 0;
  Builder builder(context);
  if (kind != Filling::Pointers)
    return allocate(name,
                    kind == Filling::Floats ? Type(builder.getF32Type())
                                            : builder.getI32Type(),
                    bufferSize / 4);
  APInt row(64, makeBuffer("*" + name, Filling::Floats));
  Bytes table(bufferSize);
  for (uint64_t offset = 0; offset < bufferSize; offset += 8)
    writeBits(table, 8 * offset, row);
  return inputs.memory.allocate(name, table);
}

void Maker::fill(Type type, Bytes &bytes, uint64_t offset,
                 const std::string &name) {
  const TypeLayout &layout = getTypeLayout(type);
  auto write = [&](uint64_t value) {
    writeBits(bytes, offset, APInt(64, value).zextOrTrunc(layout.bits));
  };
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat value(double(random() % 64 + 1) / 8);
    bool isInexact;
    value.convert(floatType.getFloatSemantics(), APFloat::rmTowardZero,
                  &isInexact);
    writeBits(bytes, offset, value.bitcastToAPInt());
  } else if (type.isIntOrIndex()) {
    write(random() % largestNumber + 1);
  } else if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type)) {
    if (pointer.getAddressSpace() == LocalSpace)
      write(inputs.allocateLds(4096));
    else if (layout.bits == 64)
      write(makeBuffer(name, filling));
  } else if (auto vector = dyn_cast<VectorType>(layout.storage)) {
    Type element = vector.getElementType();
    for (int64_t i = 0; i < vector.getNumElements(); ++i)
      fill(element, bytes, offset + i * getTypeLayout(element).bits, name);
  }
  for (uint64_t i = 0, e = getNumMembers(layout.storage); i < e; ++i) {
    Member member = getMember(layout.storage, i);
    fill(member.type, bytes, offset + 8 * member.offset,
         name + "." + std::to_string(i));
  }
}

llvm::Expected<Bytes> Maker::make(ArgumentAttr argument,
                                  const std::string &name) {
  context = argument.getContext();
  if (auto memref = dyn_cast<MemRefType>(argument.getType())) {
    MemRefView view(
        memref, llvm::map_to_vector(memref.getShape(), [](int64_t size) {
          return ShapedType::isDynamic(size) ? int64_t(dynamicExtent) : size;
        }));
    auto element = tryGetTypeLayout(memref.getElementType());
    if (!element)
      return element.takeError();
    if (llvm::SaturatingMultiply(view.countElements(), element->size) >
        maxBufferSize)
      return llvm::createStringError("'" + name +
                                     "' would exceed the limit of " +
                                     Twine(maxBufferSize) + " bytes");
    return view.getDescriptor(argument, allocate(name, memref.getElementType(),
                                                 view.countElements()));
  }

  Bytes bytes(argument.getByteSize());
  fill(argument.getType(), bytes, 0, name);
  if (auto range = dyn_cast_or_null<LLVM::ConstantRangeAttr>(
          argument.lookup(LLVM::LLVMDialect::getRangeAttrName()))) {
    APInt step = readBits(bytes, 0, range.getLower().getBitWidth());
    APInt span = range.getUpper() - range.getLower();
    if (!span.isZero())
      writeBits(bytes, 0, range.getLower() + step.urem(span));
  }
  return bytes;
}

llvm::Error kabi::makeArguments(ArrayAttr signature, uint64_t seed,
                                unsigned trial, Inputs &inputs) {
  Maker maker(seed, trial, inputs);
  for (auto [index, argument] :
       llvm::enumerate(signature.getAsRange<ArgumentAttr>())) {
    llvm::Expected<Bytes> bytes =
        maker.make(argument, getArgumentName(signature, index));
    if (!bytes)
      return bytes.takeError();
    inputs.append(argument, *bytes);
  }
  return llvm::Error::success();
}
