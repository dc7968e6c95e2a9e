//===- BackendPasses.h - kabi's passes within the backend -------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_BACKENDPASSES_H
#define KABI_LIB_TARGET_BACKENDPASSES_H

#include "llvm/Pass.h"
#include "llvm/Target/TargetMachine.h"

namespace kabi {

/// Straight-line strength reduction gets one address from another by the
/// difference of their narrow indices, even if that wraps. The first of these
/// passes hides such indices from it, and the second reveals them again.
std::pair<llvm::Pass *, llvm::Pass *> createIndexHidingPasses();

/// Without flat scratch, LLVM 22 gives a dynamic stack object the address that
/// the stack pointer has, which counts the bytes of a whole wave. This pass
/// makes it a lane's. It must follow all that may make an object static.
llvm::Pass *createLaneAddressPass(const llvm::TargetMachine &machine);

} // namespace kabi

#endif // KABI_LIB_TARGET_BACKENDPASSES_H
