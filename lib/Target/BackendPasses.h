//===- BackendPasses.h - kabi's passes within the backend -------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_BACKENDPASSES_H
#define KABI_LIB_TARGET_BACKENDPASSES_H

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Target/TargetMachine.h"

namespace kabi {

/// The backend's passes, with kabi's own put among them.
class BackendPasses : public llvm::legacy::PassManager {
public:
  explicit BackendPasses(const llvm::TargetMachine &machine)
      : machine(machine) {}
  void add(llvm::Pass *pass) override;

private:
  const llvm::TargetMachine &machine;
  llvm::SmallVector<llvm::WeakVH> hiddenIndices;
};

/// Straight-line strength reduction gets one address from another by the
/// difference of their narrow indices, even if that wraps. This hides such
/// indices from it, and returns their stand-ins for `revealIndices`.
llvm::SmallVector<llvm::WeakVH> hideIndices(llvm::Function &function);
bool revealIndices(llvm::ArrayRef<llvm::WeakVH> freezes);

/// Makes the addresses of dynamic stack objects, and the moves of the stack
/// pointer, agree with what that pointer counts. It must follow all that may
/// make an object static.
bool repairDynamicStack(llvm::Function &function,
                        const llvm::TargetMachine &machine);

} // namespace kabi

#endif // KABI_LIB_TARGET_BACKENDPASSES_H
