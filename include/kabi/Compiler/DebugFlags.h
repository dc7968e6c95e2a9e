//===- DebugFlags.h - Looking inside a tool's passes ------------*- C++ -*-===//
//
// A release build of LLVM has no `--debug`, and compiles MLIR's pass statistics
// out. So kabi has a flag of its own, and counts with LLVM's statistics.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_COMPILER_DEBUGFLAGS_H
#define KABI_COMPILER_DEBUGFLAGS_H

#include "llvm/Support/CommandLine.h"

namespace kabi {

/// Registers `--log-decisions` and the flags of MLIR's pass manager, after the
/// passes that they can name. Those for looking inside go into `category`.
void registerDebugFlags(llvm::cl::OptionCategory &category);

/// Prints the counts to standard error, if `--mlir-pass-statistics` was given.
void printStatistics();

} // namespace kabi

#endif // KABI_COMPILER_DEBUGFLAGS_H
