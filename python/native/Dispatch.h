//===- Dispatch.h - A KabiDispatch from Python ------------------*- C++ -*-===//

#ifndef KABI_PYTHON_NATIVE_DISPATCH_H
#define KABI_PYTHON_NATIVE_DISPATCH_H

#include "Native.h"
#include "kabi-c/Runtime.h"

#include <vector>

namespace kabi::python {

class Dispatch : public KabiDispatch {
public:
  /// Reads the tuple that `Packer._dispatch` returns.
  explicit Dispatch(nb::handle members) {
    for (int axis = 0; axis < 3; ++axis) {
      gridSize[axis] = nb::cast<uint32_t>(members[0][axis]);
      groupSize[axis] = nb::cast<uint16_t>(members[1][axis]);
      globalOffset[axis] = nb::cast<uint64_t>(members[2][axis]);
    }
    dimensions = nb::cast<uint16_t>(members[3]);
    dynamicLdsSize = nb::cast<uint32_t>(members[4]);
    for (nb::handle item : members[5])
      values.push_back({KabiRuntimeField(nb::cast<int>(item[0])),
                        nb::cast<uint64_t>(item[1])});
    runtimeValues = values.data();
    numRuntimeValues = values.size();
  }
  Dispatch(const Dispatch &) = delete;

private:
  std::vector<KabiRuntimeValue> values;
};

} // namespace kabi::python

#endif // KABI_PYTHON_NATIVE_DISPATCH_H
