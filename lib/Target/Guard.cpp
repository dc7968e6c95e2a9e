//===- Guard.cpp - Keeping LLVM from ending the process -------------------===//

#include "kabi/Target/Backend.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SaveAndRestore.h"

#include <mutex>

using namespace mlir;
using namespace kabi;

/// Where the fatal error of this thread goes, while it is guarded.
static thread_local std::string *fatalError = nullptr;

static void handleFatalError(void *, const char *reason, bool) {
  if (!fatalError) {
    llvm::errs() << "LLVM ERROR: " << reason << '\n';
    return;
  }
  *fatalError = reason;
  llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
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
    llvm::CrashRecoveryContext::Enable();
  }
  ~HandlerScope() {
    std::lock_guard<std::mutex> lock(mutex);
    if (--users)
      return;
    llvm::CrashRecoveryContext::Disable();
    llvm::remove_fatal_error_handler();
  }

  static inline std::mutex mutex;
  static inline unsigned users = 0;
};

struct DiagnosticForwarder : llvm::DiagnosticHandler {
  explicit DiagnosticForwarder(Location loc) : loc(loc) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    bool isError = info.getSeverity() == llvm::DS_Error;
    // A pragma that could not be followed was reported when the IR was made.
    if (!isError && (info.getSeverity() != llvm::DS_Warning ||
                     info.getKind() == llvm::DK_OptimizationFailure))
      return true;
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    StringRef message = StringRef(text).trim();
    message.consume_front("<unknown>:0:0: ");
    (isError ? emitError(loc) : emitWarning(loc)) << message;
    return true;
  }

  Location loc;
};
} // namespace

LogicalResult
kabi::withLLVMContext(Location loc,
                      function_ref<LogicalResult(llvm::LLVMContext &)> work) {
  HandlerScope handlers;
  std::string reason;
  llvm::SaveAndRestore<std::string *> guarded(fatalError, &reason);
  LogicalResult result = failure();
  // After a crash the context may be corrupt, so its destructor is skipped too.
  if (llvm::CrashRecoveryContext().RunSafely([&] {
        llvm::LLVMContext context;
        context.setDiagnosticHandler(
            std::make_unique<DiagnosticForwarder>(loc));
        result = success(succeeded(work(context)) &&
                         !context.getDiagHandlerPtr()->HasErrors);
      }))
    return result;
  if (reason.empty())
    return emitError(loc, "LLVM crashed on this input");
  return emitError(loc, "LLVM cannot compile this input: ")
         << StringRef(reason).trim();
}
