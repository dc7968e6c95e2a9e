//===- Units.cpp - The parts of a module that compile apart ---------------===//

#include "Units.h"

#include "kabi/LLVMIR/Kernels.h"
#include "kabi/LLVMIR/ModuleSplit.h"
#include "kabi/Target/DeviceLibs.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace kabi;

KernelAbiAttr kabi::getKernelAbi(Operation *op) {
  return getKABIDialect(op).getAbiAttrHelper().getAttr(op);
}

static bool isKernelFunction(Operation *op) {
  auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
  return function && !function.isExternal() &&
         function.getCConv() == LLVM::CConv::AMDGPU_KERNEL;
}

Location Unit::getLoc() const {
  auto kernels = llvm::filter_to_vector(ops, isKernelFunction);
  return kernels.size() == 1 ? kernels.front()->getLoc() : module->getLoc();
}

static FailureOr<HiddenOffsets> getHiddenOffsets(gpu::GPUModuleOp module) {
  HiddenOffsets offsets;
  for (Operation &op : module.getOps()) {
    KernelAbiAttr abi = getKernelAbi(&op);
    std::optional<uint32_t> block =
        abi ? abi.getLayout().getBlock() : std::nullopt;
    if (!block)
      continue;
    for (SlotAttr slot : abi.getLayout().getSlots()) {
      if (!slot.getField() || slot.getOffset() < *block)
        continue;
      std::optional<unsigned> &offset = offsets[unsigned(*slot.getField())];
      if (offset && *offset != slot.getOffset() - *block)
        return op.emitError()
               << "the kernels of a module must agree on where "
               << stringifyImplicit(*slot.getField()) << " lies in the block";
      offset = slot.getOffset() - *block;
    }
  }
  return offsets;
}

static bool isDeclaration(Operation *op) {
  if (auto global = dyn_cast<LLVM::GlobalOp>(op))
    return !global.getValueOrNull() && !global.getInitializerBlock();
  auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
  return function && function.isExternal();
}

static SymbolNode::Kind getKind(Operation *op, const SymbolNode &node) {
  if (auto bitcode = dyn_cast<BitcodeOp>(op))
    return bitcode.getBodies() ? SymbolNode::Unit : SymbolNode::Copyable;
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op))
    return isKernelFunction(op)     ? SymbolNode::Exported
           : function.getNoInline() ? SymbolNode::Unique
                                    : SymbolNode::Copyable;
  if (auto global = dyn_cast<LLVM::GlobalOp>(op)) {
    // Each kernel has its own LDS anyway.
    if (global.getAddrSpace() == LocalSpace)
      return SymbolNode::Copyable;
    if (node.references.empty() &&
        global.getLinkage() != LLVM::Linkage::Appending && !isDeclaration(op))
      return SymbolNode::Shared;
    if (llvm::is_contained({LLVM::Linkage::Internal, LLVM::Linkage::Private},
                           global.getLinkage()))
      return SymbolNode::Unique;
  }
  return isa<LLVM::ComdatOp>(op) ? SymbolNode::Copyable : SymbolNode::Exported;
}

LogicalResult kabi::checkNotRecursive(const llvm::Module &module,
                                      TargetAttr target, Locator locate) {
  if (target.getAllowRecursion() ||
      llvm::all_of(module, [](const llvm::Function &function) {
        return function.isDeclaration() || isKernel(function);
      }))
    return success();
  const llvm::GlobalValue *function = findRecursion(module);
  if (!function)
    return success();
  return emitError(locate(*function))
         << "'" << function->getName()
         << "' is recursive, so the stack that it needs has no bound; allow "
            "that with the allow-recursion option";
}

LogicalResult kabi::collectUnits(gpu::GPUModuleOp module,
                                 SmallVectorImpl<Unit> &units) {
  FailureOr<HiddenOffsets> hiddenOffsets = getHiddenOffsets(module);
  if (failed(hiddenOffsets))
    return failure();
  auto ops = llvm::to_vector(llvm::make_pointer_range(module.getOps()));
  TargetAttr target = getTarget(module);
  FailureOr<llvm::StringSet<>> libraryNames =
      getLibraryNames(target, module.getLoc());
  if (failed(libraryNames))
    return failure();
  llvm::StringMap<unsigned> positions;
  std::atomic<bool> keepWhole =
      module->hasAttr(LLVM::LLVMDialect::getModuleLevelAsmAttrName());
  for (auto [position, op] : llvm::enumerate(ops)) {
    if (isa<KernelOp>(op))
      return op->emitOpError("is not lowered; run kabi-convert-to-llvm first");
    auto symbol = dyn_cast<SymbolOpInterface>(op);
    if (symbol)
      positions[symbol.getName()] = position;
    if (!symbol ||
        (!isDeclaration(op) && libraryNames->contains(symbol.getName())))
      keepWhole = true;
  }

  auto isSymbol = [&](StringRef name) { return positions.contains(name); };
  SmallVector<SymbolNode, 0> nodes(ops.size());
  parallelFor(module.getContext(), 0, ops.size(), [&](size_t i) {
    SymbolNode &node = nodes[i];
    // An instruction takes about this many bytes of bitcode.
    auto bitcode = dyn_cast<BitcodeOp>(ops[i]);
    node.weight = bitcode ? bitcode.getData().size() / 6 : kernelWeight;
    ops[i]->walk([&](Operation *op) {
      node.weight += !op->hasTrait<OpTrait::ConstantLike>();
      if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op);
          assembly && mentionsSymbol(assembly.getAsmString(), isSymbol))
        keepWhole = true;
      if (op != ops[i] && !isa<SymbolUserOpInterface>(op))
        return;
      op->getAttrDictionary().walk([&](SymbolRefAttr name) {
        auto found = positions.find(name.getRootReference().getValue());
        if (found == positions.end())
          return;
        node.references.push_back(found->second);
        if (isa<LLVM::CallOp>(op))
          node.callees.push_back(found->second);
        // The backend must see every function that a pointer may lead to.
        else if (isa<LLVM::LLVMFuncOp>(ops[found->second]))
          keepWhole = true;
      });
    });
    node.kind = getKind(ops[i], node);
  });

  Partition partition = partitionSymbols(nodes, keepWhole);
  auto *firstKernel = llvm::find_if(ops, isKernelFunction);
  for (auto [index, members] : llvm::enumerate(partition.units)) {
    Unit &unit = units.emplace_back(Unit{module, {}, *hiddenOffsets, {}});
    for (unsigned i : members) {
      unit.ops.push_back(ops[i]);
      if (auto owner = partition.owners.find(i);
          owner != partition.owners.end())
        unit.shared.push_back(
            {SymbolTable::getSymbolName(ops[i]), owner->second == index,
             firstKernel == ops.end()
                 ? module.getName()
                 : SymbolTable::getSymbolName(*firstKernel).getValue()});
    }
  }
  return success();
}
