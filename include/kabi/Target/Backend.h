//===- Backend.h - Running LLVM for one target ------------------*- C++ -*-===//

#ifndef KABI_TARGET_BACKEND_H
#define KABI_TARGET_BACKEND_H

#include "kabi/Dialect/Implicit.h"
#include "kabi/LLVMIR/Kernels.h"
#include "kabi/LLVMIR/Optimized.h"
#include "kabi/Support/Guard.h"

#include <memory>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace kabi {

/// Gives the place at which to report a fault of a function or a variable.
using Locator = llvm::function_ref<mlir::Location(const llvm::Value &)>;

/// Runs LLVM's verifier, and reports what it finds at `loc`, or at the function
/// to blame if `locate` is given.
llvm::LogicalResult verifyLLVM(const llvm::Module &module, mlir::Location loc,
                               Locator locate = nullptr);

/// Returns null after a diagnostic. A lazy module refers to `bitcode`.
std::unique_ptr<llvm::Module> readBitcode(llvm::StringRef bitcode,
                                          llvm::LLVMContext &context,
                                          mlir::Location loc,
                                          bool lazy = false);
std::string writeBitcode(const llvm::Module &module);

/// Named metadata that asks for the code generator of `-fp-contract=fast`.
inline constexpr llvm::StringLiteral fpFusionName = "kabi.fp_fusion";

/// The module flag that holds 100 times the code object version.
inline constexpr llvm::StringLiteral codeObjectVersionName =
    "amdhsa_code_object_version";

/// The code object version that `module` says it was written for, if it says.
std::optional<unsigned> getCodeObjectVersion(const llvm::Module &module);
void setCodeObjectVersion(llvm::Module &module, unsigned version);

/// The wave size that code was written for, if its features state one or its
/// processor implies one.
std::optional<unsigned> getWaveSize(llvm::StringRef processor,
                                    llvm::StringRef features);
std::optional<unsigned> getWaveSize(const llvm::Function &function);

/// Reports a function whose wave size is not that of the rest of its module.
llvm::LogicalResult emitMixedWaveSizes(mlir::Location loc);

/// Fails if `operation` names a permutation of lanes that reached other lanes
/// on the processor `source` than it does on `target`.
llvm::LogicalResult checkPermute(llvm::StringRef operation,
                                 llvm::StringRef source, TargetAttr target,
                                 mlir::Location loc);

/// The attribute in which `retarget` notes how a function's unit may observe
/// its wave, before an optimiser hides that. It is empty if any size will do.
inline constexpr llvm::StringLiteral waveUseName = "kabi-wave-use";

/// Gives the functions of `module` the processor, features and denormal mode of
/// `target`, and makes all but the kernels internal. Fails for code that may
/// depend on another wave size.
llvm::LogicalResult retarget(llvm::Module &module, TargetAttr target,
                             Locator locate);

/// Respells instructions that LLVM 22's backend gets wrong. Stock code has the
/// same faults, but moving a load to global or constant memory, as kabi does,
/// can bring them out. This comes last, since the optimiser would undo it.
void avoidBackendFaults(llvm::Function &function, const Chip &chip);

/// The backend spills and reloads the registers of a wide load as a whole. So
/// where a loop is short of SGPRs, this takes the loads of the segment apart,
/// and the backend joins only the dwords that are needed together.
void splitLoadsIfCrowded(llvm::Function &function);

/// One thread's optimiser and code generator.
class Backend {
public:
  explicit Backend(TargetAttr target);
  ~Backend();

  /// Runs clang's pipeline for the target's level, on all but the functions
  /// that are marked as finished. If hidden fields have left their stock
  /// offsets, the pass that knows them by offset is left out.
  void optimize(llvm::Module &module, bool hasMovedHiddenFields = false);

  /// Runs a pipeline given as text, as `opt -passes=` does. With a `mark`, it
  /// skips the functions that lack that attribute.
  void runPasses(llvm::Module &module, llvm::StringRef pipeline,
                 llvm::StringRef mark = {});

  std::string emitObject(llvm::Module &module);
  std::string emitAssembly(llvm::Module &module);

private:
  void runDefaultPipeline(llvm::Module &module, bool hasMovedHiddenFields);

  unsigned optLevel;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace kabi

#endif // KABI_TARGET_BACKEND_H
