//===- Call.h - One launch, in the source signature -------------*- C++ -*-===//

#ifndef KABI_RUN_CALL_H
#define KABI_RUN_CALL_H

#include "kabi-c/Runtime.h"
#include "kabi/Run/Simulator/Reference.h"

namespace kabi::run {

struct Call {
  /// The kernel's name in the source.
  std::string kernel;
  /// The bytes of each argument of the launch plan, so a memref counts as the
  /// fields of its descriptor. Bytes that hold no value bit may be left off.
  std::vector<std::vector<uint8_t>> arguments = {};
  exec::Launch launch = {};
  exec::RuntimeFields fields = {};
};

/// Returns the kernarg segment that the runtime library makes for `call`, with
/// its hidden fields filled.
llvm::Expected<std::vector<uint8_t>> packSegment(const KabiKernel *kernel,
                                                 const Call &call);

} // namespace kabi::run

#endif // KABI_RUN_CALL_H
