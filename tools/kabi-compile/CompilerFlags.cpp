//===- CompilerFlags.cpp - What the compiling tools share -----------------===//

#include "CompilerFlags.h"

#include "kabi/Compiler/DebugFlags.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace mlir;
using namespace kabi;
namespace cl = llvm::cl;

int kabi::reportError(const Twine &message) {
  llvm::WithColor::error() << message << '\n';
  return 1;
}

/// Values arrive by callback, because lld resets each flag's own storage.
template <typename T>
void CompilerFlags::add(StringRef name, T *storage, StringRef help) {
  constexpr bool isList = std::is_same_v<T, SmallVectorImpl<std::string>>;
  using Value = std::conditional_t<isList, std::string, T>;
  using Flag = std::conditional_t<isList, cl::list<Value>, cl::opt<Value>>;
  options.push_back(
      std::make_unique<Flag>(name, cl::desc(help), cl::cat(category),
                             cl::callback([storage](const Value &value) {
                               if constexpr (isList)
                                 storage->push_back(value);
                               else
                                 *storage = value;
                             })));
}

CompilerFlags::CompilerFlags() {
  for (const NamedOption &option : getNamed())
    std::visit([&](auto *storage) { add(option.name, storage, option.help); },
               option.storage);
  registerPasses();
  registerDebugFlags(category);
  options.push_back(std::make_unique<cl::opt<std::string>>(
      cl::Positional, cl::Required, cl::desc("<input .mlir, .ll or .bc, or ->"),
      cl::cat(category),
      cl::callback([this](const std::string &path) { input = path; })));
}

void CompilerFlags::parse(int argc, char **argv, StringRef overview) {
  // A write past the size limit is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "kabi " KABI_VERSION ", with LLVM " LLVM_VERSION_STRING "\n";
  });
  cl::ParseCommandLineOptions(argc, argv, overview);
}

CompilerSession::CompilerSession(const CompilerFlags &flags)
    : session(std::in_place, context, flags), inputPath(flags.input) {
  installFatalErrorHandlers();
  // This handler comes first, and passes each diagnostic on to the printer.
  context.getDiagEngine().registerHandler([this](Diagnostic &) {
    clearProgress();
    return failure();
  });
  options.usePassManagerFlags = true;
  if (llvm::sys::Process::StandardErrIsDisplayed())
    options.progress = [this](StringRef stage, size_t done, size_t total) {
      showProgress(stage, done, total);
    };
}

void CompilerSession::showProgress(StringRef stage, size_t done, size_t total) {
  if (std::chrono::steady_clock::now() - start < std::chrono::seconds(1))
    return;
  llvm::errs() << "\r\033[K" << stage << ": " << done << " of " << total
               << " units";
  isShowingProgress = true;
}

void CompilerSession::clearProgress() {
  if (std::exchange(isShowingProgress, false))
    llvm::errs() << "\r\033[K";
}

const llvm::MemoryBuffer *CompilerSession::getInput() {
  if (!sources.getNumBuffers()) {
    auto file = llvm::MemoryBuffer::getFileOrSTDIN(inputPath);
    if (!file) {
      reportError("cannot read '" + inputPath +
                  "': " + file.getError().message());
      return nullptr;
    }
    sources.AddNewSourceBuffer(std::move(*file), SMLoc());
  }
  return sources.getMemoryBuffer(sources.getMainFileID());
}

OwningOpRef<ModuleOp> CompilerSession::readInput() {
  const llvm::MemoryBuffer *input = getInput();
  return input ? readModule(*input, context, options) : nullptr;
}

void CompilerSession::exit(int status) {
  session.reset();
  printStatistics();
  llvm::outs().flush();
  if (llvm::outs().has_error())
    status = reportError("cannot write the output: " +
                         llvm::outs().error().message());
  llvm::sys::Process::Exit(status, /*NoCleanup=*/true);
}
