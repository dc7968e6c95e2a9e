//===- Fiber.h - A stack that can be suspended ------------------*- C++ -*-===//

#ifndef KABI_LIB_RUN_SIMULATOR_FIBER_H
#define KABI_LIB_RUN_SIMULATOR_FIBER_H

#include "llvm/Support/Error.h"
#include "llvm/Support/Memory.h"

#include <ucontext.h>

namespace kabi::exec {

/// Destroying a fiber does not unwind it, so nothing on its stack may own
/// memory while it is suspended.
class Fiber {
public:
  /// `body` starts at the first resume() and must never return.
  static llvm::Expected<std::unique_ptr<Fiber>> create(void (*body)(),
                                                       size_t stackSize);
  ~Fiber();

  /// Runs the fiber until it suspends itself.
  void resume();
  void suspend();

  /// The stack left below the caller, which must be running on this fiber.
  size_t getFreeStack() const;

private:
  Fiber() = default;
  static void start();

  void (*body)() = nullptr;
  llvm::sys::OwningMemoryBlock stack;
  ucontext_t context, resumer;
  /// Only AddressSanitizer needs to be told of the resumer's stack.
  [[maybe_unused]] const void *resumerStack = nullptr;
  [[maybe_unused]] size_t resumerStackSize = 0;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_FIBER_H
