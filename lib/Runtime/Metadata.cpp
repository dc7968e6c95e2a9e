//===- Metadata.cpp - What a launch needs of an object's metadata ---------===//
//
// The metadata is MessagePack, and this library cannot link LLVM's reader.
//
//===----------------------------------------------------------------------===//

#include "Metadata.h"

#include <cstdint>

using namespace kabi;

namespace {
struct Token {
  enum Kind { Scalar, String, Array, Map } kind = Scalar;
  /// The bits of a scalar, or the number of elements or pairs that follow.
  uint64_t number = 0;
  std::string_view text = {};
};

/// After the first fault, every token is a zero and every container ends.
class Reader {
public:
  explicit Reader(std::string_view bytes) : rest(bytes) {}

  /// Calls `readItem` for each element or pair of the next value.
  template <typename Function>
  void forEach(Token::Kind kind, Function readItem) {
    Token container = next();
    hasFailed |= container.kind != kind;
    for (uint64_t i = 0; i < container.number && !hasFailed; ++i)
      readItem();
  }

  /// Returns the next value, and skips whatever is nested in it.
  Token readValue() {
    Token value = next();
    for (uint64_t pending = countChildren(value); pending && !hasFailed;)
      pending += countChildren(next()) - 1;
    return value;
  }

private:
  static uint64_t countChildren(const Token &token) {
    return token.kind == Token::Map     ? 2 * token.number
           : token.kind == Token::Array ? token.number
                                        : 0;
  }

  std::string_view take(uint64_t size) {
    hasFailed |= size > rest.size();
    std::string_view bytes = rest.substr(0, hasFailed ? 0 : size);
    rest.remove_prefix(bytes.size());
    return bytes;
  }

  uint64_t takeBigEndian(unsigned size) {
    uint64_t number = 0;
    for (unsigned char byte : take(size))
      number = number << 8 | byte;
    return number;
  }

  Token next() {
    uint64_t tag = takeBigEndian(1);
    auto isIn = [&](unsigned first, unsigned last) {
      return first <= tag && tag <= last;
    };
    if (tag <= 0x7f || tag >= 0xe0)
      return {Token::Scalar, tag};
    if (tag <= 0x9f)
      return {tag <= 0x8f ? Token::Map : Token::Array, tag & 0xf};
    if (tag <= 0xbf)
      return {Token::String, 0, take(tag & 0x1f)};
    if (tag == 0xc0 || isIn(0xc2, 0xc3)) // Nil, false and true.
      return {Token::Scalar, tag & 1};
    if (isIn(0xca, 0xd3)) // Floats and integers.
      return {Token::Scalar, takeBigEndian(1 << (tag & 3))};
    if (isIn(0xd9, 0xdb))
      return {Token::String, 0, take(takeBigEndian(1 << (tag - 0xd9)))};
    if (isIn(0xdc, 0xdf))
      return {tag <= 0xdd ? Token::Array : Token::Map,
              takeBigEndian(2 << (tag & 1))};
    // The metadata has no binary or extension values.
    hasFailed = true;
    return {};
  }

  std::string_view rest;
  bool hasFailed = false;
};
} // namespace

std::unordered_set<std::string_view>
plan::findWholeGroupKernels(std::string_view metadata) {
  std::unordered_set<std::string_view> names;
  Reader reader(metadata);
  auto readKernel = [&] {
    std::string_view name;
    bool isUniform = false;
    reader.forEach(Token::Map, [&] {
      std::string_view key = reader.readValue().text;
      Token value = reader.readValue();
      if (key == ".name")
        name = value.text;
      else if (key == ".uniform_work_group_size")
        isUniform = value.number;
    });
    if (isUniform)
      names.insert(name);
  };
  reader.forEach(Token::Map, [&] {
    if (reader.readValue().text == "amdhsa.kernels")
      reader.forEach(Token::Array, readKernel);
    else
      reader.readValue();
  });
  return names;
}
