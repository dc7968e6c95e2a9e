//===- Serialize.cpp - From gpu.module to gpu.binary ----------------------===//

#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Emit.h"
#include "kabi/Target/Passes.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/IR/Threading.h"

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
  auto stockTarget = ROCDL::ROCDLTargetAttr::get(
      context, /*optLevel=*/3, targetTriple, chip.processor, chip.features,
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
      OpBuilder builder(module);
      Attribute object = getObjectAttr(getTarget(module), *bytes,
                                       gpu::CompilationTarget::Binary);
      gpu::BinaryOp::create(builder, module.getLoc(), module.getName(),
                            module.getOffloadingHandlerAttr(),
                            ArrayRef(object));
      module.erase();
    }
  }
};
} // namespace
