//===- Agreement.h - What all launches of a kernel pass ---------*- C++ -*-===//

#ifndef KABI_TRANSFORMS_LAUNCH_AGREEMENT_H
#define KABI_TRANSFORMS_LAUNCH_AGREEMENT_H

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Dialect/Signature.h"

namespace kabi {

/// What holds for one parameter at every launch. At most one member is set.
struct ParameterFact {
  /// Its value: an `IntegerAttr` with its bits, or `#llvm.zero`.
  mlir::Attribute constant;
  /// An earlier parameter that has its value, and can be read in its place.
  std::optional<unsigned> sameAs;
  /// An earlier parameter that has its value, but other attributes.
  std::optional<unsigned> conflictsWith;
};

struct Agreement {
  /// `launches` match `kernel`, and there is at least one.
  Agreement(KernelOp kernel, llvm::ArrayRef<LaunchOp> launches);

  Signature signature;
  /// One for each parameter.
  llvm::SmallVector<ParameterFact> facts;
};

} // namespace kabi

#endif // KABI_TRANSFORMS_LAUNCH_AGREEMENT_H
