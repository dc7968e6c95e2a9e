//===- Emit.h - From lowered modules to output ------------------*- C++ -*-===//
//
// The modules that are passed here have been through kabi-convert-to-llvm, and
// have the same target. They are not changed. Failures come with a diagnostic.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TARGET_EMIT_H
#define KABI_TARGET_EMIT_H

#include "kabi/Dialect/KABIOps.h"
#include "kabi/LLVMIR/Partition.h"
#include "kabi/Object/Finish.h"

namespace kabi {

using Modules = llvm::ArrayRef<mlir::gpu::GPUModuleOp>;

/// Returns one checked code object for all the kernels.
mlir::FailureOr<std::string>
emitCodeObject(Modules modules, const ProgressCallback &progress = {});

/// The same, for a caller that adds to the modules' plan or to the link.
mlir::FailureOr<std::string>
emitCodeObject(Modules modules, const plan::Plan &plan, object::Linker link,
               const ProgressCallback &progress = {});

/// Returns text that assembles to the same kernels, metadata and plan.
mlir::FailureOr<std::string> emitAssembly(Modules modules);

/// Returns the optimised LLVM IR that the backend is given, with its plan.
mlir::FailureOr<std::string> emitLLVMIR(Modules modules,
                                        bool asBitcode = false);

/// Returns the full form of the plan, which is not verified.
plan::Plan getLaunchPlan(Modules modules);

/// Returns the `#gpu.object` for a code object that was emitted for `target`.
mlir::gpu::ObjectAttr getObjectAttr(TargetAttr target, llvm::StringRef bytes,
                                    mlir::gpu::CompilationTarget format);

/// Calls `work` with each number below `count`, in parallel and in that order.
llvm::LogicalResult
forEachUnit(mlir::MLIRContext *context, size_t count, llvm::StringRef stage,
            const ProgressCallback &progress,
            llvm::function_ref<llvm::LogicalResult(size_t)> work);

} // namespace kabi

#endif // KABI_TARGET_EMIT_H
