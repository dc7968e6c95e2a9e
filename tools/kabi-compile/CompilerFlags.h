//===- CompilerFlags.h - What the compiling tools share ---------*- C++ -*-===//

#ifndef KABI_TOOLS_KABI_COMPILE_COMPILERFLAGS_H
#define KABI_TOOLS_KABI_COMPILE_COMPILERFLAGS_H

#include "kabi/Compiler/Session.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

namespace kabi {

/// Prints `message` as an error, and returns the exit status for one.
int reportError(const llvm::Twine &message);

struct CompilerFlags : SessionOptions {
  CompilerFlags();
  void parse(int argc, char **argv, llvm::StringRef overview);

  llvm::cl::OptionCategory category{"kabi options"};
  std::string input;

private:
  template <typename T>
  void add(llvm::StringRef name, T *storage, llvm::StringRef help);

  std::vector<std::unique_ptr<llvm::cl::Option>> options;
};

/// A context that prints its diagnostics and its progress on the terminal.
class CompilerSession {
public:
  explicit CompilerSession(const CompilerFlags &flags);

  /// Returns the bytes of the input file, or null after a message.
  const llvm::MemoryBuffer *getInput();
  /// Returns the input as a module, or null after a message.
  mlir::OwningOpRef<mlir::ModuleOp> readInput();
  void clearProgress();
  /// Prints the reports, and ends the process without freeing what it built.
  [[noreturn]] void exit(int status);

  Context context;
  std::optional<Session> session;
  CompileOptions &options = session->options;

private:
  void showProgress(llvm::StringRef stage, size_t done, size_t total);

  std::string inputPath;
  llvm::SourceMgr sources;
  DiagnosticPrinter printer{sources, &context, llvm::errs()};
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
  bool isShowingProgress = false;
};

} // namespace kabi

#endif // KABI_TOOLS_KABI_COMPILE_COMPILERFLAGS_H
