//===- CopyProgram.cpp - A kernel's packing, compiled for speed -----------===//

#include "CopyProgram.h"
#include "LittleEndian.h"

#include <algorithm>

using namespace kabi;
using namespace kabi::plan;

/// Above this many bytes, the C library's wider moves repay the call.
static constexpr uint32_t maxInlineSize = 64;

/// Most kernels take a few pointers and a few 32-bit values. With fewer than
/// this many of each, a kernel gets a routine that has no loop.
static constexpr size_t shortLimit = 7;

CopyProgram::CopyProgram(const Kernel &kernel) {
  Transfers transfers = getTransfers(kernel);
  if (!transfers.zeros.empty()) {
    Range first = transfers.zeros.front(), last = transfers.zeros.back();
    zeros = {first.offset, last.offset + last.size - first.offset};
  }
  for (const Copy &copy : transfers.copies)
    addCopy(copy);
  conversions = std::move(transfers.conversions);
  entry = selectEntry();
}

void CopyProgram::addCopy(const Copy &copy) {
  if (copy.size > maxInlineSize) {
    longCopies.push_back(copy);
    return;
  }
  unsigned log2Width = numWidths - 1;
  while ((1u << log2Width) > copy.size)
    --log2Width;
  // The last move overlaps the one before it, rather than being narrower.
  uint32_t width = 1 << log2Width;
  for (uint32_t done = 0; done < copy.size; done += width) {
    uint32_t start = std::min(done, copy.size - width);
    moves[log2Width].push_back(
        {copy.offset + start, copy.argument, copy.argumentOffset + start});
  }
}

template <typename Source>
static const char *locate(const void *const *arguments, const Source &source) {
  return static_cast<const char *>(arguments[source.argument]) +
         source.argumentOffset;
}

template <unsigned Log2Width>
inline void CopyProgram::runMoves(size_t count, const void *const *arguments,
                                  char *segment) const {
  const Move *move = moves[Log2Width].data();
  for (size_t i = 0; i < count; ++i)
    std::memcpy(segment + move[i].offset, locate(arguments, move[i]),
                1 << Log2Width);
}

static void convert(const Conversion &conversion, const char *source,
                    char *segment) {
  uint32_t value =
      conversion.bits > 8 ? load<uint16_t>(source) : load<uint8_t>(source);
  value &= (1u << conversion.bits) - 1;
  uint32_t sign = uint32_t(conversion.isSigned) << (conversion.bits - 1);
  value = (value ^ sign) - sign;
  if (conversion.size == 1)
    store<uint8_t>(segment + conversion.offset, value);
  else
    store(segment + conversion.offset, value);
}

template <size_t NumQwords, size_t NumDwords>
KabiStatus CopyProgram::runShort(const CopyProgram &program,
                                 const void *const *arguments, char *segment) {
  program.runMoves<3>(NumQwords, arguments, segment);
  program.runMoves<2>(NumDwords, arguments, segment);
  return KabiSuccess;
}

KabiStatus CopyProgram::runAny(const CopyProgram &program,
                               const void *const *arguments, char *segment) {
  if (program.zeros.size != 0)
    std::memset(segment + program.zeros.offset, 0, program.zeros.size);
  program.runMoves<4>(program.moves[4].size(), arguments, segment);
  program.runMoves<3>(program.moves[3].size(), arguments, segment);
  program.runMoves<2>(program.moves[2].size(), arguments, segment);
  program.runMoves<1>(program.moves[1].size(), arguments, segment);
  program.runMoves<0>(program.moves[0].size(), arguments, segment);
  for (const Conversion &conversion : program.conversions)
    convert(conversion, locate(arguments, conversion), segment);
  for (const Copy &copy : program.longCopies)
    std::memcpy(segment + copy.offset, locate(arguments, copy), copy.size);
  return KabiSuccess;
}

template <size_t... Indices>
CopyProgram::Entry CopyProgram::getShortEntry(size_t index,
                                              std::index_sequence<Indices...>) {
  static constexpr Entry entries[] = {
      runShort<Indices / shortLimit, Indices % shortLimit>...};
  return entries[index];
}

CopyProgram::Entry CopyProgram::selectEntry() const {
  if (zeros.size != 0 || !moves[0].empty() || !moves[1].empty() ||
      !moves[4].empty() || !longCopies.empty() || !conversions.empty() ||
      moves[2].size() >= shortLimit || moves[3].size() >= shortLimit)
    return runAny;
  return getShortEntry(moves[3].size() * shortLimit + moves[2].size(),
                       std::make_index_sequence<shortLimit * shortLimit>());
}
