//===- ParseArguments.cpp - Arguments from the command line ---------------===//

#include "Inputs.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace kabi;
using llvm::Error;
using llvm::formatv;

namespace {
/// Where a value goes.
struct Place {
  Bytes &bytes;
  /// In bits, since the elements of a vector are not padded.
  uint64_t offset;
  /// What a buffer behind the value is called.
  std::string name;
};

/// The members of a struct, array, vector or buffer.
struct List {
  /// Null unless the members have one type.
  Type element;
  uint64_t stride;
  Type record;
  std::optional<uint64_t> count;
};

class Parser {
public:
  Parser(StringRef text, Inputs &inputs) : rest(text), inputs(inputs) {}

  Error parseWhole(ArgumentAttr argument, const Place &place) {
    if (Error error = isa<MemRefType>(argument.getType())
                          ? parseMemRef(argument, place)
                          : parseValue(argument.getType(), place))
      return error;
    return rest.trim().empty() ? Error::success() : expected("nothing more");
  }

private:
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }
  StringRef peekWord() {
    rest = rest.ltrim();
    return rest.take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("+-.").contains(c);
    });
  }
  Error expected(const Twine &what) {
    return llvm::createStringError(
        "expected " + what + ", but found " +
        (rest.empty() ? "nothing" : "'" + rest.take_front(24).str() + "'"));
  }

  Error parseValue(Type type, const Place &place);
  Error parseNumber(Type type, const Place &place);
  Error parseList(const List &list, const Place &place);
  Error parsePointer(LLVM::LLVMPointerType type, const Place &place);
  Error parseMemRef(ArgumentAttr argument, const Place &place);
  Type parseElementType(MLIRContext *context);
  Error parseShape(SmallVectorImpl<int64_t> &shape);
  llvm::Expected<uint64_t> parseContents(Type element,
                                         std::optional<uint64_t> count,
                                         const std::string &name);

  StringRef rest;
  Inputs &inputs;
  unsigned depth = 0;
};
} // namespace

Error Parser::parseNumber(Type type, const Place &place) {
  StringRef word = peekWord(), digits = word;
  unsigned width = getTypeLayout(type).bits;
  APInt bits;
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat value(floatType.getFloatSemantics());
    if (llvm::errorToBool(
            value.convertFromString(word, APFloat::rmNearestTiesToEven)
                .takeError()))
      return expected(formatv("a number of type {0}", type));
    bits = value.bitcastToAPInt();
  } else if (word == "true" || word == "false") {
    bits = APInt(width, word == "true");
  } else {
    bool isNegative = digits.consume_front("-");
    unsigned radix = digits.consume_front("0x") ? 16 : 10;
    if (digits.getAsInteger(radix, bits) || bits.getActiveBits() > width ||
        (isNegative &&
         bits.zextOrTrunc(width).ugt(APInt::getSignedMinValue(width))))
      return expected(formatv("an integer that fits in {0} bits", width));
    bits = isNegative ? -bits.zextOrTrunc(width) : bits.zextOrTrunc(width);
  }
  rest = rest.drop_front(word.size());
  writeBits(place.bytes, place.offset, bits);
  return Error::success();
}

/// Continues the first `given` members of `list` by the step of the last two.
static void extrapolate(const List &list, const Place &place, uint64_t given) {
  unsigned width = getTypeLayout(list.element).bits;
  auto at = [&](uint64_t i) { return place.offset + i * list.stride; };
  APInt last = readBits(place.bytes, at(given - 1), width);
  APInt before = given > 1 ? readBits(place.bytes, at(given - 2), width) : last;
  auto floatType = dyn_cast<FloatType>(list.element);
  for (uint64_t i = given; i < *list.count; ++i) {
    uint64_t steps = i - given + 1;
    APInt next = last + (last - before) * steps;
    if (floatType && last != before) {
      APFloat base(floatType.getFloatSemantics(), last),
          factor(base.getSemantics());
      factor.convertFromAPInt(APInt(64, steps), false,
                              APFloat::rmNearestTiesToEven);
      next = (base + (base - APFloat(base.getSemantics(), before)) * factor)
                 .bitcastToAPInt();
    }
    writeBits(place.bytes, at(i), next);
  }
}

Error Parser::parseList(const List &list, const Place &place) {
  if (!consume("{"))
    return expected("'{'");
  for (uint64_t i = 0; !consume("}"); ++i) {
    if (i && !consume(","))
      return expected("',' or '}'");
    if (i && list.count && list.element && list.element.isIntOrIndexOrFloat() &&
        consume("...")) {
      extrapolate(list, place, i);
      return consume("}") ? Error::success() : expected("'}'");
    }
    if (i == list.count)
      return expected(formatv("'}' after {0} values", i));
    Type type = list.element ? list.element : getMember(list.record, i).type;
    uint64_t offset =
        list.element ? i * list.stride : 8 * getMember(list.record, i).offset;
    if (!list.count)
      place.bytes.resize((offset + list.stride) / 8);
    if (Error error =
            parseValue(type, {place.bytes, place.offset + offset,
                              place.name + (list.element ? formatv("[{0}]", i)
                                                         : formatv(".{0}", i))
                                               .str()}))
      return error;
  }
  return Error::success();
}

Type Parser::parseElementType(MLIRContext *context) {
  Builder builder(context);
  StringRef word = peekWord();
  Type type = llvm::StringSwitch<Type>(word)
                  .Case("f16", builder.getF16Type())
                  .Case("bf16", builder.getBF16Type())
                  .Case("f32", builder.getF32Type())
                  .Case("f64", builder.getF64Type())
                  .Case("index", builder.getIndexType())
                  .Case("ptr", LLVM::LLVMPointerType::get(context))
                  .Default(nullptr);
  unsigned width = 0;
  if (!type && !word.substr(1).getAsInteger(10, width) && width >= 1 &&
      width <= 128 && (word[0] == 'i' || word[0] == 'u'))
    type = word[0] == 'i' ? builder.getIntegerType(width)
                          : builder.getIntegerType(width, /*isSigned=*/false);
  if (type)
    rest = rest.drop_front(word.size());
  return type;
}

Error Parser::parseShape(SmallVectorImpl<int64_t> &shape) {
  if (!consume("["))
    return expected("'['");
  while (!consume("]")) {
    uint32_t size;
    if (!shape.empty() && !consume("x"))
      return expected("'x' or ']'");
    if (rest.consumeInteger(10, size))
      return expected("a size below 2^32");
    shape.push_back(size);
  }
  return Error::success();
}

/// Allocates a buffer, and returns its address.
llvm::Expected<uint64_t> Parser::parseContents(Type element,
                                               std::optional<uint64_t> count,
                                               const std::string &name) {
  llvm::Expected<const TypeLayout &> layout = tryGetTypeLayout(element);
  if (!layout)
    return layout.takeError();
  uint64_t size = llvm::SaturatingMultiply(layout->size, count.value_or(0));
  if (size > maxBufferSize)
    return llvm::createStringError("the buffer exceeds the limit of " +
                                   Twine(maxBufferSize) + " bytes");
  Bytes bytes(size);
  if (!count || rest.ltrim().starts_with("{"))
    if (Error error =
            parseList({element, 8 * layout->size, {}, count}, {bytes, 0, name}))
      return error;
  uint64_t address = inputs.memory.allocate(name, bytes);
  inputs.buffers.push_back({name, address, element});
  return address;
}

Error Parser::parsePointer(LLVM::LLVMPointerType type, const Place &place) {
  unsigned width = getTypeLayout(type).bits;
  bool isLds = type.getAddressSpace() == LocalSpace;
  if (consume("null"))
    return Error::success();
  if (!peekWord().empty() && llvm::isDigit(rest.front()))
    return parseNumber(type, place);

  Type element = parseElementType(type.getContext());
  if (!element || (width != 64 && !isLds))
    return expected(width != 64 && !isLds
                        ? "null or an address"
                        : "a buffer such as f32[4] or i32[]{1, 2}, or null");
  SmallVector<int64_t> shape;
  if (Error error = parseShape(shape))
    return error;
  std::optional<uint64_t> count;
  for (uint64_t size : shape)
    count = llvm::SaturatingMultiply(count.value_or(1), size);

  uint64_t address;
  if (isLds)
    address =
        inputs.allocateLds(std::min(count.value_or(0), maxBufferSize / 16) *
                           getTypeLayout(element).size);
  else if (Error error =
               parseContents(element, count, place.name).moveInto(address))
    return error;
  writeBits(place.bytes, place.offset, APInt(width, address));
  return Error::success();
}

Error Parser::parseMemRef(ArgumentAttr argument, const Place &place) {
  auto type = cast<MemRefType>(argument.getType());
  if (rest.ltrim().starts_with("{") || rest.ltrim().starts_with("_"))
    return parseValue(argument.getStorageType(), place);
  StringRef start = rest;
  Type element = parseElementType(type.getContext());
  SmallVector<int64_t> shape;
  if (Error error = parseShape(shape))
    return error;
  if (shape.empty() && type.hasStaticShape())
    llvm::append_range(shape, type.getShape());
  if ((element && element != type.getElementType()) ||
      failed(verifyCompatibleShape(shape, type.getShape()))) {
    rest = start;
    return expected(formatv("the shape and element type of {0}", type));
  }
  MemRefView view(type, shape);
  uint64_t address;
  if (Error error =
          parseContents(type.getElementType(), view.countElements(), place.name)
              .moveInto(address))
    return error;
  place.bytes = view.getDescriptor(argument, address);
  return Error::success();
}

Error Parser::parseValue(Type type, const Place &place) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > maxTypeNesting)
    return llvm::createStringError("the value exceeds the nesting limit of " +
                                   Twine(maxTypeNesting));
  if (consume("_"))
    return Error::success();
  if (type.isIntOrIndexOrFloat())
    return parseNumber(type, place);

  Type storage = getTypeLayout(type).storage;
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(storage))
    return parsePointer(pointer, place);
  if (auto vector = dyn_cast<VectorType>(storage)) {
    Type element = vector.getElementType();
    return parseList(
        {element, getTypeLayout(element).bits, {}, vector.getNumElements()},
        place);
  }
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(storage)) {
    Type element = array.getElementType();
    return parseList(
        {element, 8 * getTypeLayout(element).size, {}, array.getNumElements()},
        place);
  }
  return parseList({{}, 0, storage, getNumMembers(storage)}, place);
}

static std::string describe(ArrayAttr signature) {
  return llvm::join(
      llvm::map_range(llvm::seq<unsigned>(signature.size()),
                      [&](unsigned i) {
                        return formatv(
                                   "{0}: {1}", getArgumentName(signature, i),
                                   cast<ArgumentAttr>(signature[i]).getType())
                            .str();
                      }),
      ", ");
}

Error kabi::parseArguments(ArrayAttr signature, ArrayRef<std::string> values,
                           Inputs &inputs) {
  auto refuse = [&](const Twine &problem) {
    return llvm::createStringError(problem + "; kernel '" + inputs.call.kernel +
                                   "' takes (" + describe(signature) + ")");
  };
  if (values.size() != signature.size())
    return refuse(formatv("expected {0} arguments, but found {1}",
                          signature.size(), values.size()));
  llvm::StringMap<unsigned> positions;
  for (unsigned i = 0; i < signature.size(); ++i)
    positions.try_emplace(getArgumentName(signature, i), i);
  std::vector<std::optional<StringRef>> texts(signature.size());
  for (auto [position, value] : llvm::enumerate(values)) {
    auto [name, text] = StringRef(value).rsplit('=');
    bool isNamed = name.size() != value.size();
    if (isNamed && !positions.contains(name))
      return refuse("there is no argument '" + name + "'");
    unsigned index = isNamed ? positions.at(name) : position;
    if (std::exchange(texts[index], isNamed ? text : name))
      return refuse("'" + getArgumentName(signature, index) +
                    "' is given twice");
  }

  for (auto [index, text] : llvm::enumerate(texts)) {
    auto argument = cast<ArgumentAttr>(signature[index]);
    Bytes bytes(argument.getByteSize());
    Place place{bytes, 0, getArgumentName(signature, index)};
    if (Error error = Parser(*text, inputs).parseWhole(argument, place))
      return llvm::createStringError("argument '" + place.name +
                                     "': " + toString(std::move(error)));
    inputs.append(argument, bytes);
  }
  return Error::success();
}
