//===- Prepare.cpp - Readying LLVM IR for the optimiser -------------------===//

#include "Prepare.h"

#include "SourceSignature.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Target/Backend.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace kabi;

void kabi::splitAggregateLoad(LoadInst &load) {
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

/// An aggregate value lies in the segment just as a byref argument does. Saying
/// so keeps LLVM from taking it apart on the stack in order to index it.
static void passAggregatesByRef(Function &kernel) {
  auto isAggregate = [](Argument &parameter) {
    return parameter.getType()->isAggregateType();
  };
  if (none_of(kernel.args(), isAggregate))
    return;
  LLVMContext &context = kernel.getContext();
  auto types = map_to_vector(kernel.args(), [&](Argument &parameter) {
    return isAggregate(parameter) ? PointerType::get(context, ConstantSpace)
                                  : parameter.getType();
  });
  replaceParameters(kernel, types, [&](Function &replacement) {
    SmallVector<AttributeSet> attributes;
    for (auto [old, parameter] : zip_equal(kernel.args(), replacement.args())) {
      parameter.takeName(&old);
      attributes.push_back(old.getAttributes());
      if (!isAggregate(old)) {
        old.replaceAllUsesWith(&parameter);
        continue;
      }
      Align align = replacement.getDataLayout().getABITypeAlign(old.getType());
      AttrBuilder byRef(context);
      byRef.addByRefAttr(old.getType()).addAlignmentAttr(align);
      if (old.hasAttribute(keepFlatName))
        byRef.addAttribute(keepFlatName);
      attributes.back() = AttributeSet::get(context, byRef);
      auto *load =
          new LoadInst(old.getType(), &parameter, "", false, align,
                       replacement.front().getFirstNonPHIOrDbgOrAlloca());
      old.replaceAllUsesWith(load);
      splitAggregateLoad(*load);
    }
    replacement.setAttributes(AttributeList::get(
        context, replacement.getAttributes().getFnAttrs(), {}, attributes));
  });
}

/// The optimiser infers these again, and truly.
static AttributeMask getAbsenceClaims(AttributeSet attributes) {
  AttributeMask claims;
  for (Attribute attribute : attributes)
    if (attribute.isStringAttribute() &&
        attribute.getKindAsString().starts_with("amdgpu-no-"))
      claims.addAttribute(attribute);
  return claims;
}

static void prepareFunction(Function &function) {
  function.removeFnAttrs(
      getAbsenceClaims(function.getAttributes().getFnAttrs()));
  // Clang marks every function so at -O0.
  if (!function.hasOptNone())
    return;
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
}

void kabi::prepareModule(Module &module, bool keepFlat) {
  for (GlobalObject &object : module.global_objects())
    object.setComdat(nullptr);
  for (Function &function : make_early_inc_range(module)) {
    if (function.isDeclaration())
      continue;
    if (!module.getNamedMetadata(optimizedName))
      prepareFunction(function);
    if (!isKernel(function))
      continue;
    function.setLinkage(GlobalValue::ExternalLinkage);
    function.setVisibility(GlobalValue::ProtectedVisibility);
    if (keepFlat || any_of(function.args(), [](Argument &parameter) {
          return parameter.hasAttribute(keepFlatName);
        }))
      function.addFnAttr(keepFlatName);
    // The device, the loader and OpenMP launch these with stock bytes.
    if (function.hasMetadata(LLVMContext::MD_associated) ||
        function.hasFnAttribute("device-init") ||
        function.hasFnAttribute("device-fini") ||
        module.getModuleFlag("openmp-device"))
      function.addFnAttr(kernelAbiName, stringifyAbi(Abi::Preserve));
    passAggregatesByRef(function);
  }
}
