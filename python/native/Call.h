//===- Call.h - Calling a function that returns a KabiResult ----*- C++ -*-===//

#ifndef KABI_PYTHON_NATIVE_CALL_H
#define KABI_PYTHON_NATIVE_CALL_H

#include "Native.h"
#include "kabi-c/Compiler.h"

#include <memory>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

namespace kabi::python {

/// The bytes of a file, and its name.
using Input = std::pair<nb::bytes, nb::bytes>;
using Options = std::vector<std::pair<nb::bytes, nb::bytes>>;

/// Owns an object of the C API.
template <typename T, void (*Destroy)(T *)>
struct Handle {
  std::unique_ptr<T, void (*)(T *)> object{nullptr, Destroy};
};

// Each of these gives the arguments that stand for a value in the C API.

template <typename T>
auto unwrap(const T &plain) {
  return std::tuple(plain);
}

template <typename T, void (*Destroy)(T *)>
auto unwrap(const Handle<T, Destroy> &handle) {
  return std::tuple(handle.object.get());
}

inline auto unwrap(const nb::bytes &text) { return std::tuple(text.c_str()); }

inline auto unwrap(const Input &input) {
  return std::tuple(
      KabiInput{input.first.data(), input.first.size(), input.second.c_str()});
}

/// `room` lasts to the end of the caller's expression.
inline auto unwrap(const Options &options,
                   std::vector<KabiOption> &&room = {}) {
  for (const auto &[name, value] : options)
    room.push_back({name.c_str(), value.c_str()});
  return std::tuple(room.data(), room.size());
}

/// Returns the data, or None for a failure; the diagnostics; and the timings.
nb::tuple takeResult(KabiResult *result);

/// Lets other Python threads run during the call.
template <auto Function, typename... Arguments>
nb::tuple call(const Arguments &...arguments) {
  auto run = [](auto... unwrapped) {
    nb::gil_scoped_release release;
    return Function(unwrapped...);
  };
  return takeResult(std::apply(run, std::tuple_cat(unwrap(arguments)...)));
}

/// Returns what `Function` makes of a source, and the result.
template <auto Function, typename HandleT>
std::pair<HandleT, nb::tuple> create(const Input &input,
                                     const Options &options) {
  HandleT handle;
  auto *created = handle.object.get();
  nb::tuple result = call<Function>(input, options, &created);
  handle.object.reset(created);
  return {std::move(handle), result};
}

} // namespace kabi::python

#endif // KABI_PYTHON_NATIVE_CALL_H
