//===- KernelAliases.cpp - Kernels that have a second name ----------------===//

#include "Functions.h"

#include "kabi/Conversion/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace kabi;

/// Follows a chain of aliases to its end. Returns null if it has none.
static Operation *getAliasee(Operation *op, SymbolTable &symbols) {
  SmallPtrSet<Operation *, 4> seen;
  while (auto alias = dyn_cast_or_null<LLVM::AliasOp>(op)) {
    Value value = alias.getInitializerBlock().getTerminator()->getOperand(0);
    while (isa_and_nonnull<LLVM::AddrSpaceCastOp, LLVM::BitcastOp>(
        value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    auto address = value.getDefiningOp<LLVM::AddressOfOp>();
    op = address && seen.insert(op).second
             ? symbols.lookup(address.getGlobalName())
             : nullptr;
  }
  return op;
}

static bool isLocal(LLVM::Linkage linkage) {
  return linkage == LLVM::Linkage::Private ||
         linkage == LLVM::Linkage::Internal;
}

void kabi::resolveKernelAliases(gpu::GPUModuleOp module) {
  if (module.getOps<LLVM::AliasOp>().empty())
    return;
  SymbolTable symbols(module);
  SmallVector<std::pair<LLVM::AliasOp, LLVM::LLVMFuncOp>> aliases;
  for (auto alias : module.getOps<LLVM::AliasOp>())
    if (auto kernel =
            dyn_cast_or_null<LLVM::LLVMFuncOp>(getAliasee(alias, symbols));
        kernel && isSourceKernel(kernel))
      aliases.emplace_back(alias, kernel);

  llvm::SmallSetVector<LLVM::LLVMFuncOp, 4> exportedByAlias;
  for (auto [alias, kernel] : aliases) {
    if (isLocal(alias.getLinkage())) {
      (void)SymbolTable::replaceAllSymbolUses(alias, kernel.getSymNameAttr(),
                                              module);
    } else {
      auto copy = cast<LLVM::LLVMFuncOp>(OpBuilder(alias).clone(*kernel));
      copy.setSymName(alias.getSymName());
      copy.setPublic();
      exportedByAlias.insert(kernel);
    }
    alias.erase();
  }
  for (LLVM::LLVMFuncOp kernel : exportedByAlias)
    if (isLocal(kernel.getLinkage()) && kernel.symbolKnownUseEmpty(module) &&
        kernel.symbolKnownUseEmpty(module->getParentOp()))
      kernel.erase();
}
