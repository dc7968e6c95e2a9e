//===- UpstreamPasses.cpp - The passes of MLIR that scripts get -----------===//
//
// These clean IR up, make kernels of loops and launches, and lower the host's
// side. All of MLIR's passes would double the size of the library.
//
//===----------------------------------------------------------------------===//

#include "UpstreamPasses.h"

#include "kabi/Compiler/Pipeline.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/SCFToGPU/SCFToGPUPass.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/Transforms/InlinerInterfaceImpl.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

#include <mutex>

using namespace mlir;

static void registerEachPass() {
  registerTransformsPasses();

  registerGpuMapParallelLoopsPass();
  registerPass([] { return createConvertParallelLoopToGpuPass(); });
  registerGpuLaunchSinkIndexComputationsPass();
  registerGpuKernelOutliningPass();
  registerGpuModuleToBinaryPass();

  memref::registerExpandStridedMetadataPass();
  memref::registerFoldMemRefAliasOpsPass();
  registerPass([] { return createLowerAffinePass(); });
  registerPass([] { return createSCFToControlFlowPass(); });
  registerPass([] { return createGpuToLLVMConversionPass(); });
  registerPass([] { return createConvertToLLVMPass(); });
  registerPass([] { return createReconcileUnrealizedCastsPass(); });
}

void kabi::capi::registerUpstreamPasses(DialectRegistry &registry) {
  static std::once_flag once;
  std::call_once(once, registerEachPass);

  func::registerInlinerExtension(registry);
  LLVM::registerInlinerInterface(registry);
  registerToLLVMInterfaces(registry);
}
