//===- Signature.h - A signature as the stock ABI sees it -------*- C++ -*-===//

#ifndef KABI_DIALECT_SIGNATURE_H
#define KABI_DIALECT_SIGNATURE_H

#include "kabi/Dialect/KABIDialect.h"

namespace kabi {

/// An argument of the stock kernel: a whole source argument, or one field of a
/// memref's descriptor. Callers pass one pointer for each.
struct Parameter {
  unsigned argument;
  uint32_t offsetInArgument;
  /// The LLVM type of the bytes.
  mlir::Type type;
  uint32_t size;
  uint32_t align;
  uint64_t stockOffset = 0;
};

/// Returns the parameters of `argument`, which has position `index`.
llvm::SmallVector<Parameter, 1> getParameters(ArgumentAttr argument,
                                              unsigned index);

/// Whether the host may widen `argument` to 32 bits.
bool isNarrowInteger(ArgumentAttr argument);

/// Whether the host may compute with `bits` bits at byte `offset` of
/// `argument`.
bool canHostRead(ArgumentAttr argument, uint64_t offset, unsigned bits);

class Signature {
public:
  /// Nothing but `verifyLimits` may be asked of a signature past the limits.
  explicit Signature(mlir::ArrayAttr arguments);

  ArgumentAttr getArgument(unsigned index) const {
    return llvm::cast<ArgumentAttr>(arguments[index]);
  }
  llvm::ArrayRef<Parameter> getParameters() const { return parameters; }

  /// Returns the position of the parameter that holds these bytes of a source
  /// argument, if one does.
  std::optional<unsigned> findParameter(unsigned argument, uint64_t offset,
                                        uint64_t size) const;

  /// Where the last parameter ends in the stock segment.
  uint64_t getStockEnd() const;

  llvm::LogicalResult
  verifyLimits(llvm::function_ref<mlir::InFlightDiagnostic()> emitError) const;

  /// Checks that `layout` is one that its mode allows for this signature.
  llvm::LogicalResult
  verifyLayout(LayoutAttr layout,
               llvm::function_ref<mlir::InFlightDiagnostic()> emitError) const;

private:
  mlir::ArrayAttr arguments;
  llvm::SmallVector<Parameter> parameters;
};

/// Returns the plan of a kernel, as far as these say it; the last two may be
/// null. `spellings` spares a module's kernels printing a type twice.
plan::Kernel describeKernel(mlir::ArrayAttr signature, LayoutAttr layout,
                            StepsAttr steps,
                            llvm::DenseMap<mlir::Type, std::string> &spellings);

/// Returns what the strided `type` fixes of each field of its descriptor, or
/// else `ShapedType::kDynamic`.
llvm::SmallVector<int64_t> getStaticDescriptor(mlir::MemRefType type);

} // namespace kabi

#endif // KABI_DIALECT_SIGNATURE_H
