//===- IRText.cpp - The outline of any version's LLVM IR ------------------===//

#include "kabi/LLVMIR/IRText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;
using namespace kabi;
using text::Statement;
using text::Tokens;

//===----------------------------------------------------------------------===//
// Tokens
//===----------------------------------------------------------------------===//

static bool isWordCharacter(char c) {
  return isAlnum(c) || c == '_' || c == '.' || c == '-' || c == '$';
}

/// Returns the size of the token that `rest` begins with.
static size_t measureToken(StringRef rest) {
  bool hasSigil = StringRef("%@!#^").contains(rest.front());
  StringRef name = rest.drop_front(hasSigil);
  if (name.starts_with("\""))
    return hasSigil + std::min(name.find('"', 1), name.size() - 1) + 1;
  if (hasSigil && !name.empty() && isDigit(name.front()))
    return 1 + name.take_while(isDigit).size();
  return std::max<size_t>(hasSigil + name.take_while(isWordCharacter).size(),
                          1);
}

static std::vector<StringRef> tokenize(StringRef rest) {
  std::vector<StringRef> tokens;
  while (!(rest = rest.drop_while(isSpace)).empty()) {
    if (rest.starts_with(";"))
      rest = rest.drop_until([](char c) { return c == '\n' || c == '\r'; });
    else if (rest.consume_front("/*"))
      rest = rest.split("*/").second;
    else
      rest = rest.drop_front(
          tokens.emplace_back(rest.take_front(measureToken(rest))).size());
  }
  return tokens;
}

std::string text::getName(StringRef token) {
  std::string name(1, token.front());
  StringRef rest = token.drop_front();
  if (!rest.consume_front("\"")) {
    while (rest.size() > 1 && rest.front() == '0')
      rest = rest.drop_front();
    return name.append(rest);
  }
  for (rest.consume_back("\""); !rest.empty();) {
    uint8_t byte;
    bool isHex = rest.size() > 2 && rest.front() == '\\' &&
                 tryGetHexFromNibbles(rest[1], rest[2], byte);
    name += isHex ? char(byte) : rest.front();
    rest = rest.drop_front(isHex ? 3 : rest.starts_with("\\\\") ? 2 : 1);
  }
  // A name is not a number, though it may look like one.
  if (name.size() > 1 && (isDigit(name[1]) || name[1] == '"'))
    name.insert(1, 1, '"');
  return name;
}

static StringRef getGap(StringRef first, StringRef second) {
  return {first.end(), size_t(second.begin() - first.end())};
}

bool text::breaksLine(StringRef first, StringRef second) {
  return any_of(getGap(first, second),
                [](char c) { return c == '\n' || c == '\r'; });
}

StringRef text::getExtent(Tokens tokens) {
  const char *begin = tokens.front().begin();
  return {begin, size_t(tokens.back().end() - begin)};
}

std::string text::join(Tokens tokens,
                       function_ref<std::string(StringRef)> respell) {
  std::string line;
  for (auto [index, token] : enumerate(tokens)) {
    if (index && !getGap(tokens[index - 1], token).empty())
      line += ' ';
    line += respell ? respell(token) : token.str();
  }
  return line;
}

//===----------------------------------------------------------------------===//
// Brackets
//===----------------------------------------------------------------------===//

/// Returns the first token, or all up to the match of the bracket that it is.
/// Only brackets of that kind count, so the others need not be balanced.
static Tokens takeGroup(Tokens tokens) {
  size_t kind = StringRef("([{<").find(tokens.front().front());
  if (kind == StringRef::npos)
    return tokens.take_front();
  size_t depth = 0;
  for (auto [index, token] : enumerate(tokens)) {
    depth += token.front() == "([{<"[kind];
    if (token.front() == ")]}>"[kind] && !--depth)
      return tokens.take_front(index + 1);
  }
  return tokens;
}

SmallVector<Tokens> text::splitList(Tokens tokens) {
  SmallVector<Tokens> list;
  while (!tokens.empty()) {
    size_t size = 0;
    while (size < tokens.size() && tokens[size] != ",")
      size += takeGroup(tokens.drop_front(size)).size();
    if (size)
      list.push_back(tokens.take_front(size));
    tokens = tokens.drop_front(std::min(size + 1, tokens.size()));
  }
  return list;
}

SmallVector<Tokens> text::splitItems(Tokens tokens) {
  SmallVector<Tokens> items;
  while (!tokens.empty()) {
    size_t size = takeGroup(tokens).size();
    Tokens rest = tokens.drop_front(size);
    if (rest.size() > 1 && rest.front() == "=")
      size += 2;
    else if (!rest.empty() && (rest.front() == "(" || tokens.front() == "!"))
      size += takeGroup(rest).size();
    items.push_back(tokens.take_front(size));
    tokens = tokens.drop_front(size);
  }
  return items;
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

static bool isOpcode(StringRef token) {
  static const StringSet<> opcodes = [] {
    StringSet<> names;
    for (unsigned i = 1; i < llvm::Instruction::OtherOpsEnd; ++i)
      names.insert(llvm::Instruction::getOpcodeName(i));
    return names;
  }();
  return opcodes.contains(token);
}

static bool definesValue(Tokens tokens) {
  return tokens.size() > 2 && tokens[0].front() == '%' && tokens[1] == "=";
}

/// A statement ends with its line, unless a bracket is open. The text between
/// braces is never split, whatever it holds.
static size_t measureStatement(Tokens rest) {
  size_t size = 0;
  int depth = 0;
  do {
    char first = rest[size].front();
    depth += (first == '(' || first == '[') - (first == ')' || first == ']');
    size += first == '{' ? takeGroup(rest.drop_front(size)).size() : 1;
  } while (size < rest.size() && !definesValue(rest.drop_front(size)) &&
           (depth > 0 || !text::breaksLine(rest[size - 1], rest[size])));
  return size;
}

static Statement readStatement(Tokens rest) {
  if (rest.size() > 1 && rest[1] == ":" &&
      (isWordCharacter(rest[0].front()) || rest[0].starts_with("\"")))
    return {Statement::Label, rest.take_front(2), {}, {}};
  if (rest.size() > 1 && rest[0].starts_with("#dbg_") && rest[1] == "(")
    return {Statement::DebugRecord,
            rest.take_front(1 + takeGroup(rest.drop_front()).size()),
            {},
            {}};
  Tokens tokens = rest.take_front(measureStatement(rest));
  bool hasResult = definesValue(tokens);
  Tokens operation = tokens.drop_front(hasResult ? 2 : 0);
  if (operation.size() > 1 &&
      is_contained({"tail", "musttail", "notail"}, operation.front()))
    operation = operation.drop_front();
  return {isOpcode(operation.front()) ? Statement::Instruction
                                      : Statement::Unknown,
          tokens, hasResult ? tokens.front() : StringRef(), operation};
}

/// Reads what follows a `define`, and drops it from `rest`.
static std::optional<text::Function> readFunction(Tokens &rest) {
  auto take = [&](Tokens front) {
    rest = rest.drop_front(front.size());
    return front;
  };
  text::Function function;
  function.head =
      take(rest.take_until([](StringRef token) { return token[0] == '@'; }));
  if (rest.size() < 2 || rest[1] != "(")
    return std::nullopt;
  function.name = rest.consume_front();
  function.parameters = take(takeGroup(rest));
  size_t size = 0;
  while (size < rest.size() &&
         (rest[size] != "{" || (size && rest[size - 1] == "!")))
    size += takeGroup(rest.drop_front(size)).size();
  function.tail = take(rest.take_front(size));
  if (rest.empty())
    return std::nullopt;
  function.body = take(takeGroup(rest));
  if (function.body.size() < 3 ||
      count(function.body, "{") != count(function.body, "}"))
    return std::nullopt;
  for (Tokens left = function.body.drop_front().drop_back(); !left.empty();)
    left = left.drop_front(
        function.statements.emplace_back(readStatement(left)).tokens.size());
  return function;
}

text::Module::Module(StringRef text) : text(text), tokens(tokenize(text)) {
  for (Tokens rest = tokens; !rest.empty();) {
    StringRef first = rest.consume_front();
    if (first == "define") {
      std::optional<Function> function = readFunction(rest);
      if (!function) {
        unfinished = first;
        return;
      }
      functions.push_back(std::move(*function));
    } else if (rest.size() > 1 && rest.front() == "=") {
      rest = rest.drop_front();
      Tokens definition = rest.take_front(measureStatement(rest));
      // What follows on the same line may be a function.
      definition = definition.take_until(
          [](StringRef token) { return token == "define"; });
      definitions[getName(first)] = definition;
      rest = rest.drop_front(definition.size());
    }
  }
}

SmallVector<Tokens> text::Module::getAttributes(Tokens tail) const {
  SmallVector<Tokens> attributes;
  for (Tokens item : splitItems(tail)) {
    if (!item.front().starts_with("#"))
      attributes.push_back(item);
    else if (Tokens group = definitions.lookup(getName(item.front()));
             group.size() > 1)
      append_range(attributes, splitItems(group.drop_front().drop_back()));
  }
  return attributes;
}
