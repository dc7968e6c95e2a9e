//===- Result.h - A value or the reason for its absence ---------*- C++ -*-===//
//
// The runtime does not link LLVM, so it cannot use llvm::Expected.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUNTIME_RESULT_H
#define KABI_RUNTIME_RESULT_H

#include <string>
#include <utility>
#include <variant>

namespace kabi::plan {

struct Error {
  enum Kind {
    /// The input is truncated, corrupt or of another format.
    Malformed,
    /// The code object is sound, but another compiler made it.
    NoPlan,
    /// The plan is of a later version than this reader knows.
    NewerVersion,
  };

  Kind kind;
  std::string message;
};

template <typename T>
class [[nodiscard]] Result {
public:
  Result(T value) : state(std::move(value)) {}
  Result(Error error) : state(std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return std::get<T>(state); }
  const T &operator*() const { return std::get<T>(state); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Error &error() const { return std::get<Error>(state); }

private:
  std::variant<T, Error> state;
};

} // namespace kabi::plan

#endif // KABI_RUNTIME_RESULT_H
