//===- DLPack.cpp - Arrays of any library ---------------------------------===//

#include "Native.h"

#include <nanobind/ndarray.h>

using namespace kabi::python;

/// Returns None unless `value` exports an array that is as `Constraints` ask.
template <typename... Constraints>
static nb::object describe(nb::handle value) {
  using Array = nb::ndarray<Constraints...>;
  Array array;
  if (!nb::try_cast(value, array, /*convert=*/false))
    return nb::none();
  nb::list shape, strides;
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    shape.append(array.shape(axis));
    strides.append(array.stride(axis));
  }
  nb::dlpack::dtype type = array.dtype();
  nb::capsule owner(new Array(array), [](void *kept) noexcept {
    delete static_cast<Array *>(kept);
  });
  return nb::make_tuple(reinterpret_cast<uintptr_t>(array.data()), shape,
                        strides, type.code, type.bits, type.lanes,
                        array.device_type(), !Array::ReadOnly, owner);
}

void kabi::python::bindDLPack(nb::module_ &module) {
  module.def("from_dlpack", [](nb::handle value) {
    nb::object writable = describe<>(value);
    return writable.is_none() ? describe<nb::ro>(value) : writable;
  });
}
