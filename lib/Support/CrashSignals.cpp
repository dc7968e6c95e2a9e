//===- CrashSignals.cpp - Borrowing the signals of a crash ----------------===//
//
// LLVM's crash recovery does the jumping, because lld and `Process::Exit` leave
// through it too. Its signal handler is replaced: that one cannot run once the
// stack has overflowed, and gives up at the first signal meant for the host.
//
//===----------------------------------------------------------------------===//

#include "CrashSignals.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/SaveAndRestore.h"

#include <csignal>
#include <mutex>
#include <unistd.h>

using llvm::CrashRecoveryContext;

/// The signals that LLVM's crash recovery takes.
static constexpr int crashSignals[] = {SIGABRT, SIGBUS,  SIGFPE,
                                       SIGILL,  SIGSEGV, SIGTRAP};

/// What the host does with each of them, by its number.
static struct sigaction hostActions[NSIG];

/// Where the signal of a crash goes, while this thread is in `catchCrash`.
static thread_local int *caughtSignal = nullptr;

void kabi::abandonWork() { CrashRecoveryContext::GetCurrent()->HandleExit(1); }

static void passToHost(int signal, siginfo_t *info, void *context) {
  const struct sigaction &host = hostActions[signal];
  if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN ||
      (host.sa_flags & SA_RESETHAND)) {
    // Only the kernel can do what these ask for.
    sigaction(signal, &host, nullptr);
    raise(signal);
  } else if (host.sa_flags & SA_SIGINFO) {
    host.sa_sigaction(signal, info, context);
  } else {
    host.sa_handler(signal);
  }
}

static void handleSignal(int signal, siginfo_t *info, void *context) {
  // A fault or an `abort`, as opposed to a signal that `kill` sent.
  bool isCrash = info->si_code > 0 ||
                 (info->si_code == SI_TKILL && info->si_pid == getpid());
  if (!isCrash || !caughtSignal)
    return passToHost(signal, info, context);
  *caughtSignal = signal;
  kabi::abandonWork();
}

static bool isCrashRecoveryEnabled() {
  bool isEnabled = false;
  CrashRecoveryContext().RunSafely(
      [&] { isEnabled = CrashRecoveryContext::GetCurrent(); });
  return isEnabled;
}

namespace {
/// Handlers are global, so they are in place only while some thread needs them.
class HandlerScope {
public:
  HandlerScope() {
    std::lock_guard<std::mutex> lock(mutex);
    if (users++)
      return;
    readHostActions();
    hostRecovers = isCrashRecoveryEnabled();
    CrashRecoveryContext::Enable();
    for (int signal : crashSignals) {
      struct sigaction action = hostActions[signal];
      action.sa_sigaction = handleSignal;
      action.sa_flags &= ~SA_RESETHAND;
      action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
      sigaction(signal, &action, nullptr);
    }
  }

  ~HandlerScope() {
    std::lock_guard<std::mutex> lock(mutex);
    if (--users)
      return;
    // Another thread of the host may have set a handler meanwhile.
    readHostActions();
    if (!hostRecovers)
      CrashRecoveryContext::Disable();
    for (int signal : crashSignals)
      sigaction(signal, &hostActions[signal], nullptr);
  }

private:
  static void readHostActions() {
    for (int signal : crashSignals) {
      struct sigaction action;
      sigaction(signal, nullptr, &action);
      if (action.sa_sigaction != handleSignal)
        hostActions[signal] = action;
    }
  }

  static inline std::mutex mutex;
  static inline unsigned users = 0;
  static inline bool hostRecovers = false;
};

/// Lets the handler run on this thread, whatever it blocks, and even if its
/// stack overflows.
class ThreadScope {
public:
  ThreadScope() {
    memory.resize_for_overwrite(64 << 10);
    stack_t stack{};
    stack.ss_sp = memory.data();
    stack.ss_size = memory.size();
    sigaltstack(&stack, &hostStack);

    sigset_t signals;
    sigemptyset(&signals);
    for (int signal : crashSignals)
      sigaddset(&signals, signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, &hostMask);
  }

  ~ThreadScope() {
    llvm::RestorePrettyStackState(prettyStack);
    pthread_sigmask(SIG_SETMASK, &hostMask, nullptr);
    sigaltstack(&hostStack, nullptr);
  }

private:
  llvm::SmallVector<char, 0> memory;
  stack_t hostStack;
  sigset_t hostMask;
  /// A crash leaves entries behind that point into abandoned frames.
  const void *prettyStack = llvm::SavePrettyStackState();
};
} // namespace

std::optional<int> kabi::catchCrash(llvm::function_ref<void()> work) {
  HandlerScope handlers;
  ThreadScope thread;
  int signal = 0;
  auto run = [&] {
    caughtSignal = &signal;
    work();
  };
  llvm::SaveAndRestore outer(caughtSignal);
  if (CrashRecoveryContext().RunSafely(run))
    return std::nullopt;
  return signal;
}
