//===- ModuleSplit.h - Dividing an LLVM module into units -------*- C++ -*-===//

#ifndef KABI_LLVMIR_MODULESPLIT_H
#define KABI_LLVMIR_MODULESPLIT_H

#include "kabi/LLVMIR/Partition.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace kabi {

class ModuleSplit {
public:
  explicit ModuleSplit(const llvm::Module &module);

  /// Returns a recursive function that a kernel may call, or null.
  const llvm::GlobalValue *findRecursion() const;

  size_t getNumUnits() const { return units.size(); }

  /// Given a lazily read copy of the module, reads one unit and drops the rest.
  llvm::Error keepOnlyUnit(llvm::Module &copy, size_t unit) const;

private:
  /// Definitions are known by their position, since they may have no name.
  llvm::SmallVector<const llvm::GlobalObject *, 0> definitions;
  llvm::SmallVector<SymbolNode, 0> nodes;
  llvm::SmallVector<llvm::SmallVector<unsigned, 0>> units;
};

} // namespace kabi

#endif // KABI_LLVMIR_MODULESPLIT_H
