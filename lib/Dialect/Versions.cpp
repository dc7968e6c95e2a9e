//===- Versions.cpp - Bytecode, and what older forms mean -----------------===//

#include "kabi/Dialect/KABIOps.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace kabi;

/// Moves `"kabi-abi"` out of `passthrough`, and marks the kernels that the
/// loader or OpenMP's runtime launch, with stock bytes whatever the metadata
/// is.
static LogicalResult adoptMode(KernelOp kernel) {
  if (std::optional<StringRef> mode = getPassthrough(kernel, kernelAbiName)) {
    if (!symbolizeAbi(*mode))
      return kernel.emitError()
             << kernelAbiName << " must be 'preserve', "
             << "'reorder', 'pack' or 'precompute', not '" << *mode << "'";
    if (!kernel.getAbi())
      kernel.setAbi(symbolizeAbi(*mode));
    setPassthrough(kernel, kernelAbiName, std::nullopt);
  }
  if (getPassthrough(kernel, "device-init") ||
      getPassthrough(kernel, "device-fini") ||
      kernel.getSymName().starts_with("__omp_offloading_"))
    kernel.setAbi(Abi::Preserve);
  return success();
}

/// Version 1 called a declaration, whose attributes described the body.
static LogicalResult adoptBody(LLVM::CallOp call,
                               LLVM::LLVMFuncOp declaration) {
  OpBuilder builder(call);
  SmallVector<Attribute> reads;
  for (unsigned i = 0; i < declaration.getNumArguments(); ++i)
    if (declaration.getArgAttr(i, LLVM::LLVMDialect::getReadonlyAttrName()))
      reads.push_back(builder.getAttr<ExtentAttr>(i, INT32_MIN, INT32_MAX));
  KABIDialect &dialect = getKABIDialect(call);
  UsesAttr uses = dialect.getUsesAttrHelper().getAttr(declaration);
  // Version 1 overlooked that the packet and the block lead to the segment.
  auto kernel = call->getParentOfType<KernelOp>();
  if (uses && kernel && !kernel.getLayout() &&
      bitEnumContainsAny(uses.getValue(), Uses::DispatchPtr | Uses::BlockPtr))
    uses = builder.getAttr<UsesAttr>(uses.getValue() | Uses::SegmentPtr);
  auto body = BodyOp::create(
      builder, call.getLoc(), declaration.getSymNameAttr(),
      dialect.getDefinedInAttrHelper().getAttr(declaration), call.getOperands(),
      uses, reads.empty() ? nullptr : builder.getArrayAttr(reads),
      call->getAttrOfType<DenseI32ArrayAttr>(version1RootsName),
      /*paths=*/nullptr, /*note=*/nullptr);
  call.erase();
  return body.verify();
}

LogicalResult kabi::adoptMarks(gpu::GPUModuleOp module) {
  for (auto kernel : module.getOps<KernelOp>())
    if (failed(adoptMode(kernel)))
      return failure();

  DenseSet<StringAttr> units;
  for (auto bitcode : module.getOps<BitcodeOp>())
    if (bitcode.getBodies())
      units.insert(bitcode.getSymNameAttr());
  DenseMap<StringRef, LLVM::LLVMFuncOp> declarations;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (auto unit = function->getAttrOfType<FlatSymbolRefAttr>(
            KABIDialect::DefinedInAttrHelper::getNameStr());
        unit && units.contains(unit.getAttr()) && !function.getNumResults())
      declarations[function.getName()] = function;
  if (declarations.empty())
    return success();
  WalkResult result = module.walk([&](LLVM::CallOp call) -> WalkResult {
    auto declaration = declarations.lookup(call.getCallee().value_or(""));
    return declaration ? adoptBody(call, declaration) : success();
  });
  if (result.wasInterrupted())
    return failure();
  for (LLVM::LLVMFuncOp declaration : declarations.values())
    declaration.erase();
  return success();
}

namespace {
struct Version : DialectVersion {
  uint64_t number = 0;
};

struct BytecodeInterface : BytecodeDialectInterface {
  BytecodeInterface(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(KABIDialect::bytecodeVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override {
    auto version = std::make_unique<Version>();
    if (failed(reader.readVarInt(version->number)))
      return nullptr;
    if (version->number <= KABIDialect::bytecodeVersion)
      return version;
    reader.emitError() << "kabi bytecode version " << version->number
                       << " is newer than this kabi, which reads up to "
                       << KABIDialect::bytecodeVersion;
    return nullptr;
  }

  LogicalResult
  upgradeFromVersion(Operation *top,
                     const DialectVersion &version) const override {
    if (static_cast<const Version &>(version).number > 1)
      return success();
    // The upgrade relies on what the verifier checks.
    return failure(failed(verify(top)) ||
                   top->walk([](gpu::GPUModuleOp module) -> WalkResult {
                        return adoptMarks(module);
                      })
                       .wasInterrupted());
  }
};
} // namespace

void KABIDialect::registerBytecodeInterface() {
  addInterfaces<BytecodeInterface>();
}

LogicalResult KernelOp::readProperties(DialectBytecodeReader &reader,
                                       OperationState &state) {
  Properties &properties = state.getOrAddProperties<Properties>();
  FailureOr<const DialectVersion *> version =
      reader.getDialectVersion<KABIDialect>();
  return failure(
      failed(version) ||
      failed(reader.readOptionalAttribute(properties.layout)) ||
      failed(reader.readOptionalAttribute(properties.max_preload)) ||
      failed(reader.readAttribute(properties.signature)) ||
      failed(reader.readAttribute(properties.sym_name)) ||
      failed(reader.readOptionalAttribute(properties.sym_visibility)) ||
      (static_cast<const Version *>(*version)->number > 1 &&
       failed(reader.readOptionalAttribute(properties.abi))));
}

void KernelOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeOptionalAttribute(getLayoutAttr());
  writer.writeOptionalAttribute(getMaxPreloadAttr());
  writer.writeAttribute(getSignature());
  writer.writeAttribute(getSymNameAttr());
  writer.writeOptionalAttribute(getSymVisibilityAttr());
  writer.writeOptionalAttribute(getAbiAttr());
}
