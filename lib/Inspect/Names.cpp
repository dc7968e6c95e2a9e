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
