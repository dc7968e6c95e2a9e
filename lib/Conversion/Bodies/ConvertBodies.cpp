//===- ConvertBodies.cpp - Upstream dialects to LLVM and ROCDL ------------===//

#include "Expansions.h"
#include "UpstreamPatterns.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/Transforms/DialectConversion.h"

namespace kabi {
#define GEN_PASS_DEF_CONVERTBODIESPASS
#include "kabi/Conversion/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static bool isConverted(Operation *op) {
  return isa_and_nonnull<LLVM::LLVMDialect, ROCDL::ROCDLDialect, KABIDialect>(
             op->getDialect()) ||
         isa<gpu::GPUModuleOp, UnrealizedConversionCastOp>(op);
}

static FailureOr<Survey> takeSurvey(gpu::GPUModuleOp module,
                                    TargetAttr target) {
  Survey survey;
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (!isConverted(op)) {
      survey.dialects.insert(op->getName().getDialectNamespace());
      if (isa<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op))
        survey.dialects.insert("vector");
      survey.hasGroupReductions |= isa<gpu::AllReduceOp>(op);
      survey.hasNarrowFloats |=
          llvm::any_of(op->getOperandTypes(), hasNarrowFloats) ||
          llvm::any_of(op->getResultTypes(), hasNarrowFloats);
    } else if (isLibraryIntrinsic(op)) {
      survey.dialects.insert("math");
    }
    return checkLowerable(op, target);
  });
  if (result.wasInterrupted())
    return failure();
  return survey;
}

/// Whether converting `op` may look into the module or add to it, which cannot
/// be done in parallel.
static bool needsModule(Operation *op) {
  if (isa<arith::RemFOp, gpu::DynamicSharedMemoryOp, gpu::PrintfOp,
          memref::AllocOp, memref::CopyOp, memref::DeallocOp>(op))
    return true;
  return llvm::is_contained({"complex", "func", "math"},
                            op->getName().getDialectNamespace());
}

/// The backend takes stack objects only in the private address space.
static void moveToPrivateSpace(LLVM::AllocaOp alloca) {
  auto type = alloca.getType();
  if (type.getAddressSpace() != FlatSpace)
    return;
  OpBuilder builder(alloca.getContext());
  builder.setInsertionPointAfter(alloca);
  alloca.getRes().setType(builder.getType<LLVM::LLVMPointerType>(PrivateSpace));
  Value flat = castPointer(builder, alloca.getLoc(), alloca, FlatSpace);
  alloca->replaceUsesWithIf(ValueRange(flat), [&](OpOperand &use) {
    return use.getOwner() != flat.getDefiningOp() &&
           !isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp>(use.getOwner());
  });
}

/// Upstream compares and swaps floats, which LLVM does only for their bits.
static void exchangeBits(LLVM::AtomicCmpXchgOp exchange) {
  auto type = dyn_cast<FloatType>(exchange.getVal().getType());
  if (!type)
    return;
  OpBuilder builder(exchange);
  Location loc = exchange.getLoc();
  Type bits = builder.getIntegerType(type.getWidth());
  for (OpOperand *operand :
       {&exchange.getCmpMutable(), &exchange.getValMutable()})
    operand->set(LLVM::BitcastOp::create(builder, loc, bits, operand->get()));
  Operation *fixed = builder.clone(*exchange);
  Value pair = fixed->getResult(0);
  pair.setType(LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                                {bits, builder.getI1Type()}));
  Value old = LLVM::BitcastOp::create(
      builder, loc, type, LLVM::ExtractValueOp::create(builder, loc, pair, 0));
  Value succeeded = LLVM::ExtractValueOp::create(builder, loc, pair, 1);
  Value result = LLVM::PoisonOp::create(builder, loc, exchange.getType());
  result = LLVM::InsertValueOp::create(builder, loc, result, old, int64_t(0));
  result = LLVM::InsertValueOp::create(builder, loc, result, succeeded, 1);
  exchange.replaceAllUsesWith(result);
  exchange.erase();
}

static LogicalResult finishFunction(FunctionOpInterface function) {
  function.walk(moveToPrivateSpace);
  function.walk(exchangeBits);
  SmallVector<UnrealizedConversionCastOp> casts, remaining;
  function.walk(
      [&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts, &remaining);
  // Only now is all folded that can be.
  auto check = [](Operation *op) -> WalkResult { return checkImmediates(op); };
  if (remaining.empty())
    return failure(function.walk(check).wasInterrupted());
  return remaining.front().emitError("cannot convert between ")
         << remaining.front().getOperandTypes() << " and "
         << remaining.front().getResultTypes();
}

namespace {
struct ConvertBodies : kabi::impl::ConvertBodiesPassBase<ConvertBodies> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    TargetAttr target = getTarget(module);
    if (!target)
      return;
    FailureOr<Survey> survey = takeSurvey(module, target);
    if (failed(survey) || (survey->hasGroupReductions &&
                           failed(expandGroupReductions(module, target))))
      return signalPassFailure();
    llvm::for_each(module.getOps<KernelOp>(), declareClusterSize);
    if (getIndexType(module).getWidth() == 32)
      module.walk(narrowIndexArithmetic);

    RewritePatternSet patterns(&getContext());
    populateExpandAccessPatterns(patterns);
    populatePreparationPatterns(patterns, target, *survey);
    if (failed(applyToFunctions(module, std::move(patterns))) ||
        (!survey->dialects.empty() &&
         failed(convert(module, target, *survey))) ||
        failed(failableParallelForEach(
            &getContext(),
            llvm::to_vector(module.getOps<FunctionOpInterface>()),
            finishFunction)))
      signalPassFailure();
  }

  LogicalResult convert(gpu::GPUModuleOp module, TargetAttr target,
                        const Survey &survey) {
    std::unique_ptr<LLVMTypeConverter> converter =
        createTypeConverter(getIndexType(module));
    RewritePatternSet patterns(&getContext());
    populateToLLVMPatterns(patterns, *converter, target, survey);
    FrozenRewritePatternSet frozen(std::move(patterns));
    ConversionTarget legality(getContext());
    legality.markUnknownOpDynamicallyLegal(isConverted);
    // Patterns make these before the loops that they end, and go with them.
    legality.addLegalOp<scf::InParallelOp, scf::ReduceOp, scf::YieldOp>();

    SmallVector<Operation *> serial, kernels;
    for (Operation &op : module.getOps()) {
      (isa<KernelOp>(op) ? kernels : serial).push_back(&op);
      if (isa<KernelOp>(op))
        op.walk([&](Operation *nested) {
          if (needsModule(nested))
            serial.push_back(nested);
        });
    }
    if (failed(applyFullConversion(serial, legality, frozen)))
      return failure();

    // Each conversion first orders all patterns, so one serves many kernels.
    constexpr size_t batch = 8;
    return failableParallelForEachN(
        &getContext(), 0, llvm::divideCeil(kernels.size(), batch),
        [&](size_t i) {
          return applyFullConversion(
              ArrayRef(kernels).drop_front(i * batch).take_front(batch),
              legality, frozen);
        });
  }
};
} // namespace
