//===- KABIDialect.cpp - The dialect and its bytecode version -------------===//

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kabi;

#include "kabi/Dialect/KABIDialect.cpp.inc"
#include "kabi/Dialect/KABIEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "kabi/Dialect/KABITypes.cpp.inc"

namespace {
struct KABIBytecodeInterface : BytecodeDialectInterface {
  KABIBytecodeInterface(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(KABIDialect::bytecodeVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override {
    uint64_t version;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > KABIDialect::bytecodeVersion) {
      reader.emitError() << "kabi bytecode version " << version
                         << " is newer than this kabi, which reads up to "
                         << KABIDialect::bytecodeVersion;
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};
} // namespace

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
  addInterfaces<KABIBytecodeInterface>();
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
  if (name == getGlobalRootsAttrHelper().getName()) {
    if (failed(expect(getGlobalRootsAttrHelper(), isa<LLVM::CallOp>(op),
                      "an llvm.call")))
      return failure();
    for (int32_t root : getGlobalRootsAttrHelper().getAttr(op).asArrayRef())
      if (unsigned(root) >= op->getNumOperands())
        return op->emitError() << name << " names operand " << root
                               << ", but the call has " << op->getNumOperands();
    return success();
  }
  if (name == getAbiAttrHelper().getName())
    return expect(getAbiAttrHelper(), function && !isDeclaration,
                  "an llvm.func with a body");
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
