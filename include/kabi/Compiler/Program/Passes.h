//===- Passes.h - From linalg to a whole program ----------------*- C++ -*-===//
//
// These need most of MLIR, so only kabi-opt and the plugin have them.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_COMPILER_PROGRAM_PASSES_H
#define KABI_COMPILER_PROGRAM_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace kabi {

#define GEN_PASS_DECL
#include "kabi/Compiler/Program/Passes.h.inc"

/// Registers these passes and `kabi-lower-program`, once in a process. The
/// pipeline also needs kabi's other passes, and all of MLIR's.
void registerProgramPasses();

} // namespace kabi

#endif // KABI_COMPILER_PROGRAM_PASSES_H
