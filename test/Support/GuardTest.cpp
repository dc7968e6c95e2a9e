//===- GuardTest.cpp - A compile inside a host that shares its LLVM -------===//

#include "kabi/Support/Guard.h"
#include "kabi/Compiler/Compiler.h"
#include "mlir/IR/Threading.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <csignal>
#include <gtest/gtest.h>
#include <thread>
#include <unistd.h>

using namespace mlir;
using namespace kabi;
using testing::ExitedWithCode;

static constexpr StringLiteral twoModules = R"(
  gpu.module @a { gpu.func @j() kernel { gpu.return } }
  gpu.module @b { gpu.func @k() kernel { gpu.return } })";

static LogicalResult crash() {
  int *volatile nowhere = nullptr;
  return success(*nowhere); // NOLINT(clang-analyzer-core.NullDereference)
}

static unsigned overflowStack(const volatile char *outer) {
  volatile char frame[1024] = {*outer};
  return frame[0] ? overflowStack(frame) + frame[1] : 0;
}

/// Returns all that a guard borrows.
static std::vector<uintptr_t> getProcessState() {
  std::vector<uintptr_t> state;
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    constexpr unsigned setByLibc = 0x04000000; // SA_RESTORER
    state.push_back(uintptr_t(action.sa_handler));
    state.push_back(action.sa_flags & ~setByLibc);
    state.push_back(sigismember(&blocked, signal));
  }
  stack_t stack;
  sigaltstack(nullptr, &stack);
  state.push_back(stack.ss_flags & SS_DISABLE ? 0 : uintptr_t(stack.ss_sp));
  state.push_back(uintptr_t(std::get_new_handler()));
  state.push_back(uintptr_t(llvm::SavePrettyStackState()));
  llvm::CrashRecoveryContext().RunSafely([&] {
    state.push_back(llvm::CrashRecoveryContext::GetCurrent() != nullptr);
  });
  return state;
}

namespace {
struct ActionPass : PassWrapper<ActionPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ActionPass)

  explicit ActionPass(std::function<void()> action)
      : action(std::move(action)) {}
  void runOnOperation() override { action(); }

  std::function<void()> action;
};

struct Host : testing::Test {
  Host() {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.setThreadPool(pool);
    context.getDiagEngine().registerHandler(
        [this](Diagnostic &diagnostic) { errors += diagnostic.str(); });
    options.target.chip = "gfx942";
  }

  OwningOpRef<ModuleOp> read() {
    return readModule({twoModules, "input.mlir"}, context, options);
  }
  LogicalResult compile() {
    return kabi::compile(*read(), options, Output::CodeObject);
  }
  LogicalResult guard(function_ref<LogicalResult()> work) {
    return runGuarded(UnknownLoc::get(&context), "work", work);
  }

  GuardedThreadPool pool{llvm::hardware_concurrency(2)};
  MLIRContext context{MLIRContext::Threading::DISABLED};
  CompileOptions options;
  std::string errors;
};
} // namespace

TEST_F(Host, IsLeftAsItWas) {
  sigset_t all, before;
  sigfillset(&all);
  for (bool isUnusual : {true, false}) {
    if (isUnusual) {
      llvm::CrashRecoveryContext::Enable();
      pthread_sigmask(SIG_BLOCK, &all, &before);
    } else {
      llvm::CrashRecoveryContext::Disable();
      pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }
    std::vector<uintptr_t> state = getProcessState();
    EXPECT_TRUE(succeeded(compile()));
    EXPECT_EQ(getProcessState(), state);
    EXPECT_TRUE(failed(guard([] {
      llvm::PrettyStackTraceString entry("abandoned");
      return crash();
    })));
    EXPECT_TRUE(failed(guard([]() -> LogicalResult { abort(); })));
    EXPECT_TRUE(
        failed(guard([]() -> LogicalResult { throw std::bad_alloc(); })));
    EXPECT_EQ(getProcessState(), state);
  }
}

TEST_F(Host, KeepsItsErrorHandlers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto exitWith42 = [](void *, const char *, bool) { _exit(42); };
  EXPECT_EXIT(
      {
        llvm::install_fatal_error_handler(exitWith42);
        if (succeeded(compile()))
          llvm::report_fatal_error("the host's");
      },
      ExitedWithCode(42), "");
  EXPECT_EXIT(
      {
        llvm::install_bad_alloc_error_handler(exitWith42);
        if (succeeded(compile()))
          llvm::report_bad_alloc_error("the host's");
      },
      ExitedWithCode(42), "");
}

TEST_F(Host, GetsTheReasonOfAFatalErrorOnceItAsks) {
  auto giveUp = []() -> LogicalResult { llvm::report_fatal_error("no way"); };
  EXPECT_TRUE(failed(guard(giveUp)));
  EXPECT_EQ(std::exchange(errors, ""),
            "work cannot handle this input: it aborted; see standard error");
  // The handlers stay, so they are installed in a child.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(
      {
        installFatalErrorHandlers();
        bool hasFailed = failed(guard(giveUp));
        llvm::errs() << errors;
        _exit(hasFailed);
      },
      ExitedWithCode(1), "work cannot handle this input: no way");
}

TEST_F(Host, GetsItsOwnSignalsDuringAGuard) {
  static std::atomic<int> count;
  count = 0;
  auto *previous = signal(SIGTRAP, [](int) { ++count; });
  EXPECT_TRUE(failed(guard([] {
    std::thread([] { raise(SIGTRAP); }).join();
    kill(getpid(), SIGTRAP);
    while (count < 2)
      std::this_thread::yield();
    return crash();
  })));
  EXPECT_EQ(count, 2);
  EXPECT_EQ(errors, "work crashed on this input");
  signal(SIGTRAP, previous);
}

TEST_F(Host, DiesOfItsOwnCrashDuringAGuard) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH((void)guard([] {
                 std::thread(crash).join();
                 return success();
               }),
               "");
}

TEST_F(Host, KeepsAHandlerThatItSetsDuringAGuard) {
  auto *previous = signal(SIGBUS, SIG_DFL);
  EXPECT_TRUE(succeeded(guard([] {
    signal(SIGBUS, SIG_IGN);
    return success();
  })));
  EXPECT_EQ(signal(SIGBUS, previous), SIG_IGN);
}

TEST_F(Host, SurvivesAPassThatCrashesOnAWorker) {
  std::function<void()> actions[] = {
      [] { (void)crash(); },
      [] { overflowStack("1"); },
      [&] { parallelFor(&context, 0, 4, [](size_t) { (void)crash(); }); },
  };
  for (const std::function<void()> &action : actions) {
    std::thread::id caller = std::this_thread::get_id();
    bool wentOn = false;
    EXPECT_TRUE(failed(runPassesGuarded(*read(), [&](PassManager &passes) {
      passes.addNestedPass<gpu::GPUModuleOp>(std::make_unique<ActionPass>([&] {
        EXPECT_NE(std::this_thread::get_id(), caller);
        action();
      }));
      passes.addPass(std::make_unique<ActionPass>([&] { wentOn = true; }));
      return success();
    })));
    EXPECT_FALSE(wentOn);
    EXPECT_EQ(std::exchange(errors, ""), "a pass crashed on this input");
    EXPECT_TRUE(succeeded(compile()));
  }
}

TEST_F(Host, HasItsIRVerified) {
  auto runOnInvalidIR = [&](Stage last) {
    OwningOpRef<ModuleOp> module = read();
    module->walk([&](gpu::GPUModuleOp op) {
      op->setAttr("gpu.container_module", UnitAttr::get(&context));
    });
    errors.clear();
    return failed(runPipeline(*module, options, last)) &&
           StringRef(errors).contains("gpu.container_module");
  };
  EXPECT_FALSE(runOnInvalidIR(Stage::Raised));
  EXPECT_TRUE(runOnInvalidIR(Stage::LaidOut));
  options.verifyEachPass = true;
  EXPECT_TRUE(runOnInvalidIR(Stage::Raised));
}
