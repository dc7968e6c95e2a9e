//===- TargetInterface.cpp - kabi behind gpu-module-to-binary -------------===//

#include "TargetInterface.h"

#include "kabi/Compiler/Pipeline.h"
#include "kabi/Target/Emit.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace kabi;

namespace {
struct TargetModel : gpu::TargetAttrInterface::FallbackModel<TargetModel> {
  std::optional<SmallVector<char, 0>>
  serializeToObject(Attribute target, Operation *op,
                    const gpu::TargetOptions &options) const {
    // The module may have other targets, for which it must stay as it is.
    OwningOpRef<ModuleOp> scratch = ModuleOp::create(op->getLoc());
    auto builder = OpBuilder::atBlockEnd(scratch->getBody());
    auto module = cast<gpu::GPUModuleOp>(builder.clone(*op));
    module.setTargetsAttr(builder.getArrayAttr(target));
    PassManager passes(op->getContext());
    buildPipeline(passes, Stage::Lowered);
    if (failed(passes.run(*scratch)))
      return std::nullopt;

    gpu::CompilationTarget format = options.getCompilationTarget();
    FailureOr<std::string> bytes = format == gpu::CompilationTarget::Offload
                                       ? emitLLVMIR(module, /*asBitcode=*/true)
                                   : format == gpu::CompilationTarget::Assembly
                                       ? emitAssembly(module)
                                       : emitCodeObject(module);
    if (failed(bytes))
      return std::nullopt;
    return SmallVector<char, 0>(bytes->begin(), bytes->end());
  }

  Attribute createObject(Attribute target, Operation *,
                         const SmallVector<char, 0> &bytes,
                         const gpu::TargetOptions &options) const {
    return getObjectAttr(cast<TargetAttr>(target), {bytes.data(), bytes.size()},
                         std::min(options.getCompilationTarget(),
                                  gpu::CompilationTarget::Binary));
  }
};
} // namespace

void kabi::registerTargetInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, KABIDialect *) {
    TargetAttr::attachInterface<TargetModel>(*context);
  });
}
