//===- Nesting.cpp - Finding input that nests too deeply ------------------===//

#include "kabi/Support/Nesting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"

using namespace llvm;
using namespace kabi;

//===----------------------------------------------------------------------===//
// Text
//===----------------------------------------------------------------------===//

namespace {
/// A named type of LLVM, or an alias of MLIR.
struct Definition {
  const char *place = nullptr;
  /// Of its own brackets, and once it is visited, of all that it stands for.
  unsigned depth = 0;
  bool isVisited = false;
  /// The names in it, and how many brackets are open at each.
  SmallVector<std::pair<Definition *, unsigned>, 1> references;
};

class TextScanner {
public:
  TextScanner(StringRef text, InputKind kind)
      : rest(text), isMlir(kind == InputKind::Mlir) {}

  /// Returns where the limit is passed, or null.
  const char *run();

private:
  bool scanToken();
  void scanName(const char *start);
  void skipString();
  void skipUntil(StringRef end) { rest = rest.substr(rest.find(end)); }
  void close(char opener);

  StringRef rest;
  bool isMlir;
  SmallVector<char, 64> open;
  StringMap<Definition> names;
  SmallVector<Definition *, 0> definitions;
  Definition *current = nullptr;
};
} // namespace

/// The characters at which `scanToken` has something to do.
static constexpr std::array<bool, 256> isSignificant = [] {
  std::array<bool, 256> table{};
  for (char c : std::string_view("([{<>}])-\"/;\n%!#"))
    table[c] = true;
  return table;
}();

void TextScanner::skipString() {
  StringRef inside = rest;
  while (true) {
    size_t quote = rest.find('"');
    rest = rest.substr(quote == StringRef::npos ? quote : quote + 1);
    StringRef seen = inside.drop_back(rest.size() + !rest.empty());
    // Only MLIR escapes a quote with a backslash.
    if (!isMlir || rest.empty() ||
        (seen.size() - seen.rtrim('\\').size()) % 2 == 0)
      return;
  }
}

void TextScanner::scanName(const char *start) {
  if (rest.consume_front("\""))
    skipString();
  else
    rest = rest.drop_while(
        [](char c) { return isAlnum(c) || StringRef("_$.-").contains(c); });
  StringRef name(start, rest.begin() - start), after = rest.ltrim();
  if (open.empty() && after.consume_front("=")) {
    after = after.ltrim();
    if (!isMlir && !after.consume_front("type"))
      return;
    rest = after.ltrim();
    current = definitions.emplace_back(&names[name]);
    current->place = start;
  } else if (current && !after.starts_with("*")) {
    current->references.emplace_back(&names[name],
                                     std::max<unsigned>(open.size(), 1));
  }
}

void TextScanner::close(char opener) {
  // A '<' that is still open was a comparison.
  while (opener != '<' && !open.empty() && open.back() == '<')
    open.pop_back();
  if (!open.empty() && open.back() == opener)
    open.pop_back();
}

/// Returns false if too many brackets are open.
bool TextScanner::scanToken() {
  const char *start = rest.begin();
  rest = rest.drop_front();
  switch (*start) {
  case '<':
    if (rest.starts_with("="))
      break;
    [[fallthrough]];
  case '(':
  case '[':
  case '{':
    open.push_back(*start);
    if (current)
      current->depth = std::max<unsigned>(current->depth, open.size());
    return open.size() <= maxInputNesting;
  case '>':
  case ')':
  case ']':
  case '}':
    close("<([{"[StringRef(">)]}").find(*start)]);
    break;
  case '-':
    rest.consume_front(">");
    break;
  case '"':
    skipString();
    break;
  case ';':
    if (!isMlir)
      skipUntil("\n");
    break;
  case '/':
    if (rest.starts_with(isMlir ? "/" : "*"))
      skipUntil(isMlir ? "\n" : "*/");
    break;
  case '\n':
    if (open.empty())
      current = nullptr;
    break;
  default:
    if ((current || open.empty()) && (*start == '%') != isMlir)
      scanName(start);
  }
  return true;
}

/// Returns whether `definition` stays within the limit when it is used inside
/// `outer` brackets. The limit also bounds the recursion.
static bool visit(Definition &definition, unsigned outer) {
  if (outer <= maxInputNesting && !std::exchange(definition.isVisited, true)) {
    for (auto [inner, depth] : definition.references) {
      if (!visit(*inner, outer + depth))
        return false;
      definition.depth = std::max(definition.depth, depth + inner->depth);
    }
  }
  return outer + definition.depth <= maxInputNesting;
}

const char *TextScanner::run() {
  while (true) {
    const char *next = std::find_if(rest.begin(), rest.end(),
                                    [](uint8_t c) { return isSignificant[c]; });
    rest = rest.drop_front(next - rest.begin());
    if (rest.empty())
      break;
    if (!scanToken())
      return next;
  }
  for (Definition *definition : definitions)
    if (!visit(*definition, 0))
      return definition->place;
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Binary forms
//===----------------------------------------------------------------------===//

/// Bytecode holds the types of the LLVM dialect as text that ends in a NUL.
static bool hasDeepTypeText(StringRef bytecode) {
  while (true) {
    StringRef type;
    std::tie(type, bytecode) =
        bytecode.substr(bytecode.find("!llvm.")).split('\0');
    if (type.empty())
      return false;
    if (TextScanner(type, InputKind::Mlir).run())
      return true;
  }
}

/// Enters the next block with this ID inside the current one.
static bool enterBlock(BitstreamCursor &cursor, unsigned id) {
  while (!cursor.AtEndOfStream()) {
    std::optional<BitstreamEntry> entry = expectedToOptional(cursor.advance());
    if (entry && entry->Kind == BitstreamEntry::SubBlock) {
      if (entry->ID == id)
        return !errorToBool(cursor.EnterSubBlock(id));
      if (errorToBool(cursor.SkipBlock()))
        return false;
    } else if (!entry || entry->Kind != BitstreamEntry::Record ||
               !expectedToOptional(cursor.skipRecord(entry->ID))) {
      return false;
    }
  }
  return false;
}

/// Reads only the type table, where members come before what holds them.
static bool hasDeepTypeTable(StringRef bitcode) {
  BitstreamCursor cursor(bitcode);
  if (!expectedToOptional(cursor.Read(32)) ||
      !enterBlock(cursor, bitc::MODULE_BLOCK_ID) ||
      !enterBlock(cursor, bitc::TYPE_BLOCK_ID_NEW))
    return false;
  SmallVector<unsigned, 256> depths;
  while (true) {
    std::optional<BitstreamEntry> entry =
        expectedToOptional(cursor.advanceSkippingSubblocks());
    if (!entry || entry->Kind != BitstreamEntry::Record)
      return false;
    SmallVector<uint64_t, 64> record;
    std::optional<unsigned> code =
        expectedToOptional(cursor.readRecord(entry->ID, record));
    if (!code)
      return false;
    if (*code == bitc::TYPE_CODE_NUMENTRY ||
        *code == bitc::TYPE_CODE_STRUCT_NAME)
      continue;
    unsigned &depth = depths.emplace_back(0);
    if (!record.empty() &&
        is_contained({bitc::TYPE_CODE_ARRAY, bitc::TYPE_CODE_STRUCT_ANON,
                      bitc::TYPE_CODE_STRUCT_NAMED},
                     *code))
      for (uint64_t member : drop_begin(record))
        if (member < depths.size() - 1)
          depth = std::max(depth, depths[member] + 1);
    if (depth > maxInputNesting)
      return true;
  }
}

std::string DeepNesting::getMessage() {
  return "the input exceeds the nesting limit of " + utostr(maxInputNesting) +
         " levels";
}

std::optional<DeepNesting> kabi::findDeepNesting(StringRef input,
                                                 InputKind kind) {
  bool isBitcode = input.starts_with("BC\xC0\xDE");
  if (isBitcode || input.starts_with("ML\xEFR")) {
    if (isBitcode ? hasDeepTypeTable(input) : hasDeepTypeText(input))
      return DeepNesting();
    return std::nullopt;
  }
  const char *place = TextScanner(input, kind).run();
  if (!place)
    return std::nullopt;
  StringRef before = input.take_front(place - input.begin());
  return DeepNesting{unsigned(before.count('\n') + 1),
                     unsigned(before.size() - before.rfind('\n'))};
}
