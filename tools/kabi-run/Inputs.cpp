//===- Inputs.cpp - The arguments and buffers of a run --------------------===//

#include "Inputs.h"

#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Runtime/Plan.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

using namespace mlir;
using namespace kabi;

void Inputs::append(ArgumentAttr argument, ArrayRef<uint8_t> bytes) {
  for (const Parameter &parameter : getParameters(argument, 0))
    call.arguments.push_back(
        bytes.slice(parameter.offsetInArgument, parameter.size));
}

uint32_t Inputs::allocateLds(uint32_t size) {
  uint32_t address = llvm::alignTo(call.launch.dynamicLdsSize, 16);
  call.launch.dynamicLdsSize = llvm::SaturatingAdd(address, size);
  return address;
}

std::string kabi::getArgumentName(ArrayAttr signature, unsigned index) {
  StringAttr name = cast<ArgumentAttr>(signature[index]).getName();
  return name && !name.empty() ? name.str() : "arg" + std::to_string(index);
}

void kabi::writeBits(Bytes &bytes, uint64_t offset, const APInt &value) {
  uint64_t end = llvm::divideCeil(offset + value.getBitWidth(), 8);
  bytes.resize(std::max<uint64_t>(bytes.size(), end));
  uint8_t *first = &bytes[offset / 8];
  unsigned count = end - offset / 8;
  APInt window(8 * count, 0);
  llvm::LoadIntFromMemory(window, first, count);
  window.insertBits(value, offset % 8);
  llvm::StoreIntToMemory(window, first, count);
}

APInt kabi::readBits(ArrayRef<uint8_t> bytes, uint64_t offset, unsigned width) {
  unsigned count = llvm::divideCeil(offset % 8 + width, 8);
  APInt window(8 * count, 0);
  llvm::LoadIntFromMemory(window, &bytes[offset / 8], count);
  return window.extractBits(width, offset % 8);
}

MemRefView::MemRefView(MemRefType type, ArrayRef<int64_t> sizes)
    : type(type), shape(sizes) {
  std::tie(strides, offset) = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    offset = 0;
  uint64_t dense = 1;
  for (auto [size, stride] : llvm::reverse(llvm::zip_equal(shape, strides))) {
    if (ShapedType::isDynamic(stride))
      stride = dense;
    dense = llvm::SaturatingMultiply<uint64_t>(size, stride);
  }
}

uint64_t MemRefView::countElements() const {
  if (llvm::is_contained(shape, 0))
    return 0;
  uint64_t count = uint64_t(offset) + 1;
  for (auto [size, stride] : llvm::zip_equal(shape, strides))
    count = llvm::SaturatingMultiplyAdd<uint64_t>(
        size - 1, std::max<int64_t>(stride, 0), count);
  return count;
}

Bytes MemRefView::getDescriptor(ArgumentAttr argument, uint64_t address) const {
  SmallVector<int64_t> values(FirstSizeField);
  values[AllocatedField] = values[AlignedField] = address;
  values[OffsetField] = offset;
  llvm::append_range(values, llvm::concat<const int64_t>(shape, strides));
  Bytes bytes(argument.getByteSize());
  for (auto [field, value] :
       llvm::zip_equal(getParameters(argument, 0), values))
    writeBits(bytes, 8 * uint64_t(field.offsetInArgument),
              APInt(64, value).zextOrTrunc(8 * field.size));
  return bytes;
}

/// Prints the fewest digits that read back as the same value.
static void printFloat(const APFloat &value, raw_ostream &os) {
  SmallString<48> text;
  for (unsigned digits = 1; digits <= 36; ++digits) {
    text.clear();
    value.toString(text, digits);
    if (!value.isFinite() ||
        APFloat(value.getSemantics(), text).bitwiseIsEqual(value))
      break;
  }
  // LLVM would write ten as 1.0E+1.
  double number;
  if (!llvm::to_float(text, number) || !std::isnormal(number)) {
    os << text;
    return;
  }
  char plain[32];
  os << StringRef(plain,
                  std::to_chars(plain, std::end(plain), number).ptr - plain);
}

static void printNumber(const APInt &bits, Type type, raw_ostream &os) {
  if (auto floatType = dyn_cast<FloatType>(type))
    printFloat(APFloat(floatType.getFloatSemantics(), bits), os);
  else
    bits.print(os, !type.isUnsignedInteger() && !type.isInteger(1));
}

void kabi::printBuffers(const Inputs &inputs, uint64_t limit, raw_ostream &os) {
  for (const auto &[name, address, element] : inputs.buffers) {
    Type scalar = getElementTypeOrSelf(element);
    if (isa<LLVM::LLVMPointerType>(scalar))
      continue;
    if (!scalar.isIntOrIndexOrFloat())
      scalar = IntegerType::get(element.getContext(), 8, IntegerType::Unsigned);
    const TypeLayout &layout = getTypeLayout(scalar);
    const Bytes &bytes = inputs.memory.getBuffers().at(address).bytes;
    uint64_t count = bytes.size() / layout.size;
    os << name << " = {";
    llvm::interleaveComma(
        llvm::seq(std::min(count, limit)), os, [&](uint64_t i) {
          printNumber(readBits(bytes, 8 * layout.size * i, layout.bits), scalar,
                      os);
        });
    if (count > limit)
      os << (limit ? ", and " : "") << count - limit << " more";
    os << "}\n";
  }
}
