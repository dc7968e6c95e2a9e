//===- Contents.cpp - A module's kernels and binaries as JSON -------------===//

#include "Contents.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/KABIOps.h"
#include "kabi/Object/PlanJSON.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace kabi;
namespace json = llvm::json;

static void printSlot(SlotAttr slot, json::OStream &json) {
  json.attribute("offset", slot.getOffset());
  json.attribute("size", slot.getSize());
  json.attribute("preloaded", slot.getPreloaded());
  if (slot.getField())
    return json.attribute("field", stringifyImplicit(*slot.getField()));
  if (slot.getSource().step)
    return json.attribute("step", *slot.getSource().step);
  json.attribute("argument", slot.getArgument());
  json.attribute("argument_offset", slot.getArgumentOffset());
  if (slot.getExtension())
    json.attribute("extension", stringifyExtension(*slot.getExtension()));
}

static void printLayout(LayoutAttr layout, json::OStream &json) {
  json.attribute("abi", stringifyAbi(layout.getAbi()));
  json.attribute("size", layout.getSize());
  json.attribute("align", layout.getAlign());
  json.attribute("preload_dwords", layout.getPreloadDwords());
  json.attributeArray("slots", [&] {
    for (SlotAttr slot : layout.getSlots())
      json.object([&] { printSlot(slot, json); });
  });
}

static void printKernel(StringRef module, StringRef name, TypeRange types,
                        LayoutAttr layout, json::OStream &json) {
  json.object([&] {
    json.attribute("module", toJSONString(module));
    json.attribute("name", toJSONString(name));
    json.attributeArray("types", [&] {
      for (Type type : types)
        json.value(toJSONString(llvm::to_string(type)));
    });
    if (layout)
      json.attributeObject("layout", [&] { printLayout(layout, json); });
  });
}

static SmallVector<Type> getTypes(ArrayAttr signature) {
  return llvm::map_to_vector(
      signature.getAsRange<ArgumentAttr>(),
      [](ArgumentAttr argument) { return argument.getType(); });
}

static void printKernels(gpu::GPUModuleOp module, json::OStream &json) {
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (auto kernel = dyn_cast<KernelOp>(*function))
      printKernel(module.getName(), kernel.getSymName(),
                  getTypes(kernel.getSignature()), kernel.getLayoutAttr(),
                  json);
    else if (auto abi = function->getAttrOfType<KernelAbiAttr>(
                 KABIDialect::AbiAttrHelper::getNameStr()))
      printKernel(module.getName(), abi.getName(), getTypes(abi.getArguments()),
                  abi.getLayout(), json);
    else if (isSourceKernel(function))
      printKernel(module.getName(), function.getName(),
                  function.getArgumentTypes(), nullptr, json);
  }
}

void capi::printContents(ModuleOp module, raw_ostream &os) {
  json::OStream json(os);
  json.object([&] {
    json.attributeArray("kernels", [&] {
      for (auto kernels : module.getOps<gpu::GPUModuleOp>())
        printKernels(kernels, json);
    });
    json.attributeArray("binaries", [&] {
      for (auto binary : module.getOps<gpu::BinaryOp>())
        json.value(toJSONString(binary.getName()));
    });
  });
}
