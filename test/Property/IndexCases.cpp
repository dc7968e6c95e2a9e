//===- IndexCases.cpp - Launches on both sides of each limit --------------===//

#include "IndexProgram.h"
#include "Types.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::property;
using namespace kabi::property::indices;

namespace {
enum class Kind {
  Typical,
  /// Some values lie next to a power of two at which a guard might turn.
  Extreme,
  /// Some values, and the group, lie where the compiled guard does turn.
  AtGuard,
};

/// One attempt at a case.
struct Attempt {
  Attempt(const Program &program, Random &random, Kind kind);

  void moveToGuard(function_ref<uint32_t(const Values &)> getGuard);
  /// Returns false if the launch would have undefined behaviour.
  bool evaluate();

  uint64_t drawMagnitude(unsigned bits);
  uint64_t drawExtreme();
  uint64_t drawTypical(Role role);
  void drawLaunch();
  unsigned pickInteger();
  uint32_t getLastItem(unsigned d) const;
  Evaluator makeEvaluator();
  void findLastWorker();

  const Program &program;
  Random &random;
  Kind kind;
  /// Small enough to run on the CPU.
  bool isSmall;
  Values values;
  exec::Launch launch;
  WorkItem item;
  Scattered memory;
};
} // namespace

/// Returns a value next to one that fails, given one that holds and one that
/// fails.
static int64_t bisect(int64_t holds, int64_t fails,
                      function_ref<bool(int64_t)> predicate) {
  while (true) {
    int64_t middle = (holds >> 1) + (fails >> 1) + (holds & fails & 1);
    if (middle == holds || middle == fails)
      return holds;
    (predicate(middle) ? holds : fails) = middle;
  }
}

/// Each length up to `bits` is as likely as another.
uint64_t Attempt::drawMagnitude(unsigned bits) {
  unsigned length = random.between(1, bits);
  return (random.next() | uint64_t(1) << 63) >> (64 - length);
}

uint64_t Attempt::drawExtreme() {
  if (random.oneIn(5))
    return random.pick({0, 0, 1, -1, -1, -2});
  if (random.oneIn(5))
    return drawMagnitude(random.oneIn(2) ? 34 : 64);
  uint64_t value = uint64_t(1)
                   << random.pick({7,  8,  15, 16, 21, 22, 23, 24, 24, 29, 30,
                                   31, 31, 31, 32, 32, 32, 33, 62, 63, 63});
  // A product with another parameter is then at the limit.
  if (random.oneIn(3))
    value /= std::max<uint64_t>(values[pickInteger()].getZExtValue(), 1);
  value += random.pick({-2, -1, -1, 0, 0, 1});
  return random.oneIn(5) ? -value : value;
}

uint64_t Attempt::drawTypical(Role role) {
  switch (role) {
  case Role::Size:
    return isSmall && !random.oneIn(4) ? random.between(1, 9)
                                       : drawMagnitude(9) + 1;
  case Role::Total:
    return isSmall ? random.between(1, 99)
                   : drawMagnitude(10) << 11 | random.below(2048);
  case Role::InnerStride:
    return random.oneIn(4) ? random.between(2, 4) : 1;
  case Role::Stride:
    return drawMagnitude(isSmall ? 16 : 10);
  case Role::Offset:
    return random.oneIn(4) ? drawMagnitude(10) : random.below(4);
  default:
    return random.below(6);
  }
}

unsigned Attempt::pickInteger() {
  while (true)
    if (unsigned i = random.below(values.size());
        program.parameters[i].role != Role::Pointer)
      return i;
}

uint32_t Attempt::getLastItem(unsigned d) const {
  uint32_t before = item.groupId[d] * launch.groupSize[d];
  return std::min(launch.groupSize[d], launch.gridSize[d] - before) - 1;
}

void Attempt::drawLaunch() {
  launch.dimensions = program.dimensions;
  uint32_t room = program.maxGroupSize;
  for (unsigned d = 0; d < program.dimensions; ++d) {
    uint32_t size =
        isSmall ? random.between(1, d ? 2 : 7)
        : d     ? random.between(1, 8)
                : random.pick<uint32_t>({1, 3, 64, 64, 100, 256, 256, room});
    size = std::min(size, room);
    room /= size;
    uint64_t most = std::min(UINT32_MAX / size, program.maxGroupCount[d]);
    uint64_t count = isSmall ? random.between(1, d ? 2 : maxDistinct)
                     : kind == Kind::Typical || random.oneIn(3)
                         ? drawMagnitude(d ? 8 : 12)
                     : random.oneIn(2) ? most
                     : random.oneIn(2) ? drawMagnitude(32)
                                       : drawExtreme() / size + random.below(3);
    count = std::clamp<uint64_t>(count, 1, most);
    launch.groupSize[d] = size;
    launch.gridSize[d] =
        size * count - (program.hasUniformGroups ? 0 : random.below(size));
    uint64_t group = random.oneIn(3)   ? count - 1
                     : random.oneIn(2) ? random.below(count)
                     : kind == Kind::Typical || random.oneIn(2)
                         ? drawMagnitude(32) % count
                         : drawExtreme() / random.pick({1u, size});
    item.groupId[d] = std::min(group, count - 1);
    item.itemId[d] =
        random.oneIn(2) ? getLastItem(d) : random.below(getLastItem(d) + 1);
  }
}

Attempt::Attempt(const Program &program, Random &random, Kind kind)
    : program(program), random(random), kind(kind),
      isSmall(random.oneIn(kind == Kind::AtGuard ? 4 : 2)) {
  for (const Parameter &parameter : program.parameters)
    values.push_back(
        APInt(64, drawTypical(parameter.role)).trunc(parameter.width));
  if (kind == Kind::Extreme)
    for (unsigned count = random.oneIn(8) ? values.size()
                                          : random.between(1, 3);
         count; --count) {
      APInt &value = values[pickInteger()];
      value = APInt(64, drawExtreme()).trunc(value.getBitWidth());
    }
  drawLaunch();
}

/// The guard only chooses the inputs here, and has no say in what is expected.
void Attempt::moveToGuard(function_ref<uint32_t(const Values &)> getGuard) {
  uint32_t wanted = isSmall || random.oneIn(2) ? 1 : drawMagnitude(24);
  for (unsigned count = random.pick<size_t>({0, 1, 1, 2, 3, values.size()});
       count; --count) {
    APInt &value = values[pickInteger()];
    unsigned bits = value.getBitWidth();
    int64_t start = value.getSExtValue();
    int64_t end = random.oneIn(4) ? minIntN(bits) : maxIntN(bits);
    auto passes = [&](int64_t candidate) {
      value = APInt(bits, candidate, /*isSigned=*/true);
      return getGuard(values) >= wanted;
    };
    int64_t last = passes(end) ? end : bisect(start, end, passes);
    // One step further, the guard has turned.
    passes(last + (last != end && count == 1 && random.oneIn(4)
                       ? (end < 0 ? -1 : 1)
                       : 0));
  }
  uint32_t limit = getGuard(values);
  for (unsigned d = 0; limit && d < program.dimensions; ++d) {
    if (!random.oneIn(6))
      item.groupId[d] =
          std::min(limit - !random.oneIn(6), launch.getGroupCount(d) - 1);
    item.itemId[d] = getLastItem(d);
  }
}

Evaluator Attempt::makeEvaluator() {
  return {program, values, launch, [this] {
            return kind == Kind::Typical || random.oneIn(2) ? drawMagnitude(10)
                                                            : drawExtreme();
          }};
}

/// Moves back along x from a work-item that fails the bounds check.
void Attempt::findLastWorker() {
  auto works = [&](int64_t position) {
    item.groupId[0] = position / launch.groupSize[0];
    item.itemId[0] = position % launch.groupSize[0];
    std::optional<Memory> stored = makeEvaluator().run(item);
    return stored && !stored->empty();
  };
  int64_t start = item.groupId[0] * launch.groupSize[0] + item.itemId[0];
  if (works(start))
    return;
  works(works(0) ? bisect(0, start, works) : start);
}

bool Attempt::evaluate() {
  if (random.oneIn(2))
    findLastWorker();
  Evaluator evaluator = makeEvaluator();
  std::optional<Memory> stored = evaluator.run(item);
  if (!stored)
    return false;
  memory.storedByOne = std::move(*stored);
  if (isSmall) {
    Memory &all = memory.storedByAll.emplace();
    const exec::Launch::Extent &grid = launch.gridSize;
    for (uint32_t position = 0; position < grid[0] * grid[1] * grid[2];
         ++position) {
      WorkItem other;
      for (uint32_t d = 0, rest = position; d < 3; rest /= grid[d++]) {
        other.groupId[d] = rest % grid[d] / launch.groupSize[d];
        other.itemId[d] = rest % grid[d] % launch.groupSize[d];
      }
      if (!(stored = evaluator.run(other)))
        return false;
      all.merge(*stored);
    }
  }
  values = std::move(evaluator.values);
  memory.loaded = std::move(evaluator.loaded);
  return true;
}

bool indices::isRunnable(const Program &program, Random random) {
  unsigned working = 0;
  for (unsigned i = 0; i < 32 && working < 4; ++i) {
    Attempt attempt(program, random, Kind::Typical);
    working += attempt.evaluate() && !attempt.memory.storedByOne.empty();
  }
  return working == 4;
}

std::optional<Case> indices::drawCase(const Program &program,
                                      ArrayRef<Binding> bindings,
                                      const run::Call &blank, Random random,
                                      GetGuard getGuard) {
  run::Call call = blank;
  auto fill = [&](const Values &values) {
    for (auto [binding, value] : zip_equal(bindings, values))
      writeBits(call.arguments[binding.argument], binding.offset, value);
    if (program.view) {
      // The allocated pointer comes before the aligned one.
      unsigned aligned = bindings[program.view->pointer].argument;
      call.arguments[aligned - 1] = call.arguments[aligned];
    }
  };
  Kind kind = random.pick({Kind::Typical, Kind::Typical, Kind::Extreme,
                           getGuard ? Kind::AtGuard : Kind::Extreme});
  bool mayBeIdle = random.oneIn(8);
  for (unsigned i = 0; i < 1000; ++i) {
    Attempt attempt(program, random, i < 100 ? kind : Kind::Typical);
    call.launch = attempt.launch;
    if (attempt.kind == Kind::AtGuard)
      attempt.moveToGuard([&](const Values &values) {
        fill(Evaluator(program, values, call.launch, {}).values);
        return getGuard(call);
      });
    if (!attempt.evaluate() ||
        (attempt.memory.storedByOne.empty() && !mayBeIdle && i < 200))
      continue;
    fill(attempt.values);
    return Case{call, attempt.item.groupId,     attempt.item.itemId, {},
                {},   std::move(attempt.memory)};
  }
  return std::nullopt;
}
