// The front end of a tiny language, whose programs list the terms to add up.

#ifndef SUM_FRONTEND_H
#define SUM_FRONTEND_H

#include "mlir/IR/BuiltinOps.h"

/// Emits `sum(out, terms)`, which stores to `out` the sum of those of the 64
/// `terms` that `program` names. Returns null after a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp> emitSum(mlir::MLIRContext &context,
                                          llvm::ArrayRef<char *> program);

#endif // SUM_FRONTEND_H
