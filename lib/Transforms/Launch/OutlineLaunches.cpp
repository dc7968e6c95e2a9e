//===- OutlineLaunches.cpp - From gpu.launch to kernels -------------------===//

#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Transforms/Launch/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassManager.h"

namespace kabi {
#define GEN_PASS_DEF_OUTLINELAUNCHESPASS
#include "kabi/Transforms/Launch/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;
using LLVM::LLVMDialect;

static Attribute getArgumentAttr(Value value, StringRef name) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return {};
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function ? function.getArgAttr(argument.getArgNumber(), name)
                  : Attribute();
}

/// Returns the alignment of the aligned pointer of `memref`, if it is known.
static Attribute getAlignment(Value memref) {
  // These change the offset, and leave the pointer.
  while (isa_and_nonnull<memref::CastOp, memref::SubViewOp,
                         memref::ReinterpretCastOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp, memref::TransposeOp>(
      memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  if (auto alloc = memref.getDefiningOp<memref::AllocOp>())
    return alloc.getAlignmentAttr();
  return getArgumentAttr(memref, LLVMDialect::getAlignAttrName());
}

Value kabi::getViewedBuffer(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>()) {
    if (view.getViewDest() != memref)
      break;
    memref = view.getViewSource();
  }
  return memref;
}

static bool isAllocation(Value buffer) {
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp, gpu::AllocOp>(
      buffer.getDefiningOp());
}

/// Whether `buffer` cannot be another value's memory under a second name, as
/// what was loaded, chosen or returned can.
static bool isOrigin(Value buffer) {
  if (auto argument = dyn_cast<BlockArgument>(buffer))
    return argument.getOwner()->isEntryBlock() &&
           isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return isAllocation(buffer) || buffer.getDefiningOp<memref::GetGlobalOp>();
}

static bool mayHoldAddress(Value value) {
  return !isa<IntegerType, IndexType, FloatType, ComplexType,
              gpu::MMAMatrixType>(isa<VectorType>(value.getType())
                                      ? getElementTypeOrSelf(value)
                                      : value.getType());
}

namespace {
/// What a kernel does to memory.
struct Effects {
  explicit Effects(gpu::GPUFuncOp kernel) {
    kernel.getBody().walk([&](Operation *op) { add(op); });
  }

  void add(Operation *op);

  /// Whether it may reach memory by a way that is not understood.
  bool isOpaque = false;
  /// Whether a work-item may see what another wrote.
  bool synchronizes = false;
  DenseSet<Value> written;
};
} // namespace

void Effects::add(Operation *op) {
  for (Value result :
       llvm::make_filter_range(op->getResults(), mayHoldAddress)) {
    Value buffer = getViewedBuffer(result);
    isOpaque |= !isOrigin(buffer) &&
                !buffer.getDefiningOp<gpu::DynamicSharedMemoryOp>();
  }
  bool &isUnknown = isa_and_nonnull<gpu::GPUDialect>(op->getDialect())
                        ? synchronizes
                        : isOpaque;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface) {
    isUnknown |= !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
    return;
  }
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    if (!isa<MemoryEffects::Write>(effect.getEffect()))
      continue;
    if (!effect.getValue()) {
      isUnknown = true;
      continue;
    }
    Value buffer = getViewedBuffer(effect.getValue());
    isOpaque |= isa<BlockArgument>(buffer) && !isOrigin(buffer);
    written.insert(buffer);
    // Atomic operations both read and write.
    synchronizes |= interface.hasEffect<MemoryEffects::Read>();
  }
}

static void addFacts(gpu::LaunchFuncOp launch, gpu::GPUFuncOp kernel) {
  Effects effects(kernel);
  DenseMap<Value, unsigned> numViews;
  for (Value operand : launch.getKernelOperands())
    if (mayHoldAddress(operand))
      ++numViews[getViewedBuffer(operand)];
  bool isTransparent =
      !effects.isOpaque && llvm::all_of(numViews.keys(), isOrigin);

  for (auto [index, operand] : llvm::enumerate(launch.getKernelOperands())) {
    if (!isa<MemRefType>(operand.getType()))
      continue;
    if (Attribute align = getAlignment(operand))
      kernel.setArgAttr(index, LLVMDialect::getAlignAttrName(), align);
    Value buffer = getViewedBuffer(operand);
    if (isTransparent && numViews[buffer] == 1 &&
        (isAllocation(buffer) ||
         getArgumentAttr(buffer, LLVMDialect::getNoAliasAttrName())) &&
        !(effects.synchronizes &&
          effects.written.contains(kernel.getArgument(index))))
      kernel.setArgAttr(index, LLVMDialect::getNoAliasAttrName(),
                        UnitAttr::get(kernel.getContext()));
  }
}

/// Upstream's outlining leaves a kernel alone in a module, both named after the
/// function with its one launch. What that function declares of its arguments
/// holds for its kernel. What it allocates does not: others may launch it too.
static void addFactsAfterUpstream(ModuleOp module) {
  auto launches = getLaunches<gpu::LaunchFuncOp>(module);
  DenseMap<Attribute, unsigned> numLaunches;
  for (gpu::LaunchFuncOp launch : launches)
    ++numLaunches[launch.getKernelModuleName()];
  SymbolTableCollection symbols;
  for (gpu::LaunchFuncOp launch : launches) {
    auto host = launch->getParentOfType<FunctionOpInterface>();
    StringRef name = launch.getKernelName();
    if (!host || name != (host.getName() + "_kernel").str() ||
        !launch.getKernelModuleName().getValue().starts_with(name) ||
        numLaunches[launch.getKernelModuleName()] != 1)
      continue;
    auto kernel =
        symbols.lookupSymbolIn<gpu::GPUFuncOp>(module, launch.getKernel());
    if (kernel && !kernel.getArgAttrs() &&
        kernel.getNumArguments() == launch.getNumKernelOperands() &&
        llvm::all_of(launch.getKernelOperands(), [](Value operand) {
          return !mayHoldAddress(operand) ||
                 isa<BlockArgument>(getViewedBuffer(operand));
        }))
      addFacts(launch, kernel);
  }
}

namespace {
struct OutlineLaunches : kabi::impl::OutlineLaunchesPassBase<OutlineLaunches> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<gpu::LaunchOp> launches = getLaunches<gpu::LaunchOp>(module);
    addFactsAfterUpstream(module);
    if (launches.empty())
      return;
    // Upstream would outline those too, but into the wrong module.
    for (auto nested : module.getOps<ModuleOp>())
      if (nested
              .walk([](gpu::LaunchOp launch) -> WalkResult {
                return launch.emitOpError(
                    "is in a nested module, which must be "
                    "lowered before the one around it");
              })
              .wasInterrupted())
        return signalPassFailure();
    for (gpu::LaunchOp launch : launches) {
      if (!launch->getParentOfType<FunctionOpInterface>()) {
        launch.emitOpError("must be in a function to be outlined");
        return signalPassFailure();
      }
      if (!launch.getModule())
        (void)sinkOperationsIntoLaunchOp(launch, [](Operation *op) {
          return op->hasTrait<OpTrait::ConstantLike>();
        });
    }
    DenseSet<Attribute> made = nameKernels(launches);
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createGpuKernelOutliningPass());
    if (failed(runPipeline(passes, module)))
      return signalPassFailure();

    SymbolTableCollection symbols;
    for (auto launch : getLaunches<gpu::LaunchFuncOp>(module)) {
      if (!made.contains(launch.getKernelModuleName()))
        continue;
      auto kernel =
          symbols.lookupSymbolIn<gpu::GPUFuncOp>(module, launch.getKernel());
      kernel.setPrivate();
      addFacts(launch, kernel);
    }
  }

  /// Upstream would tell only their modules apart. Returns the new names.
  DenseSet<Attribute> nameKernels(ArrayRef<gpu::LaunchOp> launches) {
    SymbolTable symbols(getOperation());
    DenseSet<Attribute> made;
    DenseMap<Operation *, unsigned> counters;
    StringAttr moduleName;
    for (gpu::LaunchOp launch : launches) {
      if (launch.getModule())
        continue;
      auto host = launch->getParentOfType<FunctionOpInterface>();
      std::string stem = launch.getFunction()
                             ? launch.getFunction()->str()
                             : (host.getName() + "_kernel").str();
      auto name = StringAttr::get(&getContext(), stem);
      while (symbols.lookup(name) || !made.insert(name).second)
        name = StringAttr::get(&getContext(),
                               stem + "_" + Twine(counters[host]++));
      launch.setFunction(name.getValue());
      if (!moduleName)
        moduleName = name;
      launch.setModule(moduleName.getValue());
    }
    return made;
  }
};
} // namespace
