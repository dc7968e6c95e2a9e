//===- CompilerFlags.h - What the compiling tools share ---------*- C++ -*-===//

#ifndef KABI_TOOLS_KABI_COMPILE_COMPILERFLAGS_H
#define KABI_TOOLS_KABI_COMPILE_COMPILERFLAGS_H

#include "Clang.h"
#include "kabi/Compiler/Session.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

namespace kabi {

/// Prints `message` as an error, and returns the exit status for one.
int reportError(const llvm::Twine &message);

struct CompilerFlags : SessionOptions {
  /// Whether the tool takes several inputs and chips, or one of each.
  explicit CompilerFlags(bool takesSeveral = false);
  /// Ends the process if the flags are wrong.
  void parse(int argc, char **argv, llvm::StringRef overview);

  llvm::cl::OptionCategory category{"kabi options"};
  std::vector<std::string> inputs;
  /// `target` has the first.
  llvm::SmallVector<std::string> chips;
  Clang clang;

private:
  template <typename T>
  void add(llvm::StringRef name, T *storage, llvm::StringRef help);
  void addClangFlags();
  llvm::Error check() const;

  std::vector<std::unique_ptr<llvm::cl::Option>> options;
};

/// A context that prints its diagnostics and its progress on the terminal.
class CompilerSession {
public:
  explicit CompilerSession(const CompilerFlags &flags);

  /// Returns the bytes of each input, or nothing after a message. Those of a
  /// source file are what clang makes of it for the chip of `options`.
  llvm::SmallVector<llvm::MemoryBufferRef> getInputs();
  void clearProgress();
  /// Prints the reports, and ends the process without freeing what it built.
  [[noreturn]] void exit(int status);

  Context context;
  std::optional<Session> session;
  CompileOptions &options = session->options;

private:
  void showProgress(llvm::StringRef stage, size_t done, size_t total);
  llvm::Expected<llvm::MemoryBufferRef> open(size_t position);

  const CompilerFlags &flags;
  llvm::StringMap<llvm::MemoryBufferRef> files;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> bitcode;
  llvm::SourceMgr sources;
  DiagnosticPrinter printer{sources, &context, llvm::errs()};
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
  bool isShowingProgress = false;
};

} // namespace kabi

#endif // KABI_TOOLS_KABI_COMPILE_COMPILERFLAGS_H
