//===- Untouched.h - The source as stock tools would see it -----*- C++ -*-===//
//
// What a compiled kernel is checked against. Nothing here uses kabi's layouts,
// rewrites or lowering, so that one mistake cannot hide on both sides.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_RUN_REFERENCE_UNTOUCHED_H
#define KABI_LIB_RUN_REFERENCE_UNTOUCHED_H

#include "kabi/Dialect/KABIOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace kabi::run {

/// Returns LLVM IR as it is, and each `gpu.module` of MLIR as upstream lowers
/// it. `source` ends in a NUL, and has compiled for `target`, given as text.
llvm::Expected<std::vector<std::unique_ptr<llvm::Module>>>
readUntouched(llvm::MemoryBufferRef source, llvm::StringRef target,
              llvm::LLVMContext &context);

/// Lowers `module` to LLVM IR with upstream's passes. Returns null after a
/// diagnostic.
std::unique_ptr<llvm::Module> lowerAsUpstream(mlir::gpu::GPUModuleOp module,
                                              TargetAttr target,
                                              llvm::LLVMContext &context);

/// Replaces the operations that upstream lowers wrongly by their definitions.
/// Fails, after a diagnostic, at one that has none.
mlir::LogicalResult defineUntrustedOperations(mlir::gpu::GPUModuleOp module,
                                              unsigned waveSize);

/// Registers what `lowerAsUpstream` needs.
void registerUpstreamLowering(mlir::DialectRegistry &registry);

/// Rewrites the kabi operations of `module` as the `gpu.func`s, addresses and
/// loads that they stand for. Returns the code object version that the result
/// is written for, or fails after a diagnostic.
mlir::FailureOr<unsigned> spellOutDialect(mlir::gpu::GPUModuleOp module,
                                          unsigned codeObjectVersion);

} // namespace kabi::run

#endif // KABI_LIB_RUN_REFERENCE_UNTOUCHED_H
