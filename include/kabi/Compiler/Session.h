//===- Session.h - What every front end sets up -----------------*- C++ -*-===//

#ifndef KABI_COMPILER_SESSION_H
#define KABI_COMPILER_SESSION_H

#include "kabi/Compiler/Compiler.h"
#include "kabi/Support/Guard.h"

namespace kabi {

/// A context that knows kabi's dialects, and has threads only in a session.
struct Context : mlir::MLIRContext {
  Context();
};

/// Lets `context` parse all that `mlir-opt` does, such as host code or a
/// transform script beside the kernels. A dialect is loaded when it is met.
void registerUpstreamDialects(mlir::MLIRContext &context);

/// The options that the tools, the C API and Python have in common.
struct SessionOptions {
  llvm::SmallVector<NamedOption> getNamed();

  TargetOptions target;
  unsigned threads = 0;
  bool remarks = false;
  bool timing = false;
};

/// Gives a context its threads and remarks, and takes them away again: a pool
/// that outlived a call would hang the child of a fork.
class Session {
public:
  /// Timings are reported at the end, to `timings` or else to standard error.
  Session(Context &context, const SessionOptions &given,
          std::unique_ptr<mlir::OutputStrategy> timings = nullptr);
  ~Session();

  CompileOptions options;

private:
  Context &context;
  GuardedThreadPool pool;
  mlir::DefaultTimingManager timer;
  mlir::TimingScope timing;
};

} // namespace kabi

#endif // KABI_COMPILER_SESSION_H
