//===- SourceSignature.h - LLVM parameters as kabi arguments ----*- C++ -*-===//

#ifndef KABI_LIB_IMPORT_SOURCESIGNATURE_H
#define KABI_LIB_IMPORT_SOURCESIGNATURE_H

#include "kabi/Dialect/KABIDialect.h"
#include "llvm/IR/Function.h"

namespace kabi {

/// Translates the types that an argument can have. Structs lose their names,
/// which in MLIR would clash with those of every other input.
class TypeImporter {
public:
  explicit TypeImporter(mlir::MLIRContext *context) : context(context) {}

  /// Returns null for a type that no argument can have.
  mlir::Type import(llvm::Type *type, unsigned depth = 0);
  /// Whether a failure was due to the nesting limit.
  bool isTooDeep() const { return tooDeep; }

private:
  mlir::Type importNew(llvm::Type *type, unsigned depth);

  mlir::MLIRContext *context;
  llvm::DenseMap<llvm::Type *, mlir::Type> known;
  bool tooDeep = false;
};

/// Returns the arguments of `kernel`, or fails with a diagnostic at `loc`.
mlir::FailureOr<llvm::SmallVector<mlir::Attribute>>
importSignature(const llvm::Function &kernel, TypeImporter &types,
                mlir::Location loc);

/// Moves the body of `function` to a new function, which replaces it and has
/// these parameters. `mapParameters` is to redirect the uses of the old ones.
llvm::Function &
replaceParameters(llvm::Function &function, llvm::ArrayRef<llvm::Type *> types,
                  llvm::function_ref<void(llvm::Function &)> mapParameters);

} // namespace kabi

#endif // KABI_LIB_IMPORT_SOURCESIGNATURE_H
