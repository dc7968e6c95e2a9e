//===- CrashSignals.h - Borrowing the signals of a crash --------*- C++ -*-===//

#ifndef KABI_LIB_SUPPORT_CRASHSIGNALS_H
#define KABI_LIB_SUPPORT_CRASHSIGNALS_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace kabi {

/// Runs `work`. If it crashes on this thread, returns the signal; if it calls
/// `abandonWork`, returns 0. The handlers, the signal stack and the signal mask
/// end as they began.
std::optional<int> catchCrash(llvm::function_ref<void()> work);

/// Leaves the innermost `catchCrash` of this thread, and runs no destructor.
[[noreturn]] void abandonWork();

} // namespace kabi

#endif // KABI_LIB_SUPPORT_CRASHSIGNALS_H
