//===- KABIDialect.cpp - The dialect and its discardable attributes -------===//

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kabi;

#include "kabi/Dialect/KABIDialect.cpp.inc"
#include "kabi/Dialect/KABIEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "kabi/Dialect/KABITypes.cpp.inc"

void KABIDialect::initialize() {
  typeLayouts = createTypeLayoutCache();
  registerAttributes();
  addTypes<
#define GET_TYPEDEF_LIST
#include "kabi/Dialect/KABITypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "kabi/Dialect/KABIOps.cpp.inc"
      >();
  registerBytecodeInterface();
  declarePromisedInterface<gpu::TargetAttrInterface, TargetAttr>();
}

LogicalResult KABIDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  auto expect = [&](auto helper, bool isRightPlace,
                    StringRef place) -> LogicalResult {
    if (!isRightPlace)
      return op->emitError() << name << " belongs on " << place;
    if (!helper.getAttr(op))
      return op->emitError() << name << " cannot be " << attribute.getValue();
    return success();
  };
  auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
  bool isDeclaration = function && function.isExternal();
  StringRef declaration = "an llvm.func without a body";

  if (name == getKeepFlatAttrHelper().getName())
    return expect(getKeepFlatAttrHelper(), isa<gpu::GPUModuleOp>(op),
                  "a gpu.module or an argument");
  if (name == getUsesAttrHelper().getName())
    return expect(getUsesAttrHelper(), isDeclaration, declaration);
  if (name == getDefinedInAttrHelper().getName()) {
    if (failed(expect(getDefinedInAttrHelper(), isDeclaration, declaration)))
      return failure();
    FlatSymbolRefAttr symbol = getDefinedInAttrHelper().getAttr(op);
    // Bitcode comes last, so this search is short.
    for (Operation &other : llvm::reverse(*op->getBlock()))
      if (auto bitcode = dyn_cast<BitcodeOp>(other);
          bitcode && bitcode.getSymNameAttr() == symbol.getAttr())
        return success();
    return op->emitError() << name << " names " << symbol
                           << ", which is no kabi.bitcode of this module";
  }
  if (name == getQuietAttrHelper().getName())
    return expect(getQuietAttrHelper(), isa<gpu::GPUModuleOp>(op),
                  "a gpu.module");
  if (name == getHasLibrariesAttrHelper().getName())
    return expect(getHasLibrariesAttrHelper(), isa<BitcodeOp>(op),
                  "a kabi.bitcode");
  if (name == version1RootsName && isa<LLVM::CallOp>(op) &&
      isa<DenseI32ArrayAttr>(attribute.getValue()))
    return success();
  KernelAbiAttr abi = getAbiAttrHelper().getAttr(op);
  if (name == getStepsAttrHelper().getName())
    return expect(getStepsAttrHelper(), isa<KernelOp>(op) || abi, "a kernel");
  if (name == getAbiAttrHelper().getName())
    return failure(
        failed(expect(getAbiAttrHelper(), function && !isDeclaration,
                      "an llvm.func with a body")) ||
        failed(verifySteps(op, abi.getArguments(), abi.getLayout())));
  return op->emitError() << "unknown attribute " << name;
}

TargetAttr kabi::getTarget(Operation *op) {
  auto module = dyn_cast<gpu::GPUModuleOp>(op);
  if (!module)
    module = op->getParentOfType<gpu::GPUModuleOp>();
  ArrayAttr targets = module ? module.getTargetsAttr() : ArrayAttr();
  // With several targets the module is shared, and not kabi's to rewrite.
  return targets && targets.size() == 1 ? dyn_cast<TargetAttr>(targets[0])
                                        : TargetAttr();
}
