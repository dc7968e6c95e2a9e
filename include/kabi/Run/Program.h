//===- Program.h - Run and check compiled kernels on the CPU ----*- C++ -*-===//
//
//   FailureOr<Program> program = Program::compile(source, context, options);
//   exec::DeviceMemory memory;
//   Call call{"scale"};
//   ... allocate buffers, and put their addresses into `call.arguments` ...
//   Error difference = program->check(call, memory);
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUN_PROGRAM_H
#define KABI_RUN_PROGRAM_H

#include "kabi/Compiler/Compiler.h"
#include "kabi/Run/Call.h"
#include "kabi/Runtime/Handles.h"
#include "kabi/Target/Emit.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"

namespace kabi::run {

/// The kernels of one input, both as kabi lowered them and as they were given.
/// It needs neither its MLIR context nor its input to live on. Only one thread
/// may use it at a time.
class Program {
public:
  /// Compiles `source`. Failures come with a diagnostic.
  static mlir::FailureOr<Program> compile(llvm::MemoryBufferRef source,
                                          mlir::MLIRContext &context,
                                          const CompileOptions &options);

  /// The same, given what `source` has become at `Stage::Lowered`.
  static mlir::FailureOr<Program> create(llvm::MemoryBufferRef source,
                                         Modules lowered);

  const KabiPlan *getPlan() const { return plan.get(); }

  /// Runs the IR that the backend is given, on the bytes that the packer makes.
  /// Errors are those of `exec::Kernel`: what cannot be run, or the first
  /// fault.
  llvm::Error run(const Call &call, exec::DeviceMemory &memory);

  /// The same on a segment from elsewhere; the call's arguments are ignored.
  llvm::Error run(const Call &call, llvm::ArrayRef<uint8_t> segment,
                  exec::DeviceMemory &memory);

  /// Runs the untouched source kernel on the segment that stock LLVM expects.
  llvm::Error runSource(const Call &call, exec::DeviceMemory &memory);

  /// Runs both from the same memory, and fails unless they leave the same
  /// bytes. `memory` ends as the compiled kernel left it.
  llvm::Error check(const Call &call, exec::DeviceMemory &memory);

  /// The second half of `check`, given the memory that `runSource` left.
  llvm::Error check(const Call &call, exec::DeviceMemory &memory,
                    const exec::DeviceMemory &expected);

  /// Returns the modules that `runSource` runs.
  llvm::Expected<llvm::ArrayRef<std::unique_ptr<llvm::Module>>>
  getSourceModules();

private:
  using KernelCache = llvm::StringMap<exec::Kernel>;

  llvm::Expected<const KabiKernel *> findKernel(const Call &call) const;
  llvm::Error runSymbol(const llvm::Module &module, llvm::StringRef symbol,
                        KernelCache &cache, const exec::Launch &launch,
                        llvm::ArrayRef<uint8_t> segment,
                        exec::DeviceMemory &memory) const;

  plan::Handle plan;
  unsigned waveSize = 0;
  std::unique_ptr<llvm::MemoryBuffer> source;
  /// The `#kabi.target`, as text.
  std::string target;
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> compiled;
  /// Read when it is first needed.
  std::vector<std::unique_ptr<llvm::Module>> untouched;
  KernelCache compiledKernels, untouchedKernels;
};

} // namespace kabi::run

#endif // KABI_RUN_PROGRAM_H
