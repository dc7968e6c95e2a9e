//===- Import.h - From LLVM IR to kabi kernels ------------------*- C++ -*-===//
//
// MLIR cannot hold all that LLVM IR says, so a kernel is read as its signature
// and a kabi.body that takes its arguments.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TARGET_IMPORT_H
#define KABI_TARGET_IMPORT_H

#include "kabi/Dialect/KABIOps.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class AsmParserContext;
class LLVMContext;
class Module;
} // namespace llvm

namespace kabi {

inline bool isBitcode(llvm::StringRef bytes) {
  return llvm::identify_magic(bytes) == llvm::file_magic::bitcode;
}

struct ImportOptions {
  TargetAttr target;
  /// Use the input's code object version, if it has one, not the target's.
  bool keepCodeObjectVersion = false;
  /// Leave loaded pointers flat. The parameter attribute "kabi-keep-flat" says
  /// so of one argument.
  bool keepFlat = false;
};

inline constexpr llvm::StringLiteral noKernelMessage =
    "the input has no kernel for an AMD GPU: no function is defined as "
    "amdgpu_kernel";

/// Whether `triple` names AMD's GPUs as only releases after LLVM 22 do.
inline bool isNewerTriple(llvm::StringRef triple) {
  return triple.starts_with("amdgpu");
}

inline constexpr llvm::StringLiteral newerIRAdvice =
    "give its text to kabi-compile --rewrite-boundary, and the result to its "
    "own backend";

/// Fails if `input` is bitcode from a newer LLVM, which may well be read
/// without an error and mean something else.
llvm::LogicalResult verifyProducer(llvm::MemoryBufferRef input,
                                   mlir::Location loc,
                                   llvm::StringRef advice = newerIRAdvice);

/// Text does not say which LLVM wrote it, so any that is refused may be newer.
/// This adds a note that says so. As a handler, it passes the diagnostic on.
llvm::LogicalResult suspectNewerIR(mlir::Diagnostic &diagnostic);

/// Fails with a diagnostic at `loc` unless `triple` is empty or AMD's HSA.
llvm::LogicalResult verifyTriple(llvm::StringRef triple, mlir::Location loc);

/// Parses text that ends in a NUL, and does not verify it. Returns null after a
/// diagnostic.
std::unique_ptr<llvm::Module>
parseLLVMText(llvm::MemoryBufferRef input, llvm::LLVMContext &llvmContext,
              mlir::MLIRContext &context,
              llvm::AsmParserContext *places = nullptr);

/// Reads LLVM IR, as bitcode or as text that ends in a NUL. Returns null after
/// a diagnostic.
mlir::OwningOpRef<mlir::gpu::GPUModuleOp>
importLLVMIR(llvm::MemoryBufferRef input, const ImportOptions &options);

} // namespace kabi

#endif // KABI_TARGET_IMPORT_H
