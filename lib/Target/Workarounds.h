//===- Workarounds.h - Steering clear of backend faults ---------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_WORKAROUNDS_H
#define KABI_LIB_TARGET_WORKAROUNDS_H

#include "llvm/IR/Function.h"

namespace kabi {

/// Respells instructions that LLVM 22's backend gets wrong. Stock code has the
/// same faults, but moving a load to global or constant memory, as kabi does,
/// can bring them out. This comes last, since the optimiser would undo it.
void avoidBackendFaults(llvm::Function &function);

} // namespace kabi

#endif // KABI_LIB_TARGET_WORKAROUNDS_H
