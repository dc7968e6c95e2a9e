//===- Guard.cpp - Keeping LLVM from ending the process -------------------===//

#include "kabi/Target/Guard.h"

#include "kabi/Target/Backend.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

#include <csignal>
#include <mutex>

using namespace mlir;
using namespace kabi;

/// The reason for a fatal error. Memory may have run out, so its room is fixed.
using Reason = std::array<char, 512>;

/// Where the fatal error of this thread goes, while it is guarded.
static thread_local Reason *fatalError = nullptr;

static void handleFatalError(void *, const char *reason, bool) {
  if (!fatalError) {
    llvm::errs() << "LLVM ERROR: " << reason << '\n';
    return;
  }
  strncpy(fatalError->data(), reason, fatalError->size() - 1);
  llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

static void handleBadAlloc(void *, const char *, bool) {
  handleFatalError(nullptr, "out of memory", false);
  abort();
}

namespace {
/// The handlers are global, so they are in place only while some thread needs
/// them; at other times the host has its own.
struct HandlerScope {
  HandlerScope() {
    std::lock_guard<std::mutex> lock(mutex);
    if (users++)
      return;
    llvm::install_fatal_error_handler(handleFatalError);
    llvm::install_bad_alloc_error_handler(handleBadAlloc);
    llvm::CrashRecoveryContext::Enable();
    // LLVM's handler cannot run on a stack that has overflowed.
    struct sigaction action;
    sigaction(SIGSEGV, nullptr, &action);
    action.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
  }
  ~HandlerScope() {
    std::lock_guard<std::mutex> lock(mutex);
    if (--users)
      return;
    llvm::CrashRecoveryContext::Disable();
    llvm::remove_bad_alloc_error_handler();
    llvm::remove_fatal_error_handler();
  }

  static inline std::mutex mutex;
  static inline unsigned users = 0;
};

/// Lends this thread a stack for signal handlers, unless it has one.
class SignalStack {
public:
  SignalStack() {
    sigaltstack(nullptr, &previous);
    if (!(previous.ss_flags & SS_DISABLE))
      return;
    memory.resize_for_overwrite(64 << 10);
    stack_t stack{};
    stack.ss_sp = memory.data();
    stack.ss_size = memory.size();
    sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    if (!memory.empty())
      sigaltstack(&previous, nullptr);
  }

private:
  stack_t previous;
  SmallVector<char, 0> memory;
};
} // namespace

/// Returns nothing if `work` ran to its end. A crash has an empty reason.
static std::optional<std::string> catchFailure(function_ref<void()> work) {
  HandlerScope handlers;
  SignalStack stack;
  Reason reason{};
  llvm::SaveAndRestore<Reason *> guarded(fatalError, &reason);
  if (llvm::CrashRecoveryContext().RunSafely(work))
    return std::nullopt;
  return reason.data();
}

static LogicalResult emitFailure(Location loc, StringRef culprit,
                                 StringRef reason) {
  if (reason.empty())
    return emitError(loc) << culprit << " crashed on this input";
  if (reason.consume_front("Cannot select: intrinsic %"))
    return emitError(loc) << "this chip has no instruction for " << reason;
  // Further lines show the backend's own graph.
  return emitError(loc) << culprit << " cannot handle this input: "
                        << reason.split('\n').first;
}

LogicalResult kabi::runGuarded(Location loc, StringRef culprit,
                               function_ref<LogicalResult()> work) {
  LogicalResult result = failure();
  std::optional<std::string> reason = catchFailure([&] { result = work(); });
  return reason ? emitFailure(loc, culprit, *reason) : result;
}

static std::string getMessage(const llvm::DiagnosticInfo &info) {
  if (const auto *assembler = dyn_cast<llvm::DiagnosticInfoSrcMgr>(&info)) {
    const llvm::SMDiagnostic &message = assembler->getSMDiag();
    StringRef line = message.getLineContents().trim();
    return line.empty()
               ? message.getMessage().str()
               : ("in the assembly '" + line + "': " + message.getMessage())
                     .str();
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info.print(printer);
  StringRef message = StringRef(text).trim();
  message.consume_front("<unknown>:0:0: ");
  return message.str();
}

namespace {
struct DiagnosticForwarder : llvm::DiagnosticHandler {
  DiagnosticForwarder(Location loc, bool &hasFailed)
      : loc(loc), hasFailed(hasFailed) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    // LLVM goes on after an error, and repeats it or trips over it.
    if (hasFailed)
      return true;
    hasFailed = info.getSeverity() == llvm::DS_Error;
    if (hasFailed)
      emitError(loc, getMessage(info));
    // A pragma that could not be followed was reported when the IR was made.
    else if (info.getSeverity() == llvm::DS_Warning &&
             info.getKind() != llvm::DK_OptimizationFailure)
      emitWarning(loc, getMessage(info));
    return true;
  }

  Location loc;
  bool &hasFailed;
};
} // namespace

LogicalResult
kabi::withLLVMContext(Location loc,
                      function_ref<LogicalResult(llvm::LLVMContext &)> work) {
  bool hasFailed = false;
  // After a crash the context may be corrupt, so its destructor is skipped too.
  std::optional<std::string> reason = catchFailure([&] {
    llvm::LLVMContext context;
    context.setDiagnosticHandler(
        std::make_unique<DiagnosticForwarder>(loc, hasFailed));
    if (failed(work(context)))
      hasFailed = true;
  });
  if (reason && !hasFailed)
    return emitFailure(loc, "LLVM", *reason);
  return failure(hasFailed);
}
