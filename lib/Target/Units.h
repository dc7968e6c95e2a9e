//===- Units.h - The parts of a module that compile apart -------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_UNITS_H
#define KABI_LIB_TARGET_UNITS_H

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/LLVMUses.h"

namespace kabi {

struct Unit {
  mlir::gpu::GPUModuleOp module;
  /// Operations of that module, with all that they refer to.
  llvm::SmallVector<mlir::Operation *, 0> ops;
  /// Where the module's layouts put the hidden fields that callees read.
  HiddenOffsets hiddenOffsets;
  /// The variables that other units have too, as `shareVariable` takes them.
  struct Shared {
    llvm::StringRef name;
    bool isOwner;
    llvm::StringRef key;
  };
  llvm::SmallVector<Shared, 0> shared;

  /// The location of its kernel if it has only one; otherwise the module's.
  mlir::Location getLoc() const;
};

/// Returns the ABI of `op` if that is a lowered kernel; otherwise null.
KernelAbiAttr getKernelAbi(mlir::Operation *op);

/// Appends the units of a lowered module.
llvm::LogicalResult collectUnits(mlir::gpu::GPUModuleOp module,
                                 llvm::SmallVectorImpl<Unit> &units);

/// Fails if `module`, linked and optimised, has recursion that `target` does
/// not allow.
llvm::LogicalResult checkNotRecursive(const llvm::Module &module,
                                      TargetAttr target, Locator locate);

/// Gives the declarations of `module` a library that defines them.
llvm::LogicalResult linkLibraries(mlir::gpu::GPUModuleOp module);

/// Readies imported LLVM IR as its own compiler would have: gives it its
/// libraries, and binds OpenCL's printf.
llvm::LogicalResult linkImported(llvm::Module &module, TargetAttr target,
                                 Backend &backend, mlir::Location loc);

/// Fails if `kernel` needs the stock block of `version`, and its target has
/// another.
llvm::LogicalResult checkBlockVersion(mlir::Operation *kernel, Uses uses,
                                      unsigned version);

/// Cuts the functions of the optimised `module` that `bodies` run, puts each
/// slice in front of its `kabi.body`, and gives that the facts about the rest.
llvm::LogicalResult raiseSlices(llvm::Module &module,
                                llvm::ArrayRef<BodyOp> bodies);

/// Returns the LLVM IR of a unit that has no `kabi.body`, as it stands.
std::unique_ptr<llvm::Module> linkUnit(const Unit &unit, Backend &backend,
                                       llvm::LLVMContext &context);

/// Returns the optimised LLVM IR of `unit`, or null after a diagnostic.
std::unique_ptr<llvm::Module> translateUnit(const Unit &unit, Backend &backend,
                                            llvm::LLVMContext &context);

} // namespace kabi

#endif // KABI_LIB_TARGET_UNITS_H
