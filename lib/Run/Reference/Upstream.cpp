//===- Upstream.cpp - MLIR through upstream's own lowering ----------------===//

#include "Untouched.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Support/Guard.h"
#include "kabi/Target/Backend.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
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

/// Upstream takes a workgroup attribution only if its type says so too.
static void nameWorkgroupSpace(gpu::GPUFuncOp function) {
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (BlockArgument memory : function.getWorkgroupAttributions()) {
    auto type = cast<MemRefType>(memory.getType());
    if (type.getMemorySpace())
      continue;
    memory.setType(MemRefType(MemRefType::Builder(type).setMemorySpace(
        builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup))));
    auto flat = memref::MemorySpaceCastOp::create(builder, memory.getLoc(),
                                                  type, memory);
    memory.replaceAllUsesExcept(flat, flat);
  }
}

static LogicalResult convertToLLVMDialect(gpu::GPUModuleOp module,
                                          StringRef chip) {
  ConvertGpuOpsToROCDLOpsOptions gpuOptions;
  gpuOptions.chipset = chip.str();
  gpuOptions.runtime = gpu::amd::Runtime::HIP;
  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  auto passes = PassManager::on<gpu::GPUModuleOp>(module.getContext());
  passes.addPass(createConvertVectorToSCFPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertGpuOpsToROCDLOps(gpuOptions));
  passes.addPass(createConvertVectorToLLVMPass(vectorOptions));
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

static std::unique_ptr<llvm::Module>
lower(gpu::GPUModuleOp module, TargetAttr target, llvm::LLVMContext &context) {
  module.getContext()->loadAllAvailableDialects();
  FailureOr<unsigned> version =
      run::spellOutDialect(module, target.getCodeObjectVersion());
  if (failed(version))
    return nullptr;
  SmallVector<SavedAttributes> saved = saveStructArguments(module);
  Chip chip = target.getChipInfo();
  RewritePatternSet patterns(module.getContext());
  populateGpuSubgroupIdPatterns(patterns);
  populateLibraryIntrinsicPatterns(patterns);
  walkAndApplyPatterns(module, std::move(patterns));
  module.walk(nameWorkgroupSpace);
  if (failed(run::defineUntrustedOperations(module,
                                            target.getEffectiveWaveSize())) ||
      failed(convertToLLVMDialect(module, chip.processor)))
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
  for (llvm::Function &function : *result) {
    legalizeStackObjects(function);
    function.addFnAttr("target-cpu", chip.processor);
  }
  result->setDataLayout(llvm::Triple("amdgcn-amd-amdhsa").computeDataLayout());
  setCodeObjectVersion(*result, *version);
  return result;
}

std::unique_ptr<llvm::Module> run::lowerAsUpstream(gpu::GPUModuleOp module,
                                                   TargetAttr target,
                                                   llvm::LLVMContext &context) {
  // Upstream crashes on some operations that kabi lowers.
  std::unique_ptr<llvm::Module> result;
  Location loc = module.getLoc();
  LogicalResult lowered = runGuarded(loc, "upstream's lowering", [&] {
    result = lower(module, target, context);
    return result ? verifyLLVM(*result, loc) : failure();
  });
  return succeeded(lowered) ? std::move(result) : nullptr;
}
