//===- Signature.cpp - Where the backend reads parameters -----------------===//

#include "Signature.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi::exec;

static constexpr uint64_t maxExplicitSize = 1 << 24;

static Align getAlignment(const Argument &argument, Type *type,
                          const DataLayout &layout) {
  if (argument.hasByRefAttr())
    return layout.getValueOrABITypeAlignment(argument.getParamAlign(), type);
  // The backend first splits a fat pointer into a resource and an offset.
  if (type->isPointerTy() &&
      type->getPointerAddressSpace() == AMDGPUAS::BUFFER_FAT_POINTER)
    return Align(16);
  return layout.getABITypeAlign(type);
}

Expected<Signature> Signature::get(const Module &module, StringRef name) {
  Triple target("amdgcn-amd-amdhsa");
  const Triple &triple = module.getTargetTriple();
  if (!triple.empty() &&
      !(triple.isAMDGCN() && triple.getOS() == target.getOS()))
    return createStringError("the module is for '" + triple.str() + "', not " +
                             target.str());
  const Function *kernel = module.getFunction(name);
  if (!kernel || kernel->empty() ||
      kernel->getCallingConv() != CallingConv::AMDGPU_KERNEL)
    return createStringError("the module defines no kernel '" + name + "'");

  Signature signature{kernel, DataLayout(target.computeDataLayout())};
  const DataLayout &layout = signature.layout;
  uint64_t end = 0;
  for (const Argument &argument : kernel->args()) {
    Type *type = argument.hasByRefAttr() ? argument.getParamByRefType()
                                         : argument.getType();
    if (!type->isSized() || type->isScalableTy())
      return createStringError("argument " + Twine(argument.getArgNo()) +
                               " of kernel '" + name + "' has no fixed size");
    bool hidden = argument.hasAttribute("amdgpu-hidden-argument");
    if (hidden)
      end = std::max(end, signature.getImplicitOffset());
    uint64_t offset = alignTo(end, getAlignment(argument, type, layout));
    uint64_t size = layout.getTypeAllocSize(type);
    end = SaturatingAdd(offset, size);
    if (end > maxExplicitSize)
      return createStringError("the arguments of kernel '" + name +
                               "' exceed the limit of " +
                               Twine(maxExplicitSize) + " bytes");
    signature.parameters.push_back(
        {offset, layout.getTypeStoreSize(type), size});
    if (!hidden) {
      ++signature.explicitCount;
      signature.explicitSize = end;
    }
  }
  return signature;
}
