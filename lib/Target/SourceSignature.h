//===- SourceSignature.h - LLVM parameters as kabi arguments ----*- C++ -*-===//

#ifndef KABI_LIB_TARGET_SOURCESIGNATURE_H
#define KABI_LIB_TARGET_SOURCESIGNATURE_H

#include "kabi/Dialect/KABIDialect.h"
#include "mlir/Target/LLVMIR/TypeFromLLVM.h"
#include "llvm/IR/Function.h"

namespace kabi {

/// Structs lose their names, which would clash with those of other inputs.
struct TypeImporter : mlir::LLVM::TypeFromLLVMIRTranslator {
  explicit TypeImporter(mlir::MLIRContext *context)
      : TypeFromLLVMIRTranslator(*context, /*importStructsAsLiterals=*/true) {}
};

/// Returns the attributes of `parameter` that a signature keeps.
mlir::NamedAttrList importAttributes(const llvm::Argument &parameter,
                                     mlir::Builder &builder);

/// Returns the arguments of `kernel`, or fails with a diagnostic at `loc`.
mlir::FailureOr<llvm::SmallVector<mlir::Attribute>>
importSignature(const llvm::Function &kernel, TypeImporter &types,
                mlir::Location loc);

} // namespace kabi

#endif // KABI_LIB_TARGET_SOURCESIGNATURE_H
