//===- Contents.h - A module's kernels and binaries as JSON -----*- C++ -*-===//

#ifndef KABI_LIB_CAPI_CONTENTS_H
#define KABI_LIB_CAPI_CONTENTS_H

#include "mlir/IR/BuiltinOps.h"

namespace kabi::capi {

/// Prints the form that docs/c-api.md describes, at any stage of the pipeline.
void printContents(mlir::ModuleOp module, llvm::raw_ostream &os);

} // namespace kabi::capi

#endif // KABI_LIB_CAPI_CONTENTS_H
