//===- Passes.h - Targets, libraries and code objects -----------*- C++ -*-===//

#ifndef KABI_TARGET_PASSES_H
#define KABI_TARGET_PASSES_H

#include "kabi/Dialect/KABIOps.h"
#include "kabi/LLVMIR/Partition.h"
#include "mlir/Pass/Pass.h"

namespace kabi {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kabi/Target/Passes.h.inc"

/// As without an argument, but tells `progress` of each unit.
std::unique_ptr<mlir::Pass> createOptimizeBodiesPass(ProgressCallback progress);

} // namespace kabi

#endif // KABI_TARGET_PASSES_H
