//===- Convert.h - From Python's own values to arguments --------*- C++ -*-===//
//
// Only int, bool, float, bytes and None are converted here, and nothing raises
// or runs Python code. kabi/_values.py reduces other objects to these, and
// explains what does not fit.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_PYTHON_NATIVE_CONVERT_H
#define KABI_PYTHON_NATIVE_CONVERT_H

#include "Native.h"
#include "kabi-c/Runtime.h"

#include <algorithm>
#include <cmath>

namespace kabi::python {

/// Rounds once, to nearest even, to a 16-bit format. Returns false if a finite
/// value would become infinite.
template <int FractionBits>
bool roundTo16Bits(double value, uint64_t &result) {
  constexpr int bias = (1 << (14 - FractionBits)) - 1;
  constexpr uint64_t infinity = uint64_t(2 * bias + 1) << FractionBits;
  uint64_t bits;
  std::memcpy(&bits, &value, sizeof(bits));
  uint64_t sign = bits >> 63 << 15, fraction = bits << 12 >> 12;
  int exponent = int(bits >> 52 & 0x7ff) - 1023;
  if (exponent == 1024) {
    // A NaN keeps the top of its payload, and is made quiet.
    uint64_t quiet = uint64_t(fraction != 0) << (FractionBits - 1);
    result = sign | infinity | quiet | fraction >> (52 - FractionBits);
    return true;
  }
  // Subnormal results share the lowest exponent, and lose more bits.
  int kept = std::max(exponent, 1 - bias);
  int dropped = std::min(52 - FractionBits + kept - exponent, 63);
  uint64_t significand = fraction | uint64_t(1) << 52;
  significand +=
      (uint64_t(1) << (dropped - 1)) - 1 + (significand >> dropped & 1);
  // The leading bit, and any carry, add themselves to the exponent.
  uint64_t magnitude =
      (uint64_t(kept + bias - 1) << FractionBits) + (significand >> dropped);
  result = sign | magnitude;
  return magnitude < infinity;
}

/// Reads an int of at most two digits, which is enough for any address, in a
/// fraction of the time that a call into CPython takes.
inline bool readInteger(PyObject *value, int64_t &number) {
  const auto *object = reinterpret_cast<const PyLongObject *>(value);
#if PY_VERSION_HEX < 0x030c0000
  const digit *digits = object->ob_digit;
  bool isNegative = Py_SIZE(value) < 0;
  size_t count = std::abs(Py_SIZE(value));
#else
  const digit *digits = object->long_value.ob_digit;
  bool isNegative = (object->long_value.lv_tag & _PyLong_SIGN_MASK) == 2;
  size_t count = object->long_value.lv_tag >> _PyLong_NON_SIZE_BITS;
#endif
  int64_t magnitude = count ? digits[0] : 0;
  if (count == 2)
    magnitude |= int64_t(digits[1]) << PyLong_SHIFT;
  number = isNegative ? -magnitude : magnitude;
  return count <= 2;
}

/// Converts the values of one argument.
class Converter {
public:
  explicit Converter(const KabiArgument &argument)
      : kind(getKind(argument)), size(argument.size) {
    if (kind != Kind::Integer && kind != Kind::Pointer)
      return;
    max = argument.bits ? ~uint64_t(0) >> (64 - argument.bits) : 0;
    signedMax = std::min<uint64_t>(max, INT64_MAX);
    min = kind == Kind::Pointer ? 0 : -int64_t(max / 2) - 1;
  }

  bool isPointer() const { return kind == Kind::Pointer; }
  bool isBytes() const { return kind == Kind::Bytes; }
  size_t getSize() const { return size; }

  /// Returns the argument's bytes, which lie in `value` or in `cell`, or null.
  const void *convert(PyObject *value, uint64_t &cell) const {
    if (__builtin_expect(kind <= Kind::Pointer, true))
      return convertInteger(value, cell) ? &cell : nullptr;
    if (kind == Kind::Bytes)
      return getBytes(value);
    return convertFloat(value, cell) ? &cell : nullptr;
  }

  /// Takes `value` to be the very bytes of the argument.
  const void *getBytes(PyObject *value) const {
    return PyBytes_CheckExact(value) && PyBytes_GET_SIZE(value) == size
               ? PyBytes_AS_STRING(value)
               : nullptr;
  }

private:
  enum class Kind {
    Integer,
    Pointer,
    Float32,
    Float64,
    Float16,
    BFloat16,
    Bytes,
    /// An integer that no cell holds.
    Wide,
  };

  static Kind getKind(const KabiArgument &argument) {
    if (argument.kind == KabiValueBytes)
      return Kind::Bytes;
    if (argument.size > sizeof(uint64_t))
      return Kind::Wide;
    if (argument.kind == KabiValueInteger)
      return Kind::Integer;
    if (argument.kind == KabiValuePointer)
      return Kind::Pointer;
    if (argument.kind == KabiValueBFloat16)
      return Kind::BFloat16;
    return argument.size == 2   ? Kind::Float16
           : argument.size == 4 ? Kind::Float32
                                : Kind::Float64;
  }

  bool convertInteger(PyObject *value, uint64_t &cell) const {
    if (!PyLong_Check(value)) {
      cell = 0;
      return value == Py_None && kind == Kind::Pointer;
    }
    int64_t number;
    if (!__builtin_expect(readInteger(value, number), true))
      return convertLargeInteger(value, cell);
    cell = number;
    return number >= min && number <= signedMax;
  }

  [[gnu::noinline]] bool convertLargeInteger(PyObject *value,
                                             uint64_t &cell) const {
    int overflow;
    int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
    cell = number;
    if (!overflow)
      return number >= min && number <= signedMax;
    cell = PyLong_AsUnsignedLongLong(value);
    if (!PyErr_Occurred())
      return cell <= max;
    PyErr_Clear();
    return false;
  }

  bool convertFloat(PyObject *value, uint64_t &cell) const {
    if (!PyFloat_CheckExact(value))
      return false;
    double number = PyFloat_AS_DOUBLE(value);
    if (kind == Kind::Float32) {
      float rounded = float(number);
      std::memcpy(&cell, &rounded, sizeof(rounded));
      return !std::isinf(rounded) || std::isinf(number);
    }
    if (kind == Kind::Float16)
      return roundTo16Bits<10>(number, cell);
    if (kind == Kind::BFloat16)
      return roundTo16Bits<7>(number, cell);
    std::memcpy(&cell, &number, sizeof(number));
    return kind == Kind::Float64;
  }

  Kind kind;
  uint32_t size;
  int64_t min = 0;
  int64_t signedMax = 0;
  uint64_t max = 0;
};

} // namespace kabi::python

#endif // KABI_PYTHON_NATIVE_CONVERT_H
