//===- Serialize.cpp - From gpu.module to gpu.binary ----------------------===//

#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Emit.h"
#include "kabi/Target/Passes.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/StringExtras.h"

namespace kabi {
#define GEN_PASS_DEF_SERIALIZEPASS
#include "kabi/Target/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

gpu::ObjectAttr kabi::getObjectAttr(TargetAttr target, StringRef bytes,
                                    gpu::CompilationTarget format) {
  MLIRContext *context = target.getContext();
  Chip chip = target.getChipInfo();
  SmallVector<StringRef> features = {chip.features, target.getFeatures()};
  if (target.getEffectiveWaveSize() != chip.defaultWaveSize)
    features.push_back("+wavefrontsize64");
  llvm::erase(features, "");
  auto stockTarget = ROCDL::ROCDLTargetAttr::get(
      context, target.getOptLevel(), targetTriple, chip.processor,
      llvm::join(features, ","),
      std::to_string(100 * target.getCodeObjectVersion()));
  return gpu::ObjectAttr::get(context, stockTarget, format,
                              StringAttr::get(context, bytes),
                              /*properties=*/nullptr, /*kernels=*/nullptr);
}

namespace {
struct Serialize : kabi::impl::SerializePassBase<Serialize> {
  void runOnOperation() override {
    auto modules = llvm::filter_to_vector(
        getOperation().getOps<gpu::GPUModuleOp>(),
        [](gpu::GPUModuleOp module) { return bool(getTarget(module)); });
    SmallVector<FailureOr<std::string>> objects(modules.size());
    if (failed(failableParallelForEachN(
            &getContext(), 0, modules.size(), [&](size_t i) {
              objects[i] = emitCodeObject(modules[i]);
              return LogicalResult(objects[i]);
            })))
      return signalPassFailure();

    for (auto [module, bytes] : llvm::zip_equal(modules, objects)) {
      // A selector may name the target that the module came with, and the
      // default one takes the only object.
      Attribute handler = module.getOffloadingHandlerAttr();
      OpBuilder builder(module);
      gpu::BinaryOp::create(
          builder, module.getLoc(), module.getName(),
          isa_and_nonnull<gpu::SelectObjectAttr>(handler) ? nullptr : handler,
          ArrayRef<Attribute>(getObjectAttr(getTarget(module), *bytes,
                                            gpu::CompilationTarget::Binary)));
      module.erase();
    }
  }
};
} // namespace
