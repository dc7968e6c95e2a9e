//===- Pipeline.cpp - The one pipeline of all front ends ------------------===//

#include "kabi/Compiler/Pipeline.h"

#include "Targets.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Target/Passes.h"
#include "kabi/Transforms/Launch/Passes.h"
#include "kabi/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

#include <mutex>

using namespace mlir;
using namespace kabi;

namespace {
#define GEN_PASS_REGISTRATION
#include "kabi/Compiler/Passes.h.inc"
} // namespace

void kabi::addRewrites(OpPassManager &passes,
                       const ProgressCallback &progress) {
  // Only in the LLVM dialect does it show which fields of a memref are used.
  passes.addPass(createConvertBodiesPass());
  // From here on it makes no difference how a kernel came.
  passes.addPass(createOptimizeBodiesPass(progress));
  // Sizes are raised before linking, so that they need no device library.
  passes.addPass(createResolveImplicitArgumentsPass());
  passes.addPass(createLinkDeviceLibsPass());
  passes.addPass(createRemoveDeadArgumentsPass());
  passes.addPass(createSplitArgumentsPass());
  passes.addPass(createExtendArgumentsPass());
  // Pointer fields and forwarded copies come to light by splitting.
  passes.addPass(createPromotePointersPass());
  passes.addPass(createPrecomputePass());
  passes.addPass(createAssignLayoutPass());
}

void kabi::buildPipeline(OpPassManager &passes, Stage last,
                         const ProgressCallback &progress) {
  passes.addPass(createRaisePass());
  // A folded kernel is right only for its launches, and only a gpu.binary stays
  // with them. Structured control flow still shows what a constant decides.
  if (last == Stage::Serialized)
    passes.addPass(createFoldArgumentsPass());
  if (last >= Stage::LaidOut)
    addRewrites(passes.nest<gpu::GPUModuleOp>(), progress);
  if (last >= Stage::Lowered)
    passes.addPass(createLowerLaunchesPass());
  if (last >= Stage::Serialized) {
    passes.addPass(createSerializePass());
    passes.addPass(createSerializeEachTargetPass());
  }
}

void kabi::buildPipeline(OpPassManager &passes, const TargetOptions &options,
                         Stage last, const ProgressCallback &progress) {
  passes.addPass(createOutlineLaunchesPass());
  passes.addPass(createAttachTargetPass(options));
  buildPipeline(passes, last, progress);
}

/// The pipeline has the options of `kabi-attach-target`, and so declares none
/// itself.
static LogicalResult
parsePipeline(OpPassManager &passes, StringRef options,
              function_ref<LogicalResult(const Twine &)> onError) {
  std::unique_ptr<Pass> attach = createAttachTargetPass();
  if (failed(attach->initializeOptions(options, onError)))
    return failure();
  passes.addPass(createOutlineLaunchesPass());
  passes.addPass(std::move(attach));
  buildPipeline(passes, Stage::Serialized);
  return success();
}

void kabi::registerPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    registerKABICompilerPasses();
    registerKABIConversionPasses();
    registerKABILaunchPasses();
    registerKABITargetPasses();
    registerKABITransformsPasses();
    registerPassPipeline(
        "kabi-lower-to-hsaco",
        "Compiles GPU modules to code objects; takes the options of "
        "kabi-attach-target",
        parsePipeline,
        [](function_ref<void(const mlir::detail::PassOptions &)>) {});
  });
}
