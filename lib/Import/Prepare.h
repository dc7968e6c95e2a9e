//===- Prepare.h - Readying LLVM IR for the optimiser -----------*- C++ -*-===//

#ifndef KABI_LIB_IMPORT_PREPARE_H
#define KABI_LIB_IMPORT_PREPARE_H

#include "llvm/IR/Instructions.h"

namespace kabi {

/// Removes what would keep the optimiser from showing which bytes the kernels
/// read, and claims about implicit arguments that nothing has checked.
void prepareModule(llvm::Module &module, bool keepFlat);

/// Replaces the uses of an aggregate that is loaded from memory that never
/// changes by loads of the members that they extract, and stores by copies.
void splitAggregateLoad(llvm::LoadInst &load);

} // namespace kabi

#endif // KABI_LIB_IMPORT_PREPARE_H
