//===- ModuleSplit.cpp - Dividing an LLVM module into units ---------------===//

#include "kabi/LLVMIR/ModuleSplit.h"

#include "kabi/LLVMIR/Kernels.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi;

static SymbolNode::Kind getKind(const GlobalObject &object) {
  if (const auto *function = dyn_cast<Function>(&object)) {
    if (isKernel(*function))
      return SymbolNode::Exported;
    bool staysOutOfLine = function->hasFnAttribute(Attribute::NoInline) &&
                          !function->hasOptNone();
    return staysOutOfLine ? SymbolNode::Unique : SymbolNode::Copyable;
  }
  // Each kernel has its own LDS anyway.
  if (object.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS)
    return SymbolNode::Copyable;
  return object.isDiscardableIfUnused() ? SymbolNode::Unique
                                        : SymbolNode::Exported;
}

ModuleSplit::ModuleSplit(const Module &module) {
  DenseMap<const Value *, unsigned> positions;
  for (const GlobalObject &object : module.global_objects()) {
    if (object.isDeclaration())
      continue;
    positions[&object] = definitions.size();
    definitions.push_back(&object);
  }
  // printf's formats are numbered within a module.
  bool keepWhole = !module.alias_empty() || !module.ifunc_empty() ||
                   !module.getModuleInlineAsm().empty() ||
                   module.getFunction("printf") ||
                   module.getNamedMetadata("llvm.printf.fmts");

  for (const GlobalObject *object : definitions) {
    SymbolNode &node = nodes.emplace_back();
    node.kind = getKind(*object);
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
      node.weight = isKernel(*function) ? kernelWeight : 0;
      // The backend must see every function that a pointer may lead to.
      keepWhole |= function->hasAddressTaken();
      for (const Instruction &instruction : instructions(*function)) {
        ++node.weight;
        visitOperands(instruction);
        if (const auto *call = dyn_cast<CallBase>(&instruction))
          if (auto callee = positions.find(call->getCalledOperand());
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
  }
  units = partitionSymbols(nodes, keepWhole);
}

const GlobalValue *ModuleSplit::findRecursion() const {
  std::optional<unsigned> node = kabi::findRecursion(nodes);
  return node ? definitions[*node] : nullptr;
}

Error ModuleSplit::keepOnlyUnit(Module &copy, size_t unit) const {
  ArrayRef<unsigned> kept = units[unit];
  unsigned position = 0;
  SmallVector<GlobalObject *> dropped;
  for (GlobalObject &object : copy.global_objects()) {
    if (object.isDeclaration() || binary_search(kept, position++))
      continue;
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
  for (GlobalObject *object : dropped) {
    object->removeDeadConstantUsers();
    object->eraseFromParent();
  }
  return Error::success();
}
