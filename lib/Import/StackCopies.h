//===- StackCopies.h - Moving stack objects out of a body -------*- C++ -*-===//

#ifndef KABI_LIB_IMPORT_STACKCOPIES_H
#define KABI_LIB_IMPORT_STACKCOPIES_H

#include "llvm/IR/IntrinsicInst.h"

namespace kabi {

/// Whether `makeFlat` can redirect all the uses of `object` but `fill`, which
/// are then reads, here or in callees.
bool isOnlyReadAfter(llvm::AllocaInst &object, const llvm::MemCpyInst &fill);

/// Replaces `object` by `flat`, which may point to any memory. Callees that get
/// the pointer are cloned, as they may have been specialised for the stack.
void makeFlat(llvm::AllocaInst &object, llvm::Value &flat);

} // namespace kabi

#endif // KABI_LIB_IMPORT_STACKCOPIES_H
