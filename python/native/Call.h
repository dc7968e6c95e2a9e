//===- Call.h - Calling a function that returns a KabiResult ----*- C++ -*-===//

#ifndef KABI_PYTHON_NATIVE_CALL_H
#define KABI_PYTHON_NATIVE_CALL_H

#include "Native.h"
#include "kabi-c/Compiler.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

namespace kabi::python {

/// The bytes of a file, and its name.
using Input = std::pair<nb::bytes, nb::bytes>;
using Options = std::vector<std::pair<nb::bytes, nb::bytes>>;

inline KabiInput unwrap(const Input &input) {
  return {input.first.data(), input.first.size(), input.second.c_str()};
}

inline std::vector<KabiOption> unwrap(const Options &options) {
  std::vector<KabiOption> unwrapped;
  for (const auto &[name, value] : options)
    unwrapped.push_back({name.c_str(), value.c_str()});
  return unwrapped;
}

/// Returns the data, or None for a failure; the diagnostics; and the timings.
nb::tuple takeResult(KabiResult *result);

/// Lets other Python threads run during the call.
template <typename Function, typename... Arguments>
nb::tuple call(Function function, Arguments... arguments) {
  KabiResult *result;
  {
    nb::gil_scoped_release release;
    result = function(arguments...);
  }
  return takeResult(result);
}

} // namespace kabi::python

#endif // KABI_PYTHON_NATIVE_CALL_H
