//===- LLVMUses.h - Implicit arguments in LLVM IR ---------------*- C++ -*-===//

#ifndef KABI_TARGET_LLVMUSES_H
#define KABI_TARGET_LLVMUSES_H

#include "kabi/Dialect/Implicit.h"
#include "llvm/IR/Module.h"

namespace kabi {

/// Returns the format of the block that the code of `module` expects.
BlockFormat getBlockFormat(const llvm::Module &module);

/// The attribute that lists what a stand-in uses for the body that it stands
/// for.
inline constexpr llvm::StringLiteral bodyUsesName = "kabi-body-uses";

/// Makes the `kabi.uses` summaries of the functions of one LLVM module.
class UseSummarizer {
public:
  explicit UseSummarizer(llvm::Module &module);

  /// Returns what `function` and those that it may call use.
  Uses summarize(llvm::Function &function);

private:
  struct Scan {
    Uses uses = Uses::None;
    llvm::SmallVector<llvm::Function *> callees;
  };
  Scan scan(llvm::Function &function) const;

  BlockFormat format;
  llvm::DenseMap<llvm::Function *, Scan> scans;
};

/// For each hidden field, where it lies from the implicit-argument pointer.
using HiddenOffsets = std::array<std::optional<unsigned>, numHiddenFields>;

/// Points the loads of hidden fields at `offsets`. Returns whether any moved.
bool moveHiddenLoads(llvm::Module &module, const HiddenOffsets &offsets);

} // namespace kabi

#endif // KABI_TARGET_LLVMUSES_H
