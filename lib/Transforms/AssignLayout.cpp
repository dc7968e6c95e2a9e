//===- AssignLayout.cpp - The layout pass ---------------------------------===//

#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Layout/Layout.h"
#include "kabi/Transforms/Layout/SlotMap.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Threading.h"
#include "mlir/IR/Verifier.h"

namespace kabi {
#define GEN_PASS_DEF_ASSIGNLAYOUTPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-assign-layout"
ALWAYS_ENABLED_STATISTIC(numKernels, "Kernels laid out");
ALWAYS_ENABLED_STATISTIC(numSegmentBytes, "Bytes in their segments");
ALWAYS_ENABLED_STATISTIC(numPreloadedDwords, "Dwords that they preload");

static void explainLoads(KernelOp kernel, TargetAttr target, Uses uses) {
  LayoutAttr layout = kernel.getLayoutAttr();
  SlotMap slots(layout, kernel.getSignature());
  size_t numLoaded =
      llvm::count_if(getAccessesByNeed(kernel), [&](const Access &access) {
        return !access.isSpan() && access.size &&
               slots.locate(access)->offset + access.size >
                   4 * layout.getPreloadDwords();
      });
  if (!numLoaded)
    return;
  Chip chip = target.getChipInfo();
  unsigned window = getWindowDwords(kernel, target, uses);
  std::string why = !chip.preloadableUserSgprs
                        ? chip.processor.str() + " cannot preload"
                    : window < getPreloadBudget(chip, uses)
                        ? "max_preload is " + std::to_string(window)
                        : "registers hold only the first " +
                              std::to_string(window) + " dwords of the segment";
  remarkDeclined(kernel, "layout",
                 Twine(numLoaded) +
                     (numLoaded == 1 ? " value is" : " values are") +
                     " loaded from memory: " + why);
}

namespace {
struct AssignLayout : kabi::impl::AssignLayoutPassBase<AssignLayout> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    TargetAttr target = getTarget(module);
    if (!target)
      return;
    if (failed(expandAccesses(module)))
      return signalPassFailure();

    UseAnalysis analysis(module);
    auto kernels = llvm::to_vector(module.getOps<KernelOp>());
    SmallVector<KernelUses> uses = analysis.get(kernels);
    CalleeBlock calleeBlock(module, uses);

    auto assign = [&](size_t i) {
      FailureOr<LayoutAttr> layout =
          computeLayout(kernels[i], target, uses[i], calleeBlock);
      if (failed(layout))
        return failure();
      kernels[i].setLayoutAttr(*layout);
      ++numKernels;
      numSegmentBytes += layout->getSize();
      numPreloadedDwords += layout->getPreloadDwords();
      logDecision(kernels[i], [&](raw_ostream &os) {
        os << "uses " << stringifyUses(uses[i].all()) << "; gets " << *layout;
      });
      return success();
    };
    if (failed(
            failableParallelForEachN(&getContext(), 0, kernels.size(), assign)))
      return signalPassFailure();
    // Lowering trusts the layouts, and compiles verify no other pass.
    if (failed(verify(module)))
      return signalPassFailure();
    if (wantsRemarks(module))
      for (auto [kernel, kernelUses] : llvm::zip_equal(kernels, uses))
        explainLoads(kernel, target, kernelUses.all());
  }
};
} // namespace
