//===- ModuleSplit.cpp - Dividing an LLVM module into units ---------------===//

#include "kabi/LLVMIR/ModuleSplit.h"

#include "kabi/LLVMIR/Kernels.h"
#include "kabi/LLVMIR/Optimized.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;
using namespace kabi;

void kabi::shareVariable(GlobalVariable &variable, bool isOwner,
                         const Twine &key) {
  if (variable.hasLocalLinkage()) {
    variable.setName(variable.getName() + ".shared." +
                     utohexstr(xxh3_64bits(key.str())));
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setVisibility(GlobalValue::HiddenVisibility);
  }
  variable.setComdat(nullptr);
  if (isOwner) {
    if (variable.hasLinkOnceLinkage())
      variable.setLinkage(
          GlobalValue::getWeakLinkage(variable.hasLinkOnceODRLinkage()));
    return;
  }
  variable.addAttribute(sharedName);
  if (variable.isConstant() && variable.hasDefinitiveInitializer())
    return variable.setLinkage(GlobalValue::AvailableExternallyLinkage);
  variable.setInitializer(nullptr);
  variable.setLinkage(GlobalValue::ExternalLinkage);
}

/// Whether the optimiser, seeing all uses of `variable`, may do away with it.
static bool mayFold(const GlobalVariable &variable) {
  GlobalStatus status;
  return variable.hasLocalLinkage() && !variable.isConstant() &&
         !GlobalStatus::analyzeGlobal(&variable, status) &&
         (!status.IsLoaded || status.StoredType != GlobalStatus::Stored);
}

/// What ends the kernel, as a failed `assert` does, must not tie all together.
static bool reportsFailure(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::trap;
  });
}

/// Whether a kernel may learn the address of a function from another. It cannot
/// while addresses only go to callees, and through their local variables.
static bool mayPublishAddress(const Module &module) {
  SmallSetVector<const Value *, 8> holders;
  for (const Function &function : module)
    if (!function.isDeclaration() && function.hasAddressTaken())
      holders.insert(&function);
  auto followVariable = [&](const Value *slot) {
    const auto *cast = dyn_cast<AddrSpaceCastInst>(slot);
    if (const Value *object = cast ? cast->getOperand(0) : slot;
        !isa<AllocaInst>(object) || (cast && !object->hasOneUse()))
      return false;
    return all_of(slot->uses(), [&](const Use &use) {
      if (isa<LoadInst>(use.getUser()))
        holders.insert(use.getUser());
      return getLoadStorePointerOperand(use.getUser()) == slot &&
             (isa<LoadInst>(use.getUser()) || use.getOperandNo() == 1);
    });
  };
  auto follow = [&](const Use &use) {
    if (const auto *store = dyn_cast<StoreInst>(use.getUser()))
      return followVariable(store->getPointerOperand());
    const auto *call = dyn_cast<CallBase>(use.getUser());
    if (!call || call->isCallee(&use))
      return call != nullptr;
    const Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() ||
        use.getOperandNo() >= callee->arg_size())
      return false;
    holders.insert(callee->getArg(use.getOperandNo()));
    return true;
  };
  for (size_t i = 0; i < holders.size(); ++i)
    if (!all_of(holders[i]->uses(), follow))
      return true;
  return false;
}

/// Whether `instruction` is a front end's, which the optimiser's first passes
/// remove.
static bool isScaffolding(const Instruction &instruction) {
  const Value *address = getLoadStorePointerOperand(&instruction);
  return isa<AllocaInst>(
             (address ? address : &instruction)->stripPointerCasts()) ||
         instruction.isLifetimeStartOrEnd();
}

static SymbolNode::Kind getKind(const GlobalObject &object,
                                const SymbolNode &node) {
  if (const auto *function = dyn_cast<Function>(&object)) {
    if (isKernel(*function))
      return SymbolNode::Exported;
    bool staysOutOfLine = function->hasFnAttribute(Attribute::NoInline) &&
                          !function->hasOptNone();
    return staysOutOfLine && !reportsFailure(*function) ? SymbolNode::Unique
                                                        : SymbolNode::Copyable;
  }
  const auto &variable = cast<GlobalVariable>(object);
  // Each kernel has its own LDS anyway, and nothing tells copies of a string or
  // of a library's control constant apart.
  constexpr uint64_t maxCopiedBytes = 256;
  if (variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS ||
      variable.hasAvailableExternallyLinkage() || isLibraryControl(variable) ||
      (variable.isConstant() &&
       (variable.hasLinkOnceODRLinkage() ||
        (variable.hasLocalLinkage() && variable.hasGlobalUnnamedAddr())) &&
       variable.getDataLayout().getTypeAllocSize(variable.getValueType()) <=
           maxCopiedBytes))
    return SymbolNode::Copyable;
  if (node.references.empty() && !variable.hasAppendingLinkage() &&
      !mayFold(variable))
    return SymbolNode::Shared;
  return variable.isDiscardableIfUnused() ? SymbolNode::Unique
                                          : SymbolNode::Exported;
}

/// Whether the module is tied together by more than its references show.
static bool mustStayWhole(const Module &module,
                          const StringSet<> &libraryNames) {
  // printf's formats are numbered within a module, and the backend must see
  // every function that a pointer may lead to.
  return !module.alias_empty() || !module.ifunc_empty() ||
         !module.getModuleInlineAsm().empty() || isOpenMP(module) ||
         module.getFunction("printf") || libraryNames.contains("printf") ||
         module.getNamedMetadata("llvm.printf.fmts") ||
         mayPublishAddress(module) ||
         any_of(module.global_objects(), [&](const GlobalObject &object) {
           return object.hasMetadata(LLVMContext::MD_associated) ||
                  (!object.isDeclaration() && !object.hasLocalLinkage() &&
                   libraryNames.contains(object.getName()));
         });
}

namespace {
struct SymbolGraph {
  explicit SymbolGraph(const Module &module);

  SmallVector<const GlobalObject *, 0> definitions;
  SmallVector<SymbolNode, 0> nodes;
  bool hasSymbolInAssembly = false;
};
} // namespace

SymbolGraph::SymbolGraph(const Module &module) {
  DenseMap<const Value *, unsigned> positions;
  SmallVector<unsigned> controls;
  for (const GlobalObject &object : module.global_objects()) {
    if (object.isDeclaration())
      continue;
    if (isLibraryControl(object) && !object.hasLocalLinkage())
      controls.push_back(definitions.size());
    positions[&object] = definitions.size();
    definitions.push_back(&object);
  }
  auto isDefined = [&](StringRef name) {
    return positions.contains(module.getNamedValue(name));
  };

  for (const GlobalObject *object : definitions) {
    SymbolNode &node = nodes.emplace_back();
    SmallPtrSet<const Value *, 16> seen;
    SmallVector<const User *> worklist;
    auto visitOperands = [&](const User &user) {
      for (const Value *operand : user.operands())
        if (isa_and_nonnull<Constant>(operand) && !isa<ConstantData>(operand) &&
            seen.insert(operand).second)
          worklist.push_back(cast<Constant>(operand));
    };
    visitOperands(*object);
    if (const auto *function = dyn_cast<Function>(object)) {
      if (isKernel(*function)) {
        node.weight = kernelWeight;
        // The libraries that the unit is linked with will read these.
        append_range(node.references, controls);
      }
      for (const Instruction &instruction : instructions(*function)) {
        node.weight += !isScaffolding(instruction);
        visitOperands(instruction);
        const auto *call = dyn_cast<CallBase>(&instruction);
        if (!call)
          continue;
        if (auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand()))
          hasSymbolInAssembly |=
              mentionsSymbol(assembly->getAsmString(), isDefined);
        else if (auto callee = positions.find(
                     call->getCalledOperand()->stripPointerCastsAndAliases());
                 callee != positions.end())
          node.callees.push_back(callee->second);
      }
    }
    while (!worklist.empty()) {
      const User *constant = worklist.pop_back_val();
      if (auto found = positions.find(constant); found != positions.end())
        node.references.push_back(found->second);
      else
        visitOperands(*constant);
    }
    node.kind = getKind(*object, node);
  }
}

ModuleSplit::ModuleSplit(const Module &module,
                         const StringSet<> &libraryNames) {
  if (auto kernel = find_if(module, isKernel); kernel != module.end())
    firstKernel = kernel->getName();
  SymbolGraph graph(module);
  partition =
      partitionSymbols(graph.nodes, graph.hasSymbolInAssembly ||
                                        mustStayWhole(module, libraryNames));
}

const GlobalValue *kabi::findRecursion(const Module &module) {
  SymbolGraph graph(module);
  std::optional<unsigned> node = findRecursion(graph.nodes);
  return node ? graph.definitions[*node] : nullptr;
}

/// A debugger takes the first entry that it finds for a variable, so only the
/// unit that has the variable's address may have one.
static void dropDebugEntries(Module &module,
                             ArrayRef<GlobalObject *> definedElsewhere) {
  SmallVector<DIGlobalVariableExpression *> entries;
  for (GlobalObject *object : definedElsewhere)
    if (auto *variable = dyn_cast<GlobalVariable>(object)) {
      variable->getDebugInfo(entries);
      variable->eraseMetadata(LLVMContext::MD_dbg);
    }
  if (entries.empty())
    return;
  SmallPtrSet<Metadata *, 16> dropped(from_range, entries);
  for (DICompileUnit *source : module.debug_compile_units()) {
    auto kept = to_vector_of<Metadata *>(source->getGlobalVariables());
    erase_if(kept, [&](Metadata *entry) { return dropped.contains(entry); });
    source->replaceGlobalVariables(MDTuple::get(module.getContext(), kept));
  }
}

Error ModuleSplit::keepOnlyUnit(Module &copy, size_t unit) const {
  unsigned next = 0;
  SmallVector<GlobalObject *> dropped, borrowed;
  for (GlobalObject &object : copy.global_objects()) {
    if (object.isDeclaration())
      continue;
    unsigned position = next++;
    if (binary_search(partition.units[unit], position)) {
      auto owner = partition.owners.find(position);
      if (owner == partition.owners.end())
        continue;
      shareVariable(cast<GlobalVariable>(object), owner->second == unit,
                    Twine(position) + " " + firstKernel);
      if (owner->second != unit)
        borrowed.push_back(&object);
      continue;
    }
    dropped.push_back(&object);
    if (auto *function = dyn_cast<Function>(&object))
      function->deleteBody();
    else
      cast<GlobalVariable>(object).setInitializer(nullptr);
    // Reading ends with a check of the module, if it has debug information.
    object.setLinkage(GlobalValue::ExternalLinkage);
    object.setComdat(nullptr);
  }
  if (Error error = copy.materializeAll())
    return error;
  append_range(borrowed, dropped);
  dropDebugEntries(copy, borrowed);
  for (GlobalObject *object : dropped) {
    object->removeDeadConstantUsers();
    object->eraseFromParent();
  }
  return Error::success();
}
