//===- ModuleSplit.h - Dividing an LLVM module into units -------*- C++ -*-===//

#ifndef KABI_LLVMIR_MODULESPLIT_H
#define KABI_LLVMIR_MODULESPLIT_H

#include "kabi/LLVMIR/Partition.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace kabi {

/// The attribute of a declared variable that another unit defines.
inline constexpr llvm::StringLiteral sharedName = "kabi-shared";

/// Whether `variable` is one by which the device libraries ask how they are
/// compiled.
inline bool isLibraryControl(const llvm::Value &variable) {
  return llvm::isa<llvm::GlobalVariable>(variable) &&
         variable.getName().starts_with("__oclc_");
}

/// Makes the copies that several units have of `variable` one at the link.
/// `key` is the same for each copy, and for no other variable of the object.
void shareVariable(llvm::GlobalVariable &variable, bool isOwner,
                   const llvm::Twine &key);

/// Returns a recursive function that a kernel may call, or null.
const llvm::GlobalValue *findRecursion(const llvm::Module &module);

/// The units of a module. It holds for any copy of that, and may outlive it.
class ModuleSplit {
public:
  /// A module that defines one of `libraryNames` stays whole, as the library
  /// may reach that from any kernel.
  ModuleSplit(const llvm::Module &module,
              const llvm::StringSet<> &libraryNames);

  size_t getNumUnits() const { return partition.units.size(); }

  /// Given a lazily read copy of the module, reads one unit and drops the rest.
  llvm::Error keepOnlyUnit(llvm::Module &copy, size_t unit) const;

private:
  /// Definitions are known by their position, since they may have no name.
  Partition partition;
  std::string firstKernel;
};

} // namespace kabi

#endif // KABI_LLVMIR_MODULESPLIT_H
