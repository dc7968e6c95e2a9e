//===- Guard.cpp - Keeping LLVM from ending the process -------------------===//

#include "kabi/Support/Guard.h"

#include "CrashSignals.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

#include <csignal>

using namespace mlir;
using namespace kabi;

namespace {
/// Keeps the first failure of some work, on whichever thread it happens.
class Guard {
public:
  /// The guard that covers this thread, if one does.
  static inline thread_local Guard *current = nullptr;

  void run(function_ref<void()> work) {
    llvm::SaveAndRestore<Guard *> covered(current, this);
    std::optional<int> signal = catchCrash([&] {
      try {
        work();
      } catch (const std::exception &error) {
        fail(error.what());
      }
    });
    if (signal)
      fail(*signal == SIGABRT ? "it aborted; see standard error" : "");
  }

  /// A crash has an empty reason.
  void fail(const char *why) {
    if (!isFailed.exchange(true))
      strncpy(reason.data(), why, reason.size() - 1);
  }

  bool hasFailed() const { return isFailed; }
  LogicalResult emitFailure(Location loc, StringRef culprit) const;

private:
  std::atomic<bool> isFailed = false;
  /// Memory may have run out, so its room is fixed.
  std::array<char, 512> reason{};
};

/// MLIR takes a task that was cut short to have succeeded, and would go on.
struct StopAfterCrash : PassInstrumentation {
  explicit StopAfterCrash(const Guard &guard) : guard(guard) {}

  void runAfterPass(Pass *pass, Operation *) override {
    if (guard.hasFailed())
      signalPassFailure(pass);
  }

  const Guard &guard;
};
} // namespace

LogicalResult Guard::emitFailure(Location loc, StringRef culprit) const {
  StringRef why = reason.data();
  if (why.empty())
    return emitError(loc) << culprit << " crashed on this input";
  if (why.consume_front("Cannot select: intrinsic %"))
    return emitError(loc) << "this chip has no instruction for " << why;
  // Further lines show the backend's own graph.
  return emitError(loc) << culprit << " cannot handle this input: "
                        << why.split('\n').first;
}

static void handleFatalError(void *, const char *reason, bool) {
  if (!Guard::current) {
    llvm::errs() << "LLVM ERROR: " << reason << '\n';
    return;
  }
  Guard::current->fail(reason);
  abandonWork();
}

static void handleBadAlloc(void *, const char *, bool) {
  handleFatalError(nullptr, "out of memory", false);
  abort();
}

void kabi::installFatalErrorHandlers() {
  static llvm::once_flag once;
  llvm::call_once(once, [] {
    llvm::install_fatal_error_handler(handleFatalError);
    llvm::install_bad_alloc_error_handler(handleBadAlloc);
  });
}

void GuardedThreadPool::asyncEnqueue(llvm::unique_function<void()> task,
                                     llvm::ThreadPoolTaskGroup *group) {
  auto run = [guard = Guard::current, task = std::move(task)]() mutable {
    guard ? guard->run(task) : task();
  };
  ++numEnqueuing;
  if (group)
    threads->async(*group, std::move(run));
  else
    threads->async(std::move(run));
  --numEnqueuing;
}

GuardedThreadPool::~GuardedThreadPool() {
  // A thread that cannot start is a fatal error, which leaves the pool locked.
  if (numEnqueuing)
    llvm::BuryPointer(std::move(threads));
}

LogicalResult kabi::runGuarded(Location loc, StringRef culprit,
                               function_ref<LogicalResult()> work) {
  Guard guard;
  LogicalResult result = failure();
  guard.run([&] { result = work(); });
  return guard.hasFailed() ? guard.emitFailure(loc, culprit) : result;
}

LogicalResult
kabi::runPassesGuarded(ModuleOp module,
                       function_ref<LogicalResult(PassManager &)> build) {
  Guard guard;
  LogicalResult result = failure();
  guard.run([&] {
    auto passes = PassManager::on<ModuleOp>(module.getContext(),
                                            PassManager::Nesting::Implicit);
    if (failed(build(passes)))
      return;
    passes.addInstrumentation(std::make_unique<StopAfterCrash>(guard));
    result = passes.run(module);
  });
  if (!guard.hasFailed())
    return result;
  for (auto &ops = module.getBody()->getOperations(); !ops.empty();)
    ops.remove(ops.begin());
  return guard.emitFailure(module.getLoc(), "a pass");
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

/// Returns `info` if a flag such as -pass-remarks asks for it. One that names
/// no pass counts as enabled without that, and is about a pragma.
static const llvm::DiagnosticInfoOptimizationBase *
getRequestedRemark(const llvm::DiagnosticInfo &info) {
  const auto *remark = dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&info);
  return remark && info.getSeverity() == llvm::DS_Remark &&
                 remark->isEnabled() && !remark->getPassName().empty()
             ? remark
             : nullptr;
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
    else if (const auto *remark = getRequestedRemark(info))
      emitRemark(loc, remark->getMsg());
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
  Guard guard;
  guard.run([&] {
    llvm::LLVMContext context;
    context.setDiagnosticHandler(
        std::make_unique<DiagnosticForwarder>(loc, hasFailed));
    if (failed(work(context)))
      hasFailed = true;
  });
  if (guard.hasFailed() && !hasFailed)
    return guard.emitFailure(loc, "LLVM");
  return failure(hasFailed);
}
