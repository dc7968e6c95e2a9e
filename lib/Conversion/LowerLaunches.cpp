//===- LowerLaunches.cpp - From source arguments to slots -----------------===//

#include "kabi/Conversion/HostValues.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Conversion/SharedLaunches.h"
#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Dialect/Signature.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace kabi {
#define GEN_PASS_DEF_LOWERLAUNCHESPASS
#include "kabi/Conversion/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

namespace {
/// What all launches of one kernel share.
struct Callee {
  explicit Callee(KernelOp kernel)
      : signature(kernel.getSignature()),
        readsStart(kernel.getSignature().size()) {
    DenseMap<Type, std::string> spellings;
    plan = describeKernel(kernel.getSignature(), kernel.getLayoutAttr(),
                          getSteps(kernel), spellings);
    kernel.walk([&](Operation *op) {
      if (auto read = dyn_cast<ReadOp>(op); read && read.getOffset() < 8)
        readsStart.set(read.getIndex());
      if (auto whole = dyn_cast<ArgOp>(op))
        readsStart.set(whole.getIndex());
      if (auto implicit = dyn_cast<ImplicitOp>(op);
          implicit && implicit.getField() == Implicit::SegmentPtr)
        readsStart.set();
    });
  }

  Signature signature;
  plan::Kernel plan;
  /// The arguments whose first 8 bytes may be read. For a memref, they hold the
  /// allocated pointer.
  BitVector readsStart;
};
} // namespace

/// Returns what `buildEntries` makes its operands from, in a form to compare.
static auto describeOperands(KernelOp kernel) {
  plan::Kernel plan = Callee(kernel).plan;
  // Offsets are the runtime's concern, unless an operand holds several slots.
  uint32_t offsetMask = plan.abi == plan::Abi::Precompute ? UINT32_MAX : 0;
  std::vector<std::array<uint32_t, 5>> slots;
  for (const plan::Slot &slot : plan.slots)
    slots.push_back({slot.offset & offsetMask, slot.size, slot.argument,
                     slot.argumentOffset, uint32_t(slot.extension)});
  std::vector<std::array<uint32_t, 3>> computed, entries;
  for (const auto &[offset, size, step] : plan.computedSlots)
    computed.push_back({offset, size, step});
  for (plan::Entry entry : getEntries(plan))
    entries.push_back({entry.offset & offsetMask, entry.size, !entry.slot});
  return std::tuple(plan::getSymbolSuffix(plan.abi), slots, plan.steps,
                    computed, entries);
}

bool kabi::takeSameOperands(const KernelCopies &copies) {
  return llvm::all_equal(llvm::map_to_vector<2>(copies, describeOperands));
}

/// Returns an operand for each explicit entry of the metadata.
static SmallVector<Value> buildEntries(OpBuilder &builder, LaunchOp launch,
                                       KernelOp kernel, const Callee &callee) {
  Location loc = launch.getLoc();
  SmallVector<ParameterSource> sources = getParameterSources(launch, kernel);
  DenseMap<unsigned, SmallVector<Value>> descriptors;
  auto read = [&](const plan::Slot &slot) {
    auto [value, isAddress, field] = sources[slot.argument];
    if (isAddress)
      return loadBytes(builder, loc, value, slot.argumentOffset, slot.size);
    if (field) {
      unsigned memref =
          callee.signature.getParameters()[slot.argument].argument;
      SmallVector<Value> &fields = descriptors[memref];
      if (fields.empty())
        fields = unpackMemRef(builder, loc, value, callee.readsStart[memref]);
      value = fields[*field];
    }
    value = toStorage(builder, loc, value);
    return slot.extension == plan::Extension::None
               ? extractBytes(builder, loc, value, slot.argumentOffset,
                              slot.size)
               : resizeInteger(builder, loc, value, 32,
                               Extension(slot.extension));
  };

  SmallVector<Value> steps = buildSteps(builder, loc, callee.plan.steps, read);
  std::map<uint32_t, Value> merged;
  for (const auto &[offset, size, step] : callee.plan.computedSlots)
    merged[offset] = resizeInteger(builder, loc, steps[step], 8 * size);
  for (const plan::Slot &slot : callee.plan.slots)
    if (slot.size && callee.plan.abi == plan::Abi::Precompute)
      merged[slot.offset] = read(slot);
  return llvm::map_to_vector(getEntries(callee.plan), [&](plan::Entry entry) {
    if (entry.slot)
      return read(*entry.slot);
    return joinBytes(builder, loc,
                     {merged.lower_bound(entry.offset),
                      merged.lower_bound(entry.offset + entry.size)});
  });
}

static gpu::KernelDim3 buildSizes(OpBuilder &builder, LaunchOp launch,
                                  ValueRange sizes) {
  // Upstream hands an i32 size to a call that takes an i64, and drops the
  // stream of a launch that it has to convert.
  auto adapt = [&](Value size) {
    return size.getType().isIndex() && !launch.getStream()
               ? size
               : widenSize(builder, launch.getLoc(), size);
  };
  return {adapt(sizes[0]), adapt(sizes[1]), adapt(sizes[2])};
}

static bool runsOncePerCall(Operation *op) {
  return isa<FunctionOpInterface>(op->getParentOp()) &&
         op->getBlock()->isEntryBlock();
}

namespace {
struct LowerLaunch : OpRewritePattern<LaunchOp> {
  LowerLaunch(MLIRContext *context, SymbolTableCollection &symbols,
              ArrayRef<KernelCopies> shared = {})
      : OpRewritePattern(context), symbols(symbols) {
    for (const KernelCopies &copies : shared) {
      Callee &first = getCallee(copies.front());
      for (KernelOp other : llvm::drop_begin(copies))
        first.readsStart |= Callee(other).readsStart;
    }
  }

  Callee &getCallee(KernelOp kernel) const {
    return callees.try_emplace(kernel, kernel).first->second;
  }

  LogicalResult matchAndRewrite(LaunchOp launch,
                                PatternRewriter &rewriter) const override {
    SymbolRefAttr symbol = launch.getKernel();
    auto kernel = symbols.lookupNearestSymbolFrom<KernelOp>(launch, symbol);
    if (!kernel.getLayout() || symbol.getNestedReferences().size() != 1)
      return rewriter.notifyMatchFailure(
          launch, "the kernel has no layout, or is in another module");
    SmallVector<Value> operands =
        buildEntries(rewriter, launch, kernel, getCallee(kernel));
    gpu::KernelDim3 blocks = buildSizes(rewriter, launch, launch.getBlocks());
    gpu::KernelDim3 threads = buildSizes(rewriter, launch, launch.getThreads());
    std::optional<gpu::KernelDim3> clusters;
    if (!launch.getClusters().empty())
      clusters = buildSizes(rewriter, launch, launch.getClusters());

    // Upstream's translation allocates the operands where the launch stands.
    Location loc = launch.getLoc();
    Value stack;
    if (!runsOncePerCall(launch))
      stack = LLVM::StackSaveOp::create(
          rewriter, loc, rewriter.getType<LLVM::LLVMPointerType>());
    auto exported = FlatSymbolRefAttr::get(
        getContext(), kernel.getExportedName(kernel.getLayoutAttr().getAbi()));
    Value token = launch.getAsyncToken();
    auto lowered = gpu::LaunchFuncOp::create(
        rewriter, loc, SymbolRefAttr::get(symbol.getRootReference(), exported),
        blocks, threads, launch.getDynamicLds(), operands,
        token ? token.getType() : Type(), launch.getAsyncDependencies(),
        clusters);
    if (launch.getStream())
      lowered.getAsyncObjectMutable().assign(launch.getStream());
    lowered->setDiscardableAttrs(launch->getDiscardableAttrDictionary());
    if (stack)
      LLVM::StackRestoreOp::create(rewriter, loc, stack);
    rewriter.replaceOp(launch, lowered);
    return success();
  }

  SymbolTableCollection &symbols;
  mutable DenseMap<KernelOp, Callee> callees;
};
} // namespace

void kabi::populateLowerLaunchPatterns(RewritePatternSet &patterns,
                                       SymbolTableCollection &symbols) {
  patterns.add<LowerLaunch>(patterns.getContext(), symbols);
}

LogicalResult kabi::lowerLaunches(ModuleOp module,
                                  ArrayRef<KernelCopies> shared) {
  SymbolTableCollection symbols;
  SmallVector<Operation *> launches;
  for (LaunchOp launch : getLaunches<LaunchOp>(module)) {
    auto kernel = symbols.lookupSymbolIn<KernelOp>(module, launch.getKernel());
    if (!getTarget(kernel))
      continue;
    if (launch.getKernel().getNestedReferences().size() != 1)
      return launch.emitOpError(
          "must be in the builtin.module that holds its gpu.module");
    if (!kernel.getLayout())
      return kernel.emitOpError("has no layout; run kabi-assign-layout first");
    launches.push_back(launch);
  }
  if (launches.empty())
    return success();

  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  UnitAttr::get(module.getContext()));
  RewritePatternSet patterns(module.getContext());
  patterns.add<LowerLaunch>(module.getContext(), symbols, shared);
  return applyOpPatternsGreedily(launches, std::move(patterns));
}

namespace {
struct LowerLaunches : kabi::impl::LowerLaunchesPassBase<LowerLaunches> {
  void runOnOperation() override {
    if (failed(lowerLaunches(getOperation())))
      return signalPassFailure();
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    passes.addPass(createConvertToLLVMPass());
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      if (getTarget(module) && failed(runPipeline(passes, module)))
        return signalPassFailure();
  }
};
} // namespace
