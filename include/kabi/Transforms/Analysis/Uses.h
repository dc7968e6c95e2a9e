//===- Uses.h - What kernels need from their dispatch -----------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_ANALYSIS_USES_H
#define KABI_TRANSFORMS_ANALYSIS_USES_H

#include "kabi/Dialect/Implicit.h"
#include "kabi/Dialect/KABIOps.h"

namespace kabi {

/// Every hidden field.
inline constexpr Uses hiddenFieldUses =
    Uses((uint64_t(1) << numHiddenFields) - 1);

/// Everything that is read through the dispatch pointer.
inline constexpr Uses packetUses =
    Uses::DispatchPtr | Uses::WorkgroupSizeX | Uses::WorkgroupSizeY |
    Uses::WorkgroupSizeZ | Uses::GridSizeX | Uses::GridSizeY | Uses::GridSizeZ;

/// What code that cannot be seen may use.
inline constexpr Uses unknownUses = Uses::BlockPtr | Uses::DispatchPtr |
                                    Uses::DispatchId | Uses::QueueRegister |
                                    Uses::FlatScratch | Uses::LdsKernelId |
                                    Uses::DynamicLds | Uses::LocalAddress;

/// Returns what a call to the LLVM intrinsic `name` uses.
Uses getIntrinsicUses(llvm::StringRef name);

/// An `amdgpu-no-*` attribute, which holds unless one of `uses` does.
struct AbsenceAttribute {
  llvm::StringLiteral name;
  Uses uses;
};

/// The attributes that decide which user SGPRs and hidden fields a kernel gets.
llvm::ArrayRef<AbsenceAttribute> getAbsenceAttributes();

/// Makes the `amdgpu-no-*` attributes of `kernel` say what `uses` says.
void setAbsenceAttributes(mlir::Operation *kernel, Uses uses);

/// Returns how many dwords are left for preloading once `uses` are served.
unsigned getPreloadBudget(const Chip &chip, Uses uses);

struct KernelUses {
  /// What the kernel's own operations use.
  Uses own = Uses::None;
  /// What the functions that it may call use.
  Uses callees = Uses::None;

  Uses all() const { return own | callees; }
};

/// Follows calls through a `gpu.module`. Kernels may change, each on its own
/// thread, while this lives; other functions may not.
class UseAnalysis {
public:
  explicit UseAnalysis(mlir::Operation *module);

  KernelUses get(KernelOp kernel) const;
  llvm::SmallVector<KernelUses> get(llvm::ArrayRef<KernelOp> kernels) const;
  const mlir::SymbolTable &getSymbols() const { return symbols; }

private:
  /// Returns what `function` itself uses, and appends the functions it calls.
  Uses scan(mlir::Operation *function,
            llvm::SmallVectorImpl<mlir::Operation *> &callees) const;
  Uses getOperationUses(mlir::Operation *op, bool isInKernel) const;

  mlir::SymbolTable symbols;
  BlockFormat format = {6};
  llvm::DenseMap<mlir::Operation *, Uses> functionUses;
};

} // namespace kabi

#endif // KABI_TRANSFORMS_ANALYSIS_USES_H
