//===- Passes.h - Rewrites of the kernel ABI --------------------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_PASSES_H
#define KABI_TRANSFORMS_PASSES_H

#include "kabi/Dialect/KABIOps.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Pass/Pass.h"

namespace kabi {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kabi/Transforms/Passes.h.inc"

} // namespace kabi

#endif // KABI_TRANSFORMS_PASSES_H
