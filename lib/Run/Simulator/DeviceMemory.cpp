//===- DeviceMemory.cpp - The buffers of a launch -------------------------===//

#include "kabi/Run/Simulator/DeviceMemory.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi::exec;

uint64_t DeviceMemory::allocate(StringRef name, ArrayRef<uint8_t> contents) {
  constexpr uint64_t gap = 0x1'0010'1000;
  uint64_t address = nextAddress;
  nextAddress += alignTo(contents.size(), 4096) + gap;
  buffers[address] = {name.str(), contents.vec()};
  return address;
}

void DeviceMemory::defineVariable(StringRef name, uint64_t address,
                                  ArrayRef<uint8_t> initialContents,
                                  bool internal) {
  if (!buffers.count(address))
    buffers[address] = {name.str(), initialContents.vec(),
                        internal ? Origin::InternalVariable : Origin::Variable};
}

MutableArrayRef<uint8_t> DeviceMemory::getBytes(uint64_t address) {
  auto next = buffers.upper_bound(address);
  if (next == buffers.begin())
    return {};
  auto &[start, buffer] = *std::prev(next);
  return MutableArrayRef(buffer.bytes)
      .drop_front(std::min<uint64_t>(address - start, buffer.bytes.size()));
}

static std::string formatWord(ArrayRef<uint8_t> word) {
  if (word.empty())
    return "nothing";
  return "0x" + toHex(to_vector(reverse(word)), /*LowerCase=*/true);
}

std::string Mismatch::str() const {
  return formatv(
      "buffer '{0}' at offset {1}: expected {2}, found {3} ({4} {5})", buffer,
      offset, formatWord(expected), formatWord(actual), differingBytes,
      differingBytes == 1 ? "byte differs" : "bytes differ");
}

static void compareBuffer(StringRef name, ArrayRef<uint8_t> expected,
                          ArrayRef<uint8_t> actual,
                          std::vector<Mismatch> &mismatches) {
  if (expected == actual)
    return;
  uint64_t first = llvm::mismatch(expected, actual).first - expected.begin();
  uint64_t offset = alignDown(first, 4);
  uint64_t count = std::max(expected.size(), actual.size());
  for (auto [left, right] : zip(expected, actual))
    count -= left == right;
  auto word = [&](ArrayRef<uint8_t> bytes) {
    return bytes.drop_front(offset).take_front(4).vec();
  };
  mismatches.push_back(
      {name.str(), offset, word(expected), word(actual), count});
}

std::vector<Mismatch> kabi::exec::compare(const DeviceMemory &expected,
                                          const DeviceMemory &actual) {
  using Origin = DeviceMemory::Origin;
  std::vector<Mismatch> mismatches;
  for (const auto &[address, buffer] : expected.getBuffers()) {
    if (buffer.origin == Origin::InternalVariable)
      continue;
    auto other = actual.getBuffers().find(address);
    if (other != actual.getBuffers().end())
      compareBuffer(buffer.name, buffer.bytes, other->second.bytes, mismatches);
    else if (buffer.origin == Origin::Allocation)
      compareBuffer(buffer.name, buffer.bytes, {}, mismatches);
  }
  for (const auto &[address, buffer] : actual.getBuffers())
    if (buffer.origin == Origin::Allocation &&
        !expected.getBuffers().count(address))
      compareBuffer(buffer.name, {}, buffer.bytes, mismatches);
  return mismatches;
}
