//===- MessagePack.h - Stream through untrusted metadata --------*- C++ -*-===//
//
// The runtime cannot link LLVM's reader. msgpack::Document would not serve the
// tools either: it builds a tree many times the note's size, and has undefined
// behaviour on a map whose key is not a scalar.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUNTIME_MESSAGEPACK_H
#define KABI_RUNTIME_MESSAGEPACK_H

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace kabi {

/// Keeps the first fault and reads nothing after it, so callers check once.
class MessagePackReader {
public:
  explicit MessagePackReader(std::string_view bytes) : rest(bytes) {}

  const std::string &getFault() const { return fault; }
  void fail(const std::string &message) {
    if (fault.empty())
      fault = message;
  }

  template <typename Function>
  void readArray(Function readElement) {
    for (uint64_t n = expect(next(), Array, "an array").number;
         n && fault.empty(); --n)
      readElement();
  }

  /// `readValue` must consume one value. Each of `required` must be a key.
  template <typename Function>
  void readMap(std::initializer_list<std::string_view> required,
               Function readValue) {
    unsigned seen = 0;
    for (uint64_t n = expect(next(), Map, "a map").number; n && fault.empty();
         --n) {
      Token key = next();
      if (key.kind != String)
        return fail("a map has a key that is not a string");
      seen |= 1u << (std::find(required.begin(), required.end(), key.text) -
                     required.begin());
      readValue(lastKey = key.text);
    }
    for (size_t i = 0; i < required.size(); ++i)
      if (!(seen >> i & 1))
        fail("'" + std::string(required.begin()[i]) + "' is missing");
  }

  std::string_view readString() {
    return expect(next(), String, "a string").text;
  }
  uint32_t readNumber() {
    return expect(next(), Number, "an unsigned 32-bit number").number;
  }
  /// Takes a number too, as LLVM writes for some flags.
  bool readBool();
  /// Skips one value without recursion, however deeply it nests.
  void skip();

private:
  enum Kind { Other, Boolean, Number, String, Array, Map };
  struct Token {
    Kind kind = Other;
    /// The value, or the number of elements or pairs that follow.
    uint64_t number = 0;
    std::string_view text = {};
  };

  std::string_view take(uint64_t size);
  uint64_t takeBigEndian(unsigned size);
  Token next();
  Token expect(Token token, Kind kind, const char *description);

  std::string_view rest, lastKey;
  std::string fault;
};

} // namespace kabi

#endif // KABI_RUNTIME_MESSAGEPACK_H
