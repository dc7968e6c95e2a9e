//===- Graft.cpp - Putting a lowered boundary on a foreign body -----------===//
//
// Each value of a stand-in is defined again under its old name, so the body is
// not edited. A code generator's first clean-up removes those copies.
//
//===----------------------------------------------------------------------===//

#include "StandIn.h"

#include "kabi/Transforms/Analysis/Uses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi;
using text::Statement;
using text::Tokens;

static constexpr StringLiteral entryName = "kabi.entry";

/// Returns lowered IR as it is spelled in the foreign module, where its names
/// must be new, and its metadata nodes and attribute groups are not.
static std::string transplant(Tokens tokens) {
  return text::join(tokens, [](StringRef token) -> std::string {
    if (token.starts_with("#"))
      return "";
    if (token.size() > 1 && token[0] == '!' && isDigit(token[1]))
      return "!{}";
    if (!token.starts_with("%"))
      return token.str();
    size_t start = token.starts_with("%\"") ? 2 : 1;
    return (token.take_front(start) + "kabi." + token.drop_front(start)).str();
  });
}

/// Whether the layout decides the attribute.
static bool isOfLayout(Tokens attribute) {
  StringRef name = attribute.front().trim('"');
  return name == implicitBytesName ||
         any_of(getAbsenceAttributes(), [&](const AbsenceAttribute &absence) {
           return absence.name == name;
         });
}

/// What was memory behind an argument may now be behind a loaded pointer, and a
/// comdat is named after the kernel.
static bool isOutdated(Tokens attribute) {
  return isOfLayout(attribute) || attribute.front() == "memory" ||
         attribute.front() == "comdat";
}

namespace {
class Grafter {
public:
  Grafter(const ForeignModule &module, const text::Module &lowered)
      : module(module), lowered(lowered) {
    for (StringRef name : module.definitions.keys())
      if (unsigned number;
          name.consume_front("#") && !name.getAsInteger(10, number))
        numGroups = std::max(numGroups, number + 1);
  }

  LogicalResult graft(const StandIn &kernel, const text::Function &boundary);
  std::string finish();

private:
  void replace(StringRef old, const Twine &text) {
    edits.emplace_back(old, text.str());
  }
  void insertAfter(StringRef token, const Twine &text) {
    replace(token.take_back(0), text);
  }
  void replaceAttributes(const text::Function &kernel,
                         const text::Function &boundary);
  std::string renameEntry(const StandIn &kernel);

  const ForeignModule &module;
  const text::Module &lowered;
  std::vector<std::pair<StringRef, std::string>> edits;
  StringMap<StringRef> kernelNames;
  unsigned numGroups = 0;
  std::string groups;
};
} // namespace

/// Functions share their groups, so the kernel gets a new one.
void Grafter::replaceAttributes(const text::Function &kernel,
                                const text::Function &boundary) {
  raw_string_ostream os(groups);
  os << "attributes #" << numGroups << " = {";
  StringRef place = kernel.parameters.back();
  for (Tokens item : text::splitItems(kernel.tail)) {
    bool isGroup = item.front().starts_with("#");
    if (item.front().ends_with("unnamed_addr") || item.front() == "addrspace")
      place = item.back();
    else if (isGroup || isOutdated(item))
      replace(text::getExtent(item), "");
    if (isGroup)
      for (Tokens attribute : module.getAttributes(item))
        if (!isOutdated(attribute))
          os << ' ' << text::getExtent(attribute);
  }
  for (Tokens attribute : lowered.getAttributes(boundary.tail))
    if (isOfLayout(attribute))
      os << ' ' << text::getExtent(attribute);
  os << " }\n";
  insertAfter(place, " #" + Twine(numGroups++));
}

/// Numbers must rise, and the parameters' now follow the entry block's label.
/// So a numbered block gets a name. Returns what then holds its number's place.
std::string Grafter::renameEntry(const StandIn &kernel) {
  const text::Function &function = *kernel.function;
  const Statement &first = function.statements.front();
  unsigned number = kernel.entryNumber;
  if (first.kind != Statement::Label)
    insertAfter(function.body.front(), "\n" + entryName + ":");
  else if (!first.tokens.front().getAsInteger(10, number))
    replace(first.tokens.front(), entryName);
  else
    return "";

  std::string name = "%" + std::to_string(number);
  bool isAlsoType = module.isType(name);
  Tokens body = function.body;
  for (auto [index, token] : enumerate(body))
    if (token.starts_with("%") && text::getName(token) == name &&
        (!isAlsoType || (body[index - 1] == "," && body[index + 1] == "]")))
      replace(token, "%" + entryName);
  return "\n  " + name + " = freeze i1 poison";
}

LogicalResult Grafter::graft(const StandIn &kernel,
                             const text::Function &boundary) {
  const text::Function &function = *kernel.function;
  kernelNames[text::getName(function.name)] = boundary.name;
  replace(text::getExtent(function.parameters),
          transplant(boundary.parameters));
  replaceAttributes(function, boundary);

  // Each is a type and a value.
  SmallVector<Tokens> operands;
  MapVector<StringRef, const Statement *> code;
  bool isStraight = true;
  for (const Statement &statement : boundary.statements) {
    const StringRef *callee = find(statement.operation, needName);
    if (callee != statement.operation.end())
      operands.push_back(text::splitItems({callee, statement.operation.end()})
                             .front()
                             .drop_front(2)
                             .drop_back());
    else if (!statement.result.empty())
      code[statement.result] = &statement;
    else
      isStraight &= &statement == &boundary.statements.back() ||
                    statement.kind == Statement::Label;
  }
  if (!isStraight || operands.size() != kernel.needed.size())
    return module.emitError(function.name)
           << "the boundary of " << function.name << " branches or stores, "
           << "which kabi cannot write into another compiler's IR";

  std::vector<std::string> definitions(kernel.values.size());
  for (auto [index, operand] : zip_equal(kernel.needed, operands)) {
    const StandIn::Value &value = kernel.values[index];
    // An aggregate is loaded, as the type that the body knows.
    if (value.isAggregate) {
      Tokens load = std::exchange(code[operand.back()], nullptr)->operation;
      definitions[index] =
          "load " + value.type +
          transplant(load.drop_front(text::splitList(load).front().size()));
    } else {
      // A flat pointer may have become a global one.
      bool isCast = operand.front() == "ptr" &&
                    text::join(operand.drop_back()) != value.type;
      definitions[index] = (isCast ? "addrspacecast " : "bitcast ") +
                           transplant(operand) + " to " + value.type;
    }
  }

  std::string prologue;
  for (const Statement *statement : make_second_range(code))
    if (statement)
      prologue += "\n  " + transplant(statement->tokens);
  for (auto [value, definition] : zip_equal(kernel.values, definitions)) {
    // A debugger may still ask for what the body does not need.
    std::string line =
        value.name + " = " +
        (definition.empty() ? "freeze " + value.type + " poison" : definition);
    if (value.statement)
      replace(text::getExtent(value.statement->tokens), line);
    else
      prologue += "\n  " + line;
  }
  prologue += renameEntry(kernel);
  const Statement &first = function.statements.front();
  insertAfter(first.kind == Statement::Label ? first.tokens.back()
                                             : function.body.front(),
              prologue + " ");
  return success();
}

std::string Grafter::finish() {
  for (StringRef token : module.tokens)
    if (token.starts_with("@"))
      if (StringRef name = kernelNames.lookup(text::getName(token));
          !name.empty())
        replace(token, name);
  stable_sort(edits, [](const auto &a, const auto &b) {
    return std::pair(a.first.begin(), a.first.end()) <
           std::pair(b.first.begin(), b.first.end());
  });
  std::string result;
  const char *position = module.text.begin();
  for (const auto &[old, text] : edits) {
    // One edit may lie inside what another has replaced.
    if (old.begin() < position)
      continue;
    result.append(position, old.begin()).append(text);
    position = old.end();
  }
  result.append(position, module.text.end());
  return result + "\n" + groups + planName.str() + " = " +
         text::join(lowered.definitions.lookup(planName)) + "\n";
}

mlir::FailureOr<std::string> kabi::graft(const ForeignModule &module,
                                         ArrayRef<StandIn> kernels,
                                         const text::Module &lowered) {
  Grafter grafter(module, lowered);
  for (auto [kernel, boundary] : zip_equal(kernels, lowered.functions))
    if (failed(grafter.graft(kernel, boundary)))
      return failure();
  return grafter.finish();
}
