//===- TargetInterface.cpp - kabi behind gpu-module-to-binary -------------===//

#include "TargetInterface.h"

#include "Targets.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Conversion/HostValues.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Emit.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/GPU/IR/CompilationInterfaces.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace kabi;

static LogicalResult refuse(Operation *launch, const Twine &why) {
  InFlightDiagnostic error = emitError(launch->getLoc())
                             << "this launch must be rewritten with its "
                             << "kernel, because " << why;
  error.attachNote() << "a target attribute cannot change host code; run "
                     << "kabi-lower-to-hsaco in place of gpu-module-to-binary";
  return error;
}

/// Copies the launches of `module`, with the constants among their operands.
static LogicalResult copyLaunches(gpu::GPUModuleOp module, OpBuilder &builder) {
  auto host = dyn_cast_or_null<ModuleOp>(module->getParentOp());
  if (!host)
    return success();
  for (LaunchOp launch : getLaunches<LaunchOp>(host))
    if (launch.getKernel().getRootReference() == module.getSymNameAttr())
      return refuse(launch, "it is a kabi.launch");
  for (auto launch : getLaunches<gpu::LaunchFuncOp>(host)) {
    if (launch.getKernelModuleName() != module.getSymNameAttr())
      continue;
    IRMapping operands;
    for (Value operand : launch.getOperands()) {
      if (matchPattern(operand, m_Constant()))
        builder.clone(*operand.getDefiningOp(), operands);
      else
        operands.map(operand, UnrealizedConversionCastOp::create(
                                  builder, launch.getLoc(), operand.getType(),
                                  ValueRange())
                                  .getResult(0));
    }
    builder.clone(*launch, operands);
  }
  return success();
}

/// Checks that upstream's lowering of a launch passes what its kernel reads.
static LogicalResult checkStockLaunch(LaunchOp launch, KernelOp kernel) {
  if (kernel.getMode() >= Abi::Pack)
    return refuse(launch, "'" + stringifyAbi(kernel.getMode()) +
                              "' changes the kernel's name and arguments");
  for (const ParameterSource &source : getParameterSources(launch, kernel)) {
    if (source.isAddress)
      return refuse(launch, "it passes a byref argument by its address");
    if (hasOtherHostLayout(source.operand.getType()))
      return refuse(launch, "the host lays an argument out in another way");
  }
  return success();
}

/// Lowers `scratch`, whose launches are there only to be checked.
static LogicalResult lower(ModuleOp scratch) {
  PassManager raise(scratch.getContext()), rest(scratch.getContext());
  buildPipeline(raise, Stage::Raised);
  if (failed(raise.run(scratch)))
    return failure();
  SymbolTableCollection symbols;
  for (LaunchOp launch : getLaunches<LaunchOp>(scratch)) {
    if (failed(checkStockLaunch(launch, symbols.lookupSymbolIn<KernelOp>(
                                            scratch, launch.getKernel()))))
      return failure();
    launch.erase();
  }
  buildPipeline(rest, Stage::Lowered);
  return rest.run(scratch);
}

/// Adds the pass's `l` and `toolkit` options to what `target` says.
static TargetAttr addLibraries(TargetAttr target, Location loc,
                               const gpu::TargetOptions &given) {
  TargetOptions options;
  if (target.getDeviceLibs().empty() && !given.getToolkitPath().empty())
    options.deviceLibs = (given.getToolkitPath() + "/amdgcn/bitcode").str();
  for (StringAttr file : target.getLink())
    options.link.push_back(file.str());
  for (Attribute file : given.getLibrariesToLink())
    if (auto path = dyn_cast<StringAttr>(file))
      options.link.push_back(path.str());
  return makeTarget(options, target, loc);
}

Attribute kabi::getHandlerByPosition(gpu::GPUModuleOp module) {
  Attribute handler = module.getOffloadingHandlerAttr();
  auto selector = dyn_cast_or_null<gpu::SelectObjectAttr>(handler);
  if (!selector || !isa_and_nonnull<TargetAttr>(selector.getTarget()))
    return handler;
  ArrayAttr targets = module.getTargetsAttr();
  const Attribute *selected = llvm::find(targets, selector.getTarget());
  if (selected == targets.end())
    return handler;
  Builder builder(module);
  return builder.getAttr<gpu::SelectObjectAttr>(
      builder.getI64IntegerAttr(selected - targets.begin()));
}

namespace {
struct TargetModel : gpu::TargetAttrInterface::FallbackModel<TargetModel> {
  std::optional<SmallVector<char, 0>>
  serializeToObject(Attribute attribute, Operation *op,
                    const gpu::TargetOptions &options) const {
    gpu::CompilationTarget format = options.getCompilationTarget();
    if (format == gpu::CompilationTarget::Offload) {
      emitError(op->getLoc(),
                "format=llvm cannot hold a kernel's layout, which kabi writes "
                "after code generation; use isa, bin or fatbin");
      return std::nullopt;
    }
    // The module may have other targets, for which it must stay as it is.
    OwningOpRef<ModuleOp> scratch = ModuleOp::create(op->getLoc());
    auto builder = OpBuilder::atBlockEnd(scratch->getBody());
    scratch.get()->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                           builder.getUnitAttr());
    // A module around it may give the width of an index.
    DataLayoutEntryInterface index = DataLayoutEntryAttr::get(
        builder.getIndexType(),
        builder.getI32IntegerAttr(getIndexType(op).getWidth()));
    scratch.get()->setAttr(DLTIDialect::kDataLayoutAttrName,
                           builder.getAttr<DataLayoutSpecAttr>(index));
    TargetAttr target =
        addLibraries(cast<TargetAttr>(attribute), op->getLoc(), options);
    if (!target)
      return std::nullopt;
    auto module = cast<gpu::GPUModuleOp>(builder.clone(*op));
    module.setTargetsAttr(builder.getArrayAttr(target));
    if (failed(copyLaunches(cast<gpu::GPUModuleOp>(op), builder)) ||
        failed(lower(*scratch)))
      return std::nullopt;

    FailureOr<std::string> bytes = format == gpu::CompilationTarget::Assembly
                                       ? emitAssembly(module)
                                       : emitCodeObject(module);
    if (failed(bytes))
      return std::nullopt;
    return SmallVector<char, 0>(bytes->begin(), bytes->end());
  }

  Attribute createObject(Attribute target, Operation *op,
                         const SmallVector<char, 0> &bytes,
                         const gpu::TargetOptions &options) const {
    auto module = cast<gpu::GPUModuleOp>(op);
    if (Attribute handler = getHandlerByPosition(module))
      module.setOffloadingHandlerAttr(handler);

    Builder builder(op);
    gpu::ObjectAttr object =
        getObjectAttr(cast<TargetAttr>(target), {bytes.data(), bytes.size()},
                      std::min(options.getCompilationTarget(),
                               gpu::CompilationTarget::Binary));
    if (options.getELFSection().empty())
      return object;
    return gpu::ObjectAttr::get(
        object.getTarget(), object.getFormat(), object.getObject(),
        builder.getDictionaryAttr(builder.getNamedAttr(
            gpu::elfSectionName,
            builder.getStringAttr(options.getELFSection()))));
  }
};
} // namespace

void kabi::registerTargetInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, KABIDialect *) {
    TargetAttr::attachInterface<TargetModel>(*context);
    // The model runs inside upstream's pass, where no dialect may be loaded.
    OpPassManager passes;
    buildPipeline(passes, Stage::Lowered);
    DialectRegistry needed;
    needed.insert<DLTIDialect>();
    passes.getDependentDialects(needed);
    context->appendDialectRegistry(needed);
    for (StringRef name : needed.getDialectNames())
      context->getOrLoadDialect(name);
  });
}
