//===- UpstreamPasses.cpp - The passes of MLIR that scripts get -----------===//
//
// These clean IR up, make kernels of tensors, loops and launches, and lower the
// host's side. All of MLIR's passes would make the library much larger.
//
//===----------------------------------------------------------------------===//

#include "UpstreamPasses.h"

#include "kabi/Compiler/Pipeline.h"
#include "kabi/Compiler/Program/Passes.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

#include <mutex>

using namespace mlir;

static void registerEachPass() {
  registerTransformsPasses();

  registerConvertElementwiseToLinalgPass();
  registerConvertLinalgToLoopsPass();
  bufferization::registerOneShotBufferizePass();
  bufferization::registerBufferizationPipelines();
  registerConvertBufferizationToMemRefPass();

  registerGpuMapParallelLoopsPass();
  registerConvertParallelLoopToGpuPass();
  registerGpuLaunchSinkIndexComputationsPass();
  registerGpuKernelOutliningPass();
  registerGpuModuleToBinaryPass();

  memref::registerExpandStridedMetadataPass();
  memref::registerFoldMemRefAliasOpsPass();
  registerLowerAffinePass();
  registerSCFToControlFlowPass();
  registerConvertVectorToSCF();
  registerConvertComplexToStandardPass();
  registerConvertMathToLibmPass();
  registerConvertMathToLLVMPass();
  registerConvertVectorToLLVMPass();
  registerFinalizeMemRefToLLVMConversionPass();
  registerGpuToLLVMConversionPass();
  registerConvertToLLVMPass();
  registerReconcileUnrealizedCastsPass();
}

void kabi::capi::registerLibraryPasses() {
  static std::once_flag once;
  std::call_once(once, registerEachPass);
  registerPasses();
  registerProgramPasses();
}
