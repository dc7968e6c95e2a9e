//===- Names.cpp - Make untrusted names fit to show -----------------------===//

#include "Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace kabi;

/// The demangler recurses once for each character at worst.
static constexpr size_t maxMangledSize = 8 << 10;

namespace {
/// Back-references let a short name expand exponentially, so this gives up.
class BoundedOutput : public itanium_demangle::OutputBuffer {
public:
  ~BoundedOutput() override { std::free(getBuffer()); }

  bool hasGivenUp() const { return steps + getCurrentPosition() > (256 << 10); }

  void printLeft(const itanium_demangle::Node &node) override {
    if (++steps; !hasGivenUp())
      OutputBuffer::printLeft(node);
  }

  void printRight(const itanium_demangle::Node &node) override {
    if (++steps; !hasGivenUp())
      OutputBuffer::printRight(node);
  }

private:
  size_t steps = 0;
};
} // namespace

std::string inspect::demangle(StringRef name) {
  std::string mangled = name.str();
  ItaniumPartialDemangler parser;
  if (!name.starts_with("_Z") || name.size() > maxMangledSize ||
      name.contains('\0') || parser.partialDemangle(mangled.c_str()))
    return mangled;
  BoundedOutput output;
  StringRef text = parser.finishDemangle(&output);
  // Every kernel returns void, which only the names of templates record.
  text.consume_front("void ");
  return output.hasGivenUp() ? mangled : text.str();
}

namespace {
/// A long name, as it is being abbreviated.
struct Abbreviation {
  StringRef rest;
  std::string *text;
  bool followsGap = false;
};
} // namespace

/// Returns the qualified name or the number that `text` starts with, and the
/// punctuation after it.
static StringRef getFirstWord(StringRef text) {
  // A space may follow a word, or be part of it, as in "unsigned int".
  constexpr StringLiteral separators = " <>()[]{},*&";
  StringRef punctuation = separators.drop_front();
  constexpr StringLiteral anonymous = "(anonymous namespace)";
  size_t end = text.find_first_of(punctuation);
  while (text.substr(end).starts_with(anonymous))
    end = text.find_first_of(punctuation, end + anonymous.size());
  return text.take_front(text.find_first_not_of(separators, end));
}

/// Moves the first word to the abbreviation, or drops it.
static void takeWord(Abbreviation &name, bool keep) {
  StringRef word = getFirstWord(name.rest);
  name.rest = name.rest.drop_front(word.size());
  if (keep)
    *name.text += word;
  else if (!name.followsGap && !word.empty())
    *name.text += "...";
  name.followsGap = !keep;
}

std::vector<std::string> inspect::shortenNames(ArrayRef<StringRef> names) {
  constexpr size_t longestWhole = 80;
  std::vector<std::string> result(names.size());
  std::vector<Abbreviation> all;
  for (auto [name, text] : zip_equal(names, result)) {
    if (name.size() <= longestWhole)
      text = name.str();
    else
      all.push_back({name, &text});
  }
  auto haveSameWord = [](const Abbreviation &a, const Abbreviation &b) {
    return getFirstWord(a.rest) == getFirstWord(b.rest);
  };
  // Each group has agreed so far. A word stays where its group parts.
  SmallVector<MutableArrayRef<Abbreviation>> groups = {all};
  while (!groups.empty()) {
    MutableArrayRef<Abbreviation> group = groups.pop_back_val();
    bool agrees = all_of(group, [&](const Abbreviation &name) {
      return haveSameWord(name, group.front());
    });
    if (!agrees)
      sort(group, [](const Abbreviation &a, const Abbreviation &b) {
        return getFirstWord(a.rest) < getFirstWord(b.rest);
      });
    while (!group.empty()) {
      MutableArrayRef<Abbreviation> part =
          group.take_while([&](const Abbreviation &name) {
            return haveSameWord(name, group.front());
          });
      group = group.drop_front(part.size());
      if (!part.front().rest.empty())
        groups.push_back(part);
      // The function's own name always stays.
      for (Abbreviation &name : part)
        takeWord(name, !agrees || name.text->empty());
    }
  }
  return result;
}

std::string inspect::toPrintable(StringRef text) {
  std::string result;
  for (uint8_t byte : json::isUTF8(text) ? text.str() : json::fixUTF8(text)) {
    // U+0080 to U+009F are control characters too.
    bool isHighControl = byte < 0xa0 && StringRef(result).ends_with("\xc2");
    if (isHighControl)
      result.pop_back();
    if (byte < ' ' || byte == 0x7f || isHighControl)
      result += "\\x" + utohexstr(byte, /*LowerCase=*/true, /*Width=*/2);
    else
      result += byte;
  }
  return result;
}

std::string inspect::countOf(uint64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}
