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
  explicit BackendPasses(const llvm::TargetMachine &machine);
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

/// This may make values divergent, so it must precede all that asks which are.
bool avoidCallFaults(llvm::Function &function,
                     const llvm::TargetMachine &machine);

/// Avoids the faults that earlier passes would bring back. It may add blocks,
/// so it must precede the structuring of control flow.
bool avoidLateFaults(llvm::Function &function,
                     const llvm::TargetMachine &machine);

struct StackKind {
  unsigned waveSize;
  /// Whether scratch is reached by flat instructions, and not through a buffer.
  bool isFlat;
};

/// Lays out the stack objects of dynamic size or place in LLVM's stead.
bool repairDynamicStack(llvm::Function &function, StackKind kind);

/// Moves the static stack objects to the top, where splitting the entry block
/// leaves them static. Returns what follows them.
llvm::Instruction *gatherStaticObjects(llvm::Function &function);

} // namespace kabi

#endif // KABI_LIB_TARGET_BACKENDPASSES_H
