//===- Given.h - Options that know whether they were given ------*- C++ -*-===//

#ifndef KABI_COMPILER_GIVEN_H
#define KABI_COMPILER_GIVEN_H

#include "mlir/Pass/PassOptions.h"

namespace kabi {

/// The value of an option that overrides the input even with `false`, zero or
/// an empty string. Unlike `std::optional`, it reads as the value itself.
template <typename T>
class Given {
public:
  Given() = default;
  template <typename U,
            typename = std::enable_if_t<!std::is_base_of_v<Given, U> &&
                                        std::is_constructible_v<T, U>>>
  Given(U value) : value(std::move(value)), wasGiven(true) {}

  operator const T &() const { return value; }
  bool isGiven() const { return wasGiven; }
  T getValueOr(T fallback) const { return wasGiven ? value : fallback; }

  /// A printed pipeline lists every option, so it needs a word for "not given".
  static constexpr llvm::StringLiteral notGiven = "<not-given>";

  friend llvm::raw_ostream &operator<<(llvm::raw_ostream &os,
                                       const Given &option) {
    if (!option.wasGiven)
      return os << notGiven;
    mlir::detail::pass_options::printOptionValue<void>(os, option.value);
    return os;
  }

private:
  T value = {};
  bool wasGiven = false;
};

} // namespace kabi

template <typename T>
class llvm::cl::parser<kabi::Given<T>> : public basic_parser<kabi::Given<T>> {
public:
  parser(Option &option)
      : basic_parser<kabi::Given<T>>(option), plain(option) {}

  bool parse(Option &option, StringRef name, StringRef text,
             kabi::Given<T> &given) {
    T value = {};
    if (text == kabi::Given<T>::notGiven)
      return false;
    if (plain.parse(option, name, text, value))
      return true;
    given = value;
    return false;
  }
  ValueExpected getValueExpectedFlagDefault() const {
    return plain.getValueExpectedFlagDefault();
  }
  StringRef getValueName() const override { return plain.getValueName(); }
  void printOptionDiff(const Option &option, const kabi::Given<T> &,
                       const OptionValue<kabi::Given<T>> &,
                       size_t width) const {
    this->printOptionNoValue(option, width);
  }

private:
  parser<T> plain;
};

#endif // KABI_COMPILER_GIVEN_H
