//===- Upstream.cpp - MLIR through upstream's own lowering ----------------===//

#include "Untouched.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Target/Backend.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToAMDGPU/ArithToAMDGPU.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir;
using namespace kabi;
using LLVM::LLVMDialect;

void run::registerUpstreamLowering(DialectRegistry &registry) {
  registerToLLVMInterfaces(registry);
  registerGPUDialectTranslation(registry);
}

namespace {
/// The attributes of an argument that `convert-gpu-to-rocdl` would lose.
struct SavedAttributes {
  StringAttr function;
  unsigned position;
  DictionaryAttr attrs;
};
} // namespace

static SmallVector<SavedAttributes>
saveStructArguments(gpu::GPUModuleOp module) {
  SmallVector<SavedAttributes> saved;
  for (auto function : module.getOps<gpu::GPUFuncOp>()) {
    unsigned position = 0;
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
      if (function.getArgAttr(index, LLVMDialect::getByRefAttrName()) ||
          function.getArgAttr(index, LLVMDialect::getByValAttrName()))
        saved.push_back(
            {function.getNameAttr(), position, function.getArgAttrDict(index)});
      auto memref = dyn_cast<MemRefType>(type);
      position += memref ? 3 + 2 * memref.getRank() : 1;
    }
  }
  return saved;
}

/// LLVM has no `byval` on kernels. It means `byref`, and a private copy.
static void copyByValArguments(LLVM::LLVMFuncOp kernel) {
  auto builder = OpBuilder::atBlockBegin(&kernel.front());
  Location loc = kernel.getLoc();
  for (BlockArgument argument : kernel.getArguments()) {
    unsigned index = argument.getArgNumber();
    auto contents = dyn_cast_or_null<TypeAttr>(kernel.removeArgAttr(
        index, builder.getStringAttr(LLVMDialect::getByValAttrName())));
    if (!contents)
      continue;
    kernel.setArgAttr(index, LLVMDialect::getByRefAttrName(), contents);
    auto align = kernel.getArgAttrOfType<IntegerAttr>(
        index, LLVMDialect::getAlignAttrName());
    Type i64 = builder.getI64Type(),
         flat = builder.getType<LLVM::LLVMPointerType>();
    Value copy = LLVM::AllocaOp::create(
        builder, loc, argument.getType(), contents.getValue(),
        LLVM::ConstantOp::create(builder, loc, i64, 1),
        align ? align.getInt() : 0);
    argument.replaceAllUsesWith(copy);
    argument.setType(builder.getType<LLVM::LLVMPointerType>(4));
    Value end = LLVM::GEPOp::create(builder, loc, flat, contents.getValue(),
                                    LLVM::ZeroOp::create(builder, loc, flat),
                                    ArrayRef<LLVM::GEPArg>{1});
    LLVM::MemcpyOp::create(builder, loc, copy, argument,
                           LLVM::PtrToIntOp::create(builder, loc, i64, end),
                           /*isVolatile=*/false);
  }
  kernel.setFunctionType(LLVM::LLVMFunctionType::get(
      kernel.getFunctionType().getReturnType(),
      llvm::to_vector(kernel.front().getArgumentTypes())));
}

static LogicalResult convertToLLVMDialect(gpu::GPUModuleOp module,
                                          StringRef chip) {
  ArithToAMDGPUConversionPassOptions arithOptions;
  ConvertGpuOpsToROCDLOpsOptions gpuOptions;
  arithOptions.chipset = gpuOptions.chipset = chip.str();
  gpuOptions.runtime = gpu::amd::Runtime::HIP;
  auto passes = PassManager::on<gpu::GPUModuleOp>(module.getContext());
  passes.addPass(createConvertVectorToSCFPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createArithToAMDGPUConversionPass(arithOptions));
  passes.addPass(createConvertGpuOpsToROCDLOps(gpuOptions));
  passes.addPass(createConvertVectorToLLVMPass());
  passes.addPass(createConvertGpuOpsToROCDLOps(gpuOptions));
  passes.addPass(createReconcileUnrealizedCastsPass());
  return passes.run(module);
}

/// Upstream leaves stack objects in address space 0, where AMDGPU has none.
static void legalizeStackObjects(llvm::Function &function) {
  SmallVector<llvm::Instruction *> obsolete;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    if (instruction.isLifetimeStartOrEnd())
      obsolete.push_back(&instruction);
    auto *flat = dyn_cast<llvm::AllocaInst>(&instruction);
    if (!flat || flat->getAddressSpace() != 0)
      continue;
    llvm::IRBuilder<> builder(flat);
    llvm::AllocaInst *object =
        builder.CreateAlloca(flat->getAllocatedType(), 5, flat->getArraySize());
    object->setAlignment(flat->getAlign());
    flat->replaceAllUsesWith(
        builder.CreateAddrSpaceCast(object, flat->getType()));
    obsolete.push_back(flat);
  }
  for (llvm::Instruction *instruction : obsolete)
    instruction->eraseFromParent();
}

std::unique_ptr<llvm::Module> run::lowerAsUpstream(gpu::GPUModuleOp module,
                                                   TargetAttr target,
                                                   llvm::LLVMContext &context) {
  module.getContext()->loadDialect<LLVMDialect, ROCDL::ROCDLDialect>();
  FailureOr<unsigned> version =
      spellOutDialect(module, target.getCodeObjectVersion());
  if (failed(version))
    return nullptr;
  SmallVector<SavedAttributes> saved = saveStructArguments(module);
  if (failed(convertToLLVMDialect(module, target.getChipInfo().processor)))
    return nullptr;

  SymbolTable symbols(module);
  for (auto [name, position, attrs] : saved)
    symbols.lookup<LLVM::LLVMFuncOp>(name).setArgAttrs(position, attrs);
  StringRef kernelMark = ROCDL::ROCDLDialect::KernelAttrHelper::getNameStr();
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function->removeAttr(gpu::GPUDialect::getKernelFuncAttrName()))
      function->setAttr(kernelMark, UnitAttr::get(module.getContext()));
    if (!function.isExternal() &&
        (function->hasAttr(kernelMark) ||
         function.getCConv() == LLVM::CConv::AMDGPU_KERNEL))
      copyByValArguments(function);
  }
  std::unique_ptr<llvm::Module> result = translateModuleToLLVMIR(
      module, context, "source", /*disableVerification=*/true);
  if (!result)
    return nullptr;
  for (llvm::Function &function : *result)
    legalizeStackObjects(function);
  setCodeObjectVersion(*result, *version);
  return result;
}
