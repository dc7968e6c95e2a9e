//===- Signature.h - Where the backend reads parameters ---------*- C++ -*-===//

#ifndef KABI_LIB_RUN_SIMULATOR_SIGNATURE_H
#define KABI_LIB_RUN_SIMULATOR_SIGNATURE_H

#include "llvm/IR/DataLayout.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace kabi::exec {

/// A kernel with its parameters laid out by the stock rule.
struct Signature {
  struct Parameter {
    uint64_t offset;
    /// Without and with tail padding.
    uint64_t storeSize, size;
  };

  static llvm::Expected<Signature> get(const llvm::Module &module,
                                       llvm::StringRef name);

  uint64_t getImplicitOffset() const { return llvm::alignTo(explicitSize, 8); }

  const llvm::Function *kernel;
  /// The backend's, whatever the module says.
  llvm::DataLayout layout;
  /// Any that LLVM added to preload hidden fields follow the explicit ones.
  llvm::SmallVector<Parameter> parameters = {};
  unsigned explicitCount = 0;
  uint64_t explicitSize = 0;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_SIGNATURE_H
