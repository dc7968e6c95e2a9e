//===- Check.h - Compiles a suite, and runs its cases -----------*- C++ -*-===//

#ifndef KABI_TEST_PROPERTY_CHECK_H
#define KABI_TEST_PROPERTY_CHECK_H

#include "Suite.h"

#include <map>

namespace kabi::property {

/// How many things passed each check, by its description.
using Tally = std::map<std::string, uint64_t>;

struct Failure {
  /// None if the module as a whole does not compile.
  std::optional<unsigned> kernel;
  std::string message;
};

struct CheckOptions {
  /// Also run the untouched source, which checks the generator and the engine.
  bool runsSource = false;
  /// Move one slot of each stored plan, to show that the checks can fail.
  bool breaksPlan = false;
  /// Let each fast path run where its guard says that it must not, likewise.
  enum class Loosening { None, Groups, Arguments } loosening = Loosening::None;
};

/// Returns at most one failure for each kernel.
std::vector<Failure> check(const Recipe &recipe, const CheckOptions &options,
                           Tally &tally);

} // namespace kabi::property

#endif // KABI_TEST_PROPERTY_CHECK_H
