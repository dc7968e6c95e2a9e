//===- Layout.h - Choosing a machine layout ---------------------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_LAYOUT_LAYOUT_H
#define KABI_TRANSFORMS_LAYOUT_LAYOUT_H

#include "kabi/Transforms/Analysis/Uses.h"

namespace kabi {

/// Where called functions find the hidden fields that they read. A function may
/// serve several kernels, so one table holds for a whole module.
class CalleeBlock {
public:
  /// `uses` are those of the kernels of `module`, in order.
  CalleeBlock(mlir::gpu::GPUModuleOp module, llvm::ArrayRef<KernelUses> uses);

  unsigned getOffset(Implicit field) const { return offsets[unsigned(field)]; }

private:
  std::array<unsigned, numHiddenFields> offsets = {};
};

/// Returns how many SGPRs the kernel's own limit leaves for arguments.
unsigned getSpareSgprs(KernelOp kernel);

/// Returns how many dwords `kernel` may preload.
unsigned getWindowDwords(KernelOp kernel, TargetAttr target, Uses uses);

/// Returns the layout for a kernel that reads its arguments only as bytes, and
/// only implicit arguments that its target has. Fails with a diagnostic.
mlir::FailureOr<LayoutAttr> computeLayout(KernelOp kernel, TargetAttr target,
                                          KernelUses uses,
                                          const CalleeBlock &calleeBlock);

} // namespace kabi

#endif // KABI_TRANSFORMS_LAYOUT_LAYOUT_H
