//===- Kernels.cpp - Readying kernels for the optimiser -------------------===//

#include "kabi/LLVMIR/Kernels.h"

#include "kabi/LLVMIR/Optimized.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi;

Function &kabi::takeOver(Function &function, ArrayRef<Type *> parameters) {
  auto *heir = Function::Create(
      FunctionType::get(function.getReturnType(), parameters, false),
      function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(), heir);
  heir->copyAttributesFrom(&function);
  heir->setAttributes(AttributeList::get(
      function.getContext(), function.getAttributes().getFnAttrs(), {}, {}));
  heir->copyMetadata(&function, 0);
  heir->takeName(&function);
  heir->splice(heir->end(), &function);
  function.replaceAllUsesWith(heir);
  return *heir;
}

/// Replaces the uses of an aggregate that is loaded from memory that never
/// changes by loads of the members that they extract, and stores by copies.
static void splitAggregateLoad(LoadInst &load) {
  const DataLayout &dataLayout = load.getDataLayout();
  for (User *user : make_early_inc_range(load.users())) {
    IRBuilder<> builder(cast<Instruction>(user));
    if (auto *store = dyn_cast<StoreInst>(user); store && store->isSimple()) {
      builder.CreateMemCpy(store->getPointerOperand(), store->getAlign(),
                           load.getPointerOperand(), load.getAlign(),
                           dataLayout.getTypeStoreSize(load.getType()));
      store->eraseFromParent();
    } else if (auto *extract = dyn_cast<ExtractValueInst>(user)) {
      SmallVector<Value *> indices = {builder.getInt32(0)};
      for (unsigned index : extract->indices())
        indices.push_back(builder.getInt32(index));
      uint64_t offset =
          dataLayout.getIndexedOffsetInType(load.getType(), indices);
      LoadInst *member = builder.CreateAlignedLoad(
          extract->getType(),
          builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(),
                                             load.getPointerOperand(), offset),
          commonAlignment(load.getAlign(), offset));
      extract->replaceAllUsesWith(member);
      extract->eraseFromParent();
      if (member->getType()->isAggregateType())
        splitAggregateLoad(*member);
    }
  }
  if (load.use_empty())
    load.eraseFromParent();
}

static Type *getCanonicalType(const Argument &parameter) {
  return parameter.hasByRefAttr() || parameter.getType()->isAggregateType()
             ? PointerType::get(parameter.getContext(),
                                AMDGPUAS::CONSTANT_ADDRESS)
             : parameter.getType();
}

static void passAggregatesByRef(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  Function &heir =
      takeOver(kernel, map_to_vector(kernel.args(), getCanonicalType));
  IRBuilder<> builder(&heir.front(),
                      heir.front().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  SmallVector<AttributeSet> attributes;
  for (auto [old, parameter] : zip_equal(kernel.args(), heir.args())) {
    parameter.takeName(&old);
    attributes.push_back(old.getAttributes());
    Type *type = old.getType();
    if (type->isAggregateType()) {
      attributes.back() = AttributeSet::get(
          context, {Attribute::getWithByRefType(context, type)});
      old.replaceAllUsesWith(builder.CreateLoad(type, &parameter));
    } else {
      old.replaceAllUsesWith(builder.CreateAddrSpaceCast(&parameter, type));
    }
  }
  heir.setAttributes(AttributeList::get(
      context, heir.getAttributes().getFnAttrs(), {}, attributes));
  kernel.eraseFromParent();
}

bool kabi::passAggregatesByRef(Module &module) {
  auto kernels =
      filter_to_vector(make_pointer_range(module), [](Function *function) {
        return isKernel(*function) &&
               any_of(function->args(), [](Argument &parameter) {
                 return parameter.getType() != getCanonicalType(parameter);
               });
      });
  for (Function *kernel : kernels)
    ::passAggregatesByRef(*kernel);
  return !kernels.empty();
}

static void prepareKernel(Function &kernel) {
  // LLVM 22 reads the OpenMP kernels of clang 19 as NVIDIA's.
  kernel.setCallingConv(CallingConv::AMDGPU_KERNEL);
  kernel.setLinkage(GlobalValue::ExternalLinkage);
  kernel.setVisibility(GlobalValue::ProtectedVisibility);
  // The ABI aligns these, but the optimiser knows only what is spelt out.
  for (Argument &parameter : kernel.args())
    if (parameter.hasByRefAttr() && !parameter.getParamAlign())
      parameter.addAttr(Attribute::getWithAlignment(
          kernel.getContext(), kernel.getDataLayout().getABITypeAlign(
                                   parameter.getParamByRefType())));
  SmallVector<LoadInst *> aggregates;
  for (Instruction &instruction : instructions(kernel)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->isSimple() || !load->getType()->isAggregateType())
      continue;
    auto *base =
        dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand()));
    if (base && base->hasByRefAttr())
      aggregates.push_back(load);
  }
  for (LoadInst *load : aggregates)
    splitAggregateLoad(*load);
}

void kabi::prepareModule(Module &module) {
  for (GlobalObject &object : module.global_objects())
    object.setComdat(nullptr);
  for (Function &function : module) {
    if (isKernel(function))
      prepareKernel(function);
    if (function.isDeclaration() || module.getNamedMetadata(optimizedName))
      continue;
    dropAbsenceClaims(function);
    // Clang marks every function so at -O0.
    if (function.hasOptNone()) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
    }
  }
}
