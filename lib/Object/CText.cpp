//===- CText.cpp - Any bytes as C identifiers and literals ----------------===//

#include "CText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/xxhash.h"

using namespace kabi;
using llvm::StringRef;

std::string kabi::quoteForC(StringRef text) {
  std::string literal = "\"";
  for (unsigned char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '?')
      literal += {'\\', char(byte)};
    else if (llvm::isPrint(byte))
      literal += char(byte);
    else // Unlike a hexadecimal escape, this one ends after three digits.
      literal += {'\\', char('0' + byte / 64), char('0' + byte / 8 % 8),
                  char('0' + byte % 8)};
  }
  return literal + '"';
}

static bool isIdentifierByte(char byte) {
  return llvm::isAlnum(byte) || byte == '_';
}

std::string kabi::abbreviateForC(StringRef name) {
  std::string likeness = name.take_front(32).str();
  std::replace_if(likeness.begin(), likeness.end(),
                  std::not_fn(isIdentifierByte), '_');
  return likeness;
}

std::string kabi::getDigest(StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true,
                         /*Width=*/16);
}

std::vector<std::string>
kabi::getIdentifierTails(llvm::ArrayRef<std::string> names) {
  std::vector<std::string> tails(names.size());
  llvm::StringSet<> taken;
  for (auto [name, tail] : llvm::zip_equal(names, tails))
    if (llvm::all_of(name, isIdentifierByte) && taken.insert(name).second)
      tail = name;
  for (auto [index, name, tail] : llvm::enumerate(names, tails)) {
    if (!tail.empty())
      continue;
    tail = abbreviateForC(name) + "_" + getDigest(name);
    while (!taken.insert(tail).second)
      tail += "_" + llvm::utostr(index);
  }
  return tails;
}
