//===- KernelNames.cpp - Telling namesakes apart --------------------------===//

#include "kabi/Compiler/Compiler.h"

#include "Targets.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace kabi;

/// A body in bitcode knows its kernel by name. Private variables do not meet.
static bool canBeRenamed(Operation &op) {
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return global.isPublic() && !global.isExternal();
  if (auto global = dyn_cast<LLVM::GlobalOp>(op))
    return global.getLinkage() == LLVM::Linkage::External &&
           (global.getValueOrNull() || global.getInitializerBlock());
  return isSourceKernel(&op) || (isa<KernelOp>(op) && !BodyOp::find(&op));
}

template <typename OpT>
static void updateLaunches(ModuleOp module,
                           const DenseMap<Attribute, SymbolRefAttr> &newNames) {
  for (OpT launch : getLaunches<OpT>(module))
    if (SymbolRefAttr name = newNames.lookup(launch.getKernel()))
      launch.setKernelAttr(name);
}

void kabi::separateKernelNames(ModuleOp module) {
  llvm::MapVector<StringRef, SmallVector<Operation *, 1>> byName;
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    if (!kernels.getTargets() || !getAMDTargets(kernels).empty())
      for (Operation &op :
           llvm::make_filter_range(kernels.getOps(), canBeRenamed))
        byName[SymbolTable::getSymbolName(&op)].push_back(&op);

  DenseMap<Attribute, SymbolRefAttr> newNames;
  SymbolTableCollection symbols;
  for (auto &[name, namesakes] : byName) {
    if (namesakes.size() == 1)
      continue;
    for (Operation *symbol : namesakes) {
      Operation *parent = symbol->getParentOp();
      StringAttr scope = SymbolTable::getSymbolName(parent);
      auto getReference = [&] {
        return SymbolRefAttr::get(scope, {SymbolRefAttr::get(symbol)});
      };
      // Outlining names a module after its kernel.
      if (scope == name)
        continue;
      SymbolTable &table = symbols.getSymbolTable(parent);
      StringAttr wanted = scope;
      if (!isa<FunctionOpInterface>(symbol) ||
          !scope.strref().starts_with(name) || table.lookup(wanted))
        wanted =
            StringAttr::get(module.getContext(), scope.strref() + "_" + name);
      // If that name is taken too, the emitter reports the clash.
      SymbolRefAttr old = getReference();
      if (table.lookup(wanted) || failed(SymbolTable::replaceAllSymbolUses(
                                      symbol, wanted, &parent->getRegion(0))))
        continue;
      table.remove(symbol);
      SymbolTable::setSymbolName(symbol, wanted);
      table.insert(symbol);
      newNames[old] = getReference();
    }
  }
  updateLaunches<gpu::LaunchFuncOp>(module, newNames);
  updateLaunches<LaunchOp>(module, newNames);
}
