//===- KABIAttrs.cpp - Syntax of the attributes ---------------------------===//

#include "kabi/Dialect/KABIDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace kabi;

#define GET_ATTRDEF_CLASSES
#include "kabi/Dialect/KABIAttrs.cpp.inc"

void KABIDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "kabi/Dialect/KABIAttrs.cpp.inc"
      >();
}

/// Parses `keyword` and the number after it.
template <typename Integer>
static ParseResult parseNamed(AsmParser &parser, StringRef keyword,
                              Integer &value) {
  return failure(parser.parseKeyword(keyword) || parser.parseInteger(value));
}

template <typename AttrT>
static Attribute parseInBrackets(AsmParser &parser) {
  if (parser.parseLess())
    return {};
  AttrT attr = AttrT::parseBare(parser);
  return attr && succeeded(parser.parseGreater()) ? attr : AttrT();
}

template <typename AttrT>
static void printInBrackets(AsmPrinter &printer, AttrT attr) {
  printer << '<';
  attr.printBare(printer);
  printer << '>';
}

/// Prints a list in square brackets, with a line for each item.
template <typename T, typename Print>
static void printLines(AsmPrinter &printer, ArrayRef<T> items, Print print) {
  printer << '[';
  printer.increaseIndent();
  llvm::interleave(
      items,
      [&](const T &item) {
        printer.printNewline();
        print(item);
      },
      [&] { printer << ','; });
  printer.decreaseIndent();
  if (!items.empty())
    printer.printNewline();
  printer << ']';
}

//===----------------------------------------------------------------------===//
// ArgumentAttr
//===----------------------------------------------------------------------===//

ArgumentAttr ArgumentAttr::parseBare(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  Builder &builder = parser.getBuilder();
  StringAttr name;
  bool byRef = false;
  Type type;
  // A leading word is a name unless it is a type or `byref`.
  auto parseType = [&]() -> OptionalParseResult {
    byRef = succeeded(parser.parseOptionalKeyword("byref"));
    return byRef ? parser.parseType(type) : parser.parseOptionalType(type);
  };
  OptionalParseResult parsed = parseType();
  if (!parsed.has_value()) {
    std::string text;
    if (parser.parseKeywordOrString(&text) || parser.parseColon())
      return {};
    name = builder.getStringAttr(text);
    parsed = parseType();
  }
  if (!parsed.has_value())
    parser.emitError(parser.getCurrentLocation(), "expected a type");
  if (!parsed.has_value() || failed(*parsed))
    return {};
  std::optional<uint64_t> align;
  if (succeeded(parser.parseOptionalKeyword("align")) &&
      parser.parseInteger(align.emplace()))
    return {};
  NamedAttrList attrs;
  if (parser.parseOptionalAttrDict(attrs))
    return {};
  return parser.getChecked<ArgumentAttr>(
      loc, parser.getContext(), name, type, byRef, align,
      attrs.empty() ? DictionaryAttr()
                    : attrs.getDictionary(parser.getContext()));
}

/// Whether the parser might take `word` for a builtin type, or for `byref`.
static bool couldStartType(StringRef word) {
  static const llvm::Regex pattern(
      "^([su]?i[0-9]+|[bt]?f[0-9].*|byref|complex|index|memref|none|tensor|"
      "tuple|vector)$");
  return pattern.match(word);
}

void ArgumentAttr::printBare(AsmPrinter &printer) const {
  if (getName()) {
    if (couldStartType(getName()))
      printer.printString(getName());
    else
      printer.printKeywordOrString(getName());
    printer << ": ";
  }
  printer << (getByRef() ? "byref " : "") << getType();
  if (getAlign())
    printer << " align " << *getAlign();
  if (getAttrs())
    printer << ' ' << getAttrs();
}

Attribute ArgumentAttr::parse(AsmParser &parser, Type) {
  return parseInBrackets<ArgumentAttr>(parser);
}

void ArgumentAttr::print(AsmPrinter &printer) const {
  printInBrackets(printer, *this);
}

//===----------------------------------------------------------------------===//
// SlotAttr
//===----------------------------------------------------------------------===//

SlotAttr SlotAttr::parseBare(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  uint32_t offset = 0, size = 0, align = 0;
  StringRef word;
  if (parseNamed(parser, "at", offset) || parseNamed(parser, "size", size) ||
      parseNamed(parser, "align", align) || parser.parseEqual() ||
      parser.parseKeyword(&word))
    return {};

  SlotSource source{symbolizeImplicit(word)};
  if (word == "arg") {
    if (parser.parseInteger(source.argument) || parser.parseLSquare() ||
        parser.parseInteger(source.offset) || parser.parseRSquare())
      return {};
    if (succeeded(parser.parseOptionalKeyword(&word, {"sext", "zext"})))
      source.extension = symbolizeExtension(word);
  } else if (word == "step") {
    if (parser.parseInteger(source.step.emplace()))
      return {};
  } else if (!source.field) {
    parser.emitError(loc, "expected 'arg', 'step' or a hidden field, found '")
        << word << "'";
    return {};
  }
  bool preloaded = succeeded(parser.parseOptionalKeyword("preloaded"));
  return parser.getChecked<SlotAttr>(loc, parser.getContext(), offset, size,
                                     align, source, preloaded);
}

void SlotAttr::printBare(AsmPrinter &printer) const {
  printer << "at " << getOffset() << " size " << getSize() << " align "
          << getAlign() << " = ";
  if (getField())
    printer << stringifyImplicit(*getField());
  else if (getSource().step)
    printer << "step " << *getSource().step;
  else
    printer << "arg " << getArgument() << '[' << getArgumentOffset() << ']';
  if (getExtension())
    printer << ' ' << stringifyExtension(*getExtension());
  if (getPreloaded())
    printer << " preloaded";
}

Attribute SlotAttr::parse(AsmParser &parser, Type) {
  return parseInBrackets<SlotAttr>(parser);
}

void SlotAttr::print(AsmPrinter &printer) const {
  printInBrackets(printer, *this);
}

//===----------------------------------------------------------------------===//
// LayoutAttr
//===----------------------------------------------------------------------===//

Attribute LayoutAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseLess())
    return {};
  FailureOr<Abi> abi = FieldParser<Abi>::parse(parser);
  uint32_t size = 0, align = 0, preload = 0;
  if (failed(abi) || parser.parseComma() || parseNamed(parser, "size", size) ||
      parser.parseComma() || parseNamed(parser, "align", align) ||
      parser.parseComma() || parseNamed(parser, "preload", preload) ||
      parser.parseComma())
    return {};
  std::optional<uint32_t> block;
  if (succeeded(parser.parseOptionalKeyword("block")) &&
      (parser.parseInteger(block.emplace()) || parser.parseComma()))
    return {};

  SmallVector<SlotAttr> slots;
  auto parseSlot = [&] {
    return success(bool(slots.emplace_back(SlotAttr::parseBare(parser))));
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseSlot) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<LayoutAttr>(loc, parser.getContext(), *abi, size,
                                       align, preload, block, ArrayRef(slots));
}

void LayoutAttr::print(AsmPrinter &printer) const {
  printer << '<' << stringifyAbi(getAbi()) << ", size " << getSize()
          << ", align " << getAlign() << ", preload " << getPreloadDwords();
  if (getBlock())
    printer << ", block " << *getBlock();
  printLines(printer << ", ", getSlots(),
             [&](SlotAttr slot) { slot.printBare(printer); });
  printer << '>';
}

//===----------------------------------------------------------------------===//
// StepsAttr
//===----------------------------------------------------------------------===//

static ParseResult parseStep(AsmParser &parser, size_t position,
                             plan::Step &step) {
  SMLoc loc = parser.getCurrentLocation();
  size_t label = 0;
  StringRef name;
  SmallVector<uint32_t, 3> operands;
  if (parser.parseInteger(label) || parser.parseEqual() ||
      parser.parseKeyword(&name) ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Paren,
          [&] { return parser.parseInteger(operands.emplace_back()); }) ||
      parser.parseColon() || parser.parseInteger(step.bits))
    return failure();
  if (label != position)
    return parser.emitError(loc, "expected step ") << position;
  std::optional<plan::Opcode> opcode = plan::lookUpOpcode(name);
  if (!opcode)
    return parser.emitError(loc, "unknown operation '") << name << "'";
  step.opcode = *opcode;
  if (operands.size() != step.getInfo().numOperands)
    return parser.emitError(loc) << "'" << name << "' takes "
                                 << step.getInfo().numOperands << " operands";
  llvm::copy(operands, step.operands.begin());
  return success();
}

Attribute StepsAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<plan::Step> steps;
  auto parseNext = [&] {
    size_t position = steps.size();
    return parseStep(parser, position, steps.emplace_back());
  };
  if (parser.parseLess() ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseNext) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<StepsAttr>(loc, parser.getContext(),
                                      ArrayRef(steps));
}

void StepsAttr::print(AsmPrinter &printer) const {
  printLines(printer << '<', getSteps(), [&](const plan::Step &step) {
    printer << &step - getSteps().data() << " = "
            << StringRef(step.getInfo().name) << '('
            << ArrayRef(step.operands).take_front(step.getInfo().numOperands)
            << ") : " << step.bits;
  });
  printer << '>';
}
