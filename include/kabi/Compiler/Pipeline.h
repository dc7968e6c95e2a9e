//===- Pipeline.h - The one pipeline of all front ends ----------*- C++ -*-===//

#ifndef KABI_COMPILER_PIPELINE_H
#define KABI_COMPILER_PIPELINE_H

#include "kabi/Compiler/Given.h"
#include "kabi/Dialect/KABIOps.h"
#include "kabi/LLVMIR/Partition.h"
#include "mlir/Pass/Pass.h"

#include <variant>

namespace kabi {

#define GEN_PASS_DECL
#include "kabi/Compiler/Passes.h.inc"

/// What to compile for. Members that are not set are left to the input.
using TargetOptions = AttachTargetPassOptions;

/// An option of a front end, and the variable that it sets.
struct NamedOption {
  llvm::StringRef name;
  std::variant<bool *, int *, unsigned *, uint64_t *, std::string *,
               Given<bool> *, Given<int> *, Given<std::string> *,
               llvm::SmallVectorImpl<std::string> *>
      storage;
  llvm::StringRef help = {};
};

/// Lists the members of `options`, as `kabi-attach-target` names them.
llvm::SmallVector<NamedOption> getNamedOptions(TargetOptions &options);

/// Returns the target that `options` make of `base`: a `#kabi.target`, a
/// `#rocdl.target` or null. Returns null after a diagnostic at `loc`.
TargetAttr makeTarget(const TargetOptions &options, mlir::Attribute base,
                      mlir::Location loc);

/// Fails, with a diagnostic at no location, if `options` are wrong whatever the
/// input says.
llvm::LogicalResult verifyOptions(const TargetOptions &options,
                                  mlir::MLIRContext *context);

/// How far a pipeline goes.
enum class Stage {
  /// Kernels are `kabi.kernel`s.
  Raised,
  /// They are rewritten, and have their layouts.
  LaidOut,
  /// They are `llvm.func`s, and the launches match them.
  Lowered,
  /// Their modules are `gpu.binary`s.
  Serialized,
};

/// Adds the passes, on `builtin.module`, that follow `kabi-attach-target`.
void buildPipeline(mlir::OpPassManager &passes, Stage last,
                   const ProgressCallback &progress = {});

/// Adds `kabi-lower-to-hsaco`, or its first stages.
void buildPipeline(mlir::OpPassManager &passes, const TargetOptions &options,
                   Stage last = Stage::Serialized,
                   const ProgressCallback &progress = {});

/// Registers kabi, and the upstream dialects and interfaces that its input may
/// need.
void registerDialects(mlir::DialectRegistry &registry);

/// Registers what upstream's own passes need to lower those dialects. kabi's
/// pipeline does without.
void registerToLLVMInterfaces(mlir::DialectRegistry &registry);

/// Registers kabi's passes and `kabi-lower-to-hsaco`, once in a process.
void registerPasses();

} // namespace kabi

#endif // KABI_COMPILER_PIPELINE_H
