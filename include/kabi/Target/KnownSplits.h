//===- KnownSplits.h - How imported bitcode divides -------------*- C++ -*-===//
//
// Dividing bitcode into units takes reading all of it, while other threads
// wait. Import has just done that, and leaves the split with the context.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TARGET_KNOWNSPLITS_H
#define KABI_TARGET_KNOWNSPLITS_H

#include "kabi/Dialect/KABIOps.h"
#include "kabi/LLVMIR/ModuleSplit.h"

namespace kabi {

/// Without this, nothing is remembered.
void registerKnownSplits(mlir::DialectRegistry &registry);

/// `module` is what `op` holds. The split takes no account of libraries.
void rememberSplit(BitcodeOp op, const llvm::Module &module);
std::optional<ModuleSplit> recallSplit(BitcodeOp op);

} // namespace kabi

#endif // KABI_TARGET_KNOWNSPLITS_H
