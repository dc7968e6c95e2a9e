//===- CopyProgram.cpp - A kernel's packing, compiled for speed -----------===//

#include "CopyProgram.h"
#include "LittleEndian.h"

#include <algorithm>
#include <array>

using namespace kabi;
using namespace kabi::plan;
using Move = CopyProgram::Move;
using Stage = CopyProgram::Stage;
using Routine = decltype(Stage::run);
using Arguments = const void *const *;

//===----------------------------------------------------------------------===//
// Moves
//===----------------------------------------------------------------------===//

static const char *locate(const Move &move, Arguments arguments) {
  return static_cast<const char *>(arguments[move.argument]) +
         move.argumentOffset;
}

template <size_t Width>
static void copyFixed(const Move &move, Arguments arguments, char *segment) {
  std::memcpy(segment + move.offset, locate(move, arguments), Width);
}

static void copyAny(const Move &move, Arguments arguments, char *segment) {
  std::memcpy(segment + move.offset, locate(move, arguments), move.size);
}

/// Zeroes between `Width` and twice as many bytes.
template <size_t Width>
static void zeroFixed(const Move &move, Arguments arguments, char *segment) {
  char *begin = segment + move.offset, *end = begin + move.size;
  std::memset(begin, 0, Width);
  std::memset(end - Width, 0, Width);
}

static void zeroAny(const Move &move, Arguments arguments, char *segment) {
  std::memset(segment + move.offset, 0, move.size);
}

static void maskByte(const Move &move, Arguments arguments, char *segment) {
  store<uint8_t>(segment + move.offset,
                 *locate(move, arguments) & ((1 << move.bits) - 1));
}

static void extend(const Move &move, Arguments arguments, char *segment) {
  const char *source = locate(move, arguments);
  uint32_t value =
      move.bits > 8 ? load<uint16_t>(source) : load<uint8_t>(source);
  value &= (1u << move.bits) - 1;
  uint32_t sign = uint32_t(move.isSigned) << (move.bits - 1);
  store<uint32_t>(segment + move.offset, (value ^ sign) - sign);
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

static KabiStatus runNext(const Stage *stage, Arguments arguments,
                          char *segment) {
  ++stage;
  if (__builtin_expect(!stage->run, true))
    return KabiSuccess;
  return stage->run(stage, arguments, segment);
}

template <auto Perform>
static KabiStatus runOne(const Stage *stage, Arguments arguments,
                         char *segment) {
  Perform(stage->moves[0], arguments, segment);
  return runNext(stage, arguments, segment);
}

template <auto Perform>
static KabiStatus runEach(const Stage *stage, Arguments arguments,
                          char *segment) {
  for (const Move &move : stage->moves)
    Perform(move, arguments, segment);
  return runNext(stage, arguments, segment);
}

static KabiStatus runEvaluator(const Stage *stage, Arguments arguments,
                               char *segment) {
  stage->evaluator->run(arguments, segment);
  return runNext(stage, arguments, segment);
}

/// Most values are pointers or 32 bits wide. Up to this many of each are moved
/// by one stage that has no loop.
static constexpr size_t maxUnrolled = 8;

template <size_t NumQwords, size_t NumDwords>
static KabiStatus runUnrolled(const Stage *stage, Arguments arguments,
                              char *segment) {
  const Move *move = stage->moves.data();
#pragma GCC unroll 8
  for (size_t i = 0; i != NumQwords; ++i)
    copyFixed<8>(*move++, arguments, segment);
#pragma GCC unroll 8
  for (size_t i = 0; i != NumDwords; ++i)
    copyFixed<4>(*move++, arguments, segment);
  return runNext(stage, arguments, segment);
}

template <size_t... Indices>
static constexpr auto listUnrolled(std::index_sequence<Indices...>) {
  return std::array<Routine, sizeof...(Indices)>{
      runUnrolled<Indices / (maxUnrolled + 1), Indices % (maxUnrolled + 1)>...};
}

static Routine getUnrolled(size_t numQwords, size_t numDwords) {
  constexpr size_t stride = maxUnrolled + 1;
  static constexpr auto routines =
      listUnrolled(std::make_index_sequence<stride * stride>());
  return routines[numQwords * stride + numDwords];
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

static Move toMove(Copy copy) { return {copy, 0, false}; }

static unsigned floorLog2(uint32_t value) { return 31 - __builtin_clz(value); }

/// Clears one range that covers all of `zeros`. Later stages overwrite the
/// rest.
static Stage makeZeroStage(const std::vector<Range> &zeros) {
  static constexpr Routine byLog2Size[] = {
      runOne<zeroFixed<1>>,  runOne<zeroFixed<2>>,  runOne<zeroFixed<4>>,
      runOne<zeroFixed<8>>,  runOne<zeroFixed<16>>, runOne<zeroFixed<32>>,
      runOne<zeroFixed<64>>, runOne<zeroAny>};
  uint32_t offset = zeros.front().offset;
  uint32_t size = zeros.back().offset + zeros.back().size - offset;
  return {byLog2Size[std::min(floorLog2(size), 7u)],
          {toMove({offset, size, 0, 0})}};
}

/// Above this many bytes, the C library's wider moves repay the call.
static constexpr uint32_t maxSplitSize = 64;

CopyProgram::CopyProgram(const Kernel &kernel) {
  Transfers transfers = getTransfers(kernel);
  if (!transfers.zeros.empty())
    stages.push_back(makeZeroStage(transfers.zeros));

  Stage byLog2Width[] = {{runEach<copyFixed<1>>, {}},
                         {runEach<copyFixed<2>>, {}},
                         {runEach<copyFixed<4>>, {}},
                         {runEach<copyFixed<8>>, {}},
                         {runEach<copyFixed<16>>, {}}};
  Stage longCopies{runEach<copyAny>, {}};
  for (const auto &[offset, size, argument, from] : transfers.copies) {
    if (size > maxSplitSize) {
      longCopies.moves.push_back(toMove({offset, size, argument, from}));
      continue;
    }
    unsigned log2Width = std::min(floorLog2(size), 4u);
    uint32_t width = 1 << log2Width;
    for (uint32_t done = 0; done < size; done += width) {
      // The last move overlaps the one before it, rather than being narrower.
      uint32_t start = std::min(done, size - width);
      byLog2Width[log2Width].moves.push_back(
          toMove({offset + start, width, argument, from + start}));
    }
  }

  Stage masks{runEach<maskByte>, {}}, extensions{runEach<extend>, {}};
  for (const Conversion &conversion : transfers.conversions)
    (conversion.size == 1 ? masks : extensions).moves.push_back(conversion);

  Stage unrolled{};
  auto takeForUnrolled = [&](std::vector<Move> &moves) {
    size_t count = std::min(moves.size(), maxUnrolled);
    unrolled.moves.insert(unrolled.moves.end(), moves.end() - count,
                          moves.end());
    moves.resize(moves.size() - count);
    return count;
  };
  size_t numQwords = takeForUnrolled(byLog2Width[3].moves);
  size_t numDwords = takeForUnrolled(byLog2Width[2].moves);
  unrolled.run = getUnrolled(numQwords, numDwords);

  auto add = [&](Stage &stage) {
    if (!stage.moves.empty())
      stages.push_back(std::move(stage));
  };
  std::for_each(std::begin(byLog2Width), std::end(byLog2Width), add);
  for (Stage *stage : {&longCopies, &masks, &extensions, &unrolled})
    add(*stage);
  if (!kernel.computedSlots.empty())
    stages.push_back({runEvaluator, {}, std::make_shared<Evaluator>(kernel)});
  if (stages.empty())
    stages.push_back({getUnrolled(0, 0), {}});
  stages.emplace_back();
}
