//===- Guard.h - Keeping LLVM from ending the process -----------*- C++ -*-===//
//
// While a guard runs, kabi handles the signals of a crash. It passes on those
// that are not its own, and afterwards the process is as it was.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_SUPPORT_GUARD_H
#define KABI_SUPPORT_GUARD_H

#include "mlir/IR/Location.h"
#include "llvm/Support/ThreadPool.h"

#include <atomic>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace mlir {
class ModuleOp;
class PassManager;
} // namespace mlir

namespace kabi {

/// Runs `work`. If it crashes, runs out of stack or memory, or meets one of
/// LLVM's fatal errors, this fails with a diagnostic at `loc` that blames
/// `culprit`. What `work` had allocated is then never freed.
llvm::LogicalResult runGuarded(mlir::Location loc, llvm::StringRef culprit,
                               llvm::function_ref<llvm::LogicalResult()> work);

/// Runs the passes that `build` adds, under a guard. What a crash leaves may be
/// corrupt, so `module` is then emptied without freeing its operations.
llvm::LogicalResult runPassesGuarded(
    mlir::ModuleOp module,
    llvm::function_ref<llvm::LogicalResult(mlir::PassManager &)> build);

/// Runs `work` with an LLVM context of its own. LLVM's diagnostics, its fatal
/// errors and its crashes become diagnostics at `loc`, and failure; the process
/// lives on. Nothing that belongs to the context may outlive the call.
llvm::LogicalResult withLLVMContext(
    mlir::Location loc,
    llvm::function_ref<llvm::LogicalResult(llvm::LLVMContext &)> work);

/// Threads for an `MLIRContext`. A guard also covers the tasks that its work
/// gives to this pool, and waits for.
class GuardedThreadPool : public llvm::ThreadPoolInterface {
public:
  explicit GuardedThreadPool(
      llvm::ThreadPoolStrategy strategy = llvm::hardware_concurrency())
      : threads(std::make_unique<llvm::DefaultThreadPool>(strategy)) {}
  ~GuardedThreadPool() override;

  void wait() override { threads->wait(); }
  void wait(llvm::ThreadPoolTaskGroup &group) override { threads->wait(group); }
  unsigned getMaxConcurrency() const override {
    return threads->getMaxConcurrency();
  }

private:
  void asyncEnqueue(llvm::unique_function<void()> task,
                    llvm::ThreadPoolTaskGroup *group) override;

  std::unique_ptr<llvm::DefaultThreadPool> threads;
  /// Calls of `asyncEnqueue` that have not returned.
  std::atomic<unsigned> numEnqueuing = 0;
};

/// Lets guards report the reasons of LLVM's fatal errors, from now on. LLVM has
/// one handler and no way to read it back, so only the program that owns the
/// LLVM may call this. Otherwise the host's handler runs, or else LLVM prints
/// the reason, and aborts or exits; a guard catches only the abort.
void installFatalErrorHandlers();

} // namespace kabi

#endif // KABI_SUPPORT_GUARD_H
