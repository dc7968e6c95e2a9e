//===- RaiseSlice.h - A kernel's slice as operations ------------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_RAISESLICE_H
#define KABI_LIB_TARGET_RAISESLICE_H

#include "kabi/Dialect/KABIOps.h"
#include "llvm/IR/Module.h"

namespace kabi {

/// Cuts the functions of the optimised `module` that `bodies` run, puts each
/// slice in front of its `kabi.body`, and gives that the facts about the rest.
llvm::LogicalResult raiseSlices(llvm::Module &module,
                                llvm::ArrayRef<BodyOp> bodies);

} // namespace kabi

#endif // KABI_LIB_TARGET_RAISESLICE_H
