//===- Compiler.h - From a file's bytes to its output -----------*- C++ -*-===//
//
// The context needs `registerDialects`. Failures come with a diagnostic.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_COMPILER_COMPILER_H
#define KABI_COMPILER_COMPILER_H

#include "kabi/Compiler/Pipeline.h"
#include "kabi/LLVMIR/Partition.h"
#include "kabi/Support/Nesting.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/Timing.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace kabi {

struct CompileOptions {
  TargetOptions target;
  ProgressCallback progress;
  /// If set, stages and passes are timed within it.
  mlir::TimingScope *timing = nullptr;
  /// Verifies the IR after each pass, and not only after `kabi-assign-layout`.
  bool verifyEachPass = false;
  /// Obeys the flags of `mlir::registerPassManagerCLOptions`.
  bool usePassManagerFlags = false;
};

/// Tells MLIR from LLVM IR by the magic number, by the extension of the
/// buffer's name, or else by the first words of the text.
InputKind getInputKind(llvm::MemoryBufferRef input);

/// Reads MLIR or LLVM IR, as text or in binary. Kernels that are in no
/// `gpu.module` are put in one. LLVM IR gets the target as it is
/// read; MLIR needs no options. Returns null on failure.
mlir::OwningOpRef<mlir::ModuleOp> readModule(llvm::MemoryBufferRef input,
                                             mlir::MLIRContext &context,
                                             const CompileOptions &options);

/// Reads each input that is MLIR as a module, and all that are LLVM IR, linked,
/// as one more.
mlir::FailureOr<llvm::SmallVector<mlir::OwningOpRef<mlir::ModuleOp>>>
readModules(llvm::ArrayRef<llvm::MemoryBufferRef> inputs,
            mlir::MLIRContext &context, const CompileOptions &options);

/// Returns the chips of the `gpu.module`s that have targets for several. One
/// code object is for one of them, which the option `chip` must choose.
llvm::SmallVector<std::string> getChipsToChooseFrom(mlir::ModuleOp module);

/// One code object cannot hold two kernels of one name. This renames such a
/// kernel `@m::@k`, also in its launches: to `m` if that starts with `k`, as
/// after upstream's outlining, and otherwise to `m_k`.
void separateKernelNames(mlir::ModuleOp module);

/// Runs the pipeline as far as `last`. A module with no kernel for kabi fails.
llvm::LogicalResult runPipeline(mlir::ModuleOp module,
                                const CompileOptions &options, Stage last);

/// Returns the `gpu.module`s that have a kabi target.
llvm::SmallVector<mlir::gpu::GPUModuleOp>
getTargetModules(mlir::ModuleOp module);

enum class Output {
  CodeObject,
  Assembly,
  LLVMIR,
  /// MLIR at `Stage::Lowered`, `Stage::LaidOut` and `Stage::Raised`.
  LoweredMlir,
  LaidOutMlir,
  RaisedMlir,
  /// The launch plan, as JSON and as a C header.
  Plan,
  Header,
};

/// Compiles `modules`, which are changed. All their kernels go into one output,
/// after `separateKernelNames`.
mlir::FailureOr<std::string> compile(llvm::ArrayRef<mlir::ModuleOp> modules,
                                     const CompileOptions &options,
                                     Output output);

/// Gives the kernels of `input` their layouts, and leaves their bodies as they
/// are. It is optimised LLVM IR, as text, of LLVM 22 or any later release. So
/// is the result, which that release's backend compiles.
mlir::FailureOr<std::string> rewriteBoundary(llvm::MemoryBufferRef input,
                                             mlir::MLIRContext &context,
                                             const CompileOptions &options);

/// Returns the code object for what a backend made of `rewriteBoundary`'s
/// result, or of `Output::LLVMIR`.
mlir::FailureOr<std::string> finishObject(llvm::MemoryBufferRef object,
                                          mlir::MLIRContext &context);

} // namespace kabi

#endif // KABI_COMPILER_COMPILER_H
