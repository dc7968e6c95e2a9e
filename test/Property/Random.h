//===- Random.h - Choices that repeat on every host -------------*- C++ -*-===//

#ifndef KABI_TEST_PROPERTY_RANDOM_H
#define KABI_TEST_PROPERTY_RANDOM_H

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace kabi::property {

/// SplitMix64. The standard's distributions differ between libraries.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  /// Returns a stream that depends only on this one's state and on `key`.
  Random fork(uint64_t key) const {
    return Random(Random(state ^ Random(key).next()).next());
  }

  uint64_t next() {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  uint64_t below(uint64_t count) { return next() % count; }
  uint64_t between(uint64_t low, uint64_t high) {
    return low + below(high - low + 1);
  }
  bool oneIn(uint64_t count) { return below(count) == 0; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <typename Range>
  auto &pickFrom(Range &range) {
    return range[below(range.size())];
  }

private:
  uint64_t state;
};

} // namespace kabi::property

#endif // KABI_TEST_PROPERTY_RANDOM_H
