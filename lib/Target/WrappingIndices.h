//===- WrappingIndices.h - Hiding indices that may wrap ---------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_WRAPPINGINDICES_H
#define KABI_LIB_TARGET_WRAPPINGINDICES_H

#include "llvm/IR/LegacyPassManager.h"

namespace kabi {

/// Straight-line strength reduction gets one address from another by the
/// difference of their narrow indices, even if that wraps. This list of the
/// backend's passes hides such indices from that pass, and from no other.
class BackendPasses : public llvm::legacy::PassManager {
public:
  void add(llvm::Pass *pass) override;
};

} // namespace kabi

#endif // KABI_LIB_TARGET_WRAPPINGINDICES_H
