//===- MessagePack.cpp - Stream through untrusted metadata ----------------===//

#include "kabi/Runtime/MessagePack.h"

using namespace kabi;

std::string_view MessagePackReader::take(uint64_t size) {
  if (size > rest.size())
    fail("the note ends early");
  std::string_view bytes = rest.substr(0, fault.empty() ? size : 0);
  rest.remove_prefix(bytes.size());
  return bytes;
}

uint64_t MessagePackReader::takeBigEndian(unsigned size) {
  uint64_t number = 0;
  for (unsigned char byte : take(size))
    number = number << 8 | byte;
  return number;
}

MessagePackReader::Token MessagePackReader::next() {
  uint64_t tag = takeBigEndian(1);
  if (tag <= 0x7f)
    return {Number, tag};
  if (tag <= 0x9f)
    return {tag <= 0x8f ? Map : Array, tag & 0xf};
  if (tag <= 0xbf)
    return {String, 0, take(tag & 0x1f)};
  if (tag == 0xc0 || tag >= 0xe0) // Nil, and small negative numbers.
    return {};
  if (tag == 0xc1)
    fail("a value has no known type");
  if (tag <= 0xc3)
    return {Boolean, tag & 1};
  if (tag <= 0xc6) // Binary data.
    return {Other, 0, take(takeBigEndian(1 << (tag - 0xc4)))};
  if (tag <= 0xc9) // Extensions, each with a byte for its type.
    return {Other, 0, take(takeBigEndian(1 << (tag - 0xc7)) + 1)};
  if (tag <= 0xd3) { // Floats, then unsigned and signed integers.
    unsigned size = 1 << (tag & 3);
    uint64_t bits = takeBigEndian(size);
    bool isNegative = tag >= 0xd0 && bits >> (8 * size - 1);
    return {tag < 0xcc || isNegative || bits >> 32 ? Other : Number, bits};
  }
  if (tag <= 0xd8) // Extensions of fixed size.
    return {Other, 0, take((1 << (tag - 0xd4)) + 1)};
  if (tag <= 0xdb)
    return {String, 0, take(takeBigEndian(1 << (tag - 0xd9)))};
  return {tag <= 0xdd ? Array : Map, takeBigEndian(2 << (tag & 1))};
}

MessagePackReader::Token MessagePackReader::expect(Token token, Kind kind,
                                                   const char *description) {
  if (token.kind != kind)
    fail(std::string("expected ") + description +
         (lastKey.empty() ? "" : " after '" + std::string(lastKey) + "'"));
  return fault.empty() ? token : Token();
}

bool MessagePackReader::readBool() {
  Token token = next();
  return expect(token, token.kind == Number ? Number : Boolean, "a flag")
      .number;
}

void MessagePackReader::skip() {
  for (uint64_t pending = 1; pending && fault.empty(); --pending) {
    Token token = next();
    if (token.kind == Array || token.kind == Map)
      pending += token.number * (token.kind == Map ? 2 : 1);
  }
}
