//===- TestPlans.h - Plans and code objects made for tests ------*- C++ -*-===//

#ifndef KABI_TEST_RUNTIME_TESTPLANS_H
#define KABI_TEST_RUNTIME_TESTPLANS_H

#include "kabi/Runtime/Plan.h"

#include <random>

namespace kabi::test {

/// scale(i32 n, i8 dead, {i32, f32, i64} shape, ptr data, i8 step), packed.
plan::Kernel makeScaleKernel();

/// Returns a valid kernel with any mix of split, repeated, extended, empty,
/// misaligned and hidden slots.
plan::Kernel makeRandomKernel(std::mt19937 &random, std::string name);

/// Returns bytes for each argument, without those that hold only spare bits.
std::vector<std::vector<char>> makeRandomValues(std::mt19937 &random,
                                                const plan::Kernel &kernel);

/// Packs bit by bit, straight from the definition of a slot.
std::vector<char> packSlowly(const plan::Kernel &kernel,
                             const std::vector<std::vector<char>> &values);

/// Returns a stored plan with its checksum made right again.
std::string reseal(std::string stored);

/// Returns a minimal code object that holds another note and then this one.
std::string makeCodeObject(std::string_view stored,
                           std::string_view owner = plan::noteOwner,
                           std::string_view metadata = "metadata!");

} // namespace kabi::test

#endif // KABI_TEST_RUNTIME_TESTPLANS_H
