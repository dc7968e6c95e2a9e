//===- Native.h - What the parts of the extension share ---------*- C++ -*-===//

#ifndef KABI_PYTHON_NATIVE_NATIVE_H
#define KABI_PYTHON_NATIVE_NATIVE_H

#include <nanobind/nanobind.h>

#include <cstring>

namespace kabi::python {

namespace nb = nanobind;

/// Names come from files, so they may be any bytes.
inline nb::object decode(const char *text) {
  return nb::steal(
      PyUnicode_DecodeUTF8(text, std::strlen(text), "surrogateescape"));
}

void bindDLPack(nb::module_ &module);
void bindLauncher(nb::module_ &module);
void bindPacker(nb::module_ &module);
void bindRun(nb::module_ &module);

} // namespace kabi::python

#endif // KABI_PYTHON_NATIVE_NATIVE_H
