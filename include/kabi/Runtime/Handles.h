//===- Handles.h - Between the C API's handles and C++ plans ----*- C++ -*-===//

#ifndef KABI_RUNTIME_HANDLES_H
#define KABI_RUNTIME_HANDLES_H

#include "kabi-c/Runtime.h"
#include "kabi/Runtime/Plan.h"

#include <memory>

namespace kabi::plan {

struct HandleCloser {
  void operator()(KabiPlan *handle) const { kabiPlanClose(handle); }
};
using Handle = std::unique_ptr<KabiPlan, HandleCloser>;

/// Verifies `plan` and opens it for the C API.
Result<Handle> open(Plan plan);

const Plan &unwrap(const KabiPlan *handle);
const Kernel &unwrap(const KabiKernel *handle);

} // namespace kabi::plan

#endif // KABI_RUNTIME_HANDLES_H
