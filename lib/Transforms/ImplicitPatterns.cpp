//===- ImplicitPatterns.cpp - Raising and placing implicit reads ----------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-resolve-implicit-arguments"
ALWAYS_ENABLED_STATISTIC(numRaised, "Sizes and loads raised");

namespace {
/// What holds for the kernels of a module, any of which may call a function.
struct CallerFacts {
  bool haveUniformGroups = true;
  bool mayPreserve = false;
};

struct Settings {
  TargetAttr target;
  CallerFacts callers;

  bool hasUniformGroups(Operation *op) const {
    auto kernel = op->getParentOfType<KernelOp>();
    return kernel ? kabi::hasUniformGroups(kernel) : callers.haveUniformGroups;
  }
  bool mayPreserve(Operation *op) const {
    auto kernel = op->getParentOfType<KernelOp>();
    return kernel ? kernel.getMode() == Abi::Preserve : callers.mayPreserve;
  }
};

/// Builds arithmetic on the sizes of one dimension, in 32 bits.
struct SizeBuilder {
  Value read(Implicit x) {
    Value field = ImplicitOp::create(builder, loc, inDimension(x, dimension));
    return resizeInteger(builder, loc, field, 32);
  }
  template <typename OpT, typename... Operands>
  Value apply(Operands... operands) {
    return OpT::create(builder, loc, operands...);
  }

  Value getLocalSize() {
    if (isUniform)
      return read(Implicit::GroupSizeX);
    Type i32 = builder.getI32Type();
    Value id = dimension == 0   ? apply<ROCDL::BlockIdXOp>(i32)
               : dimension == 1 ? apply<ROCDL::BlockIdYOp>(i32)
                                : apply<ROCDL::BlockIdZOp>(i32);
    Value isWhole = apply<LLVM::ICmpOp>(LLVM::ICmpPredicate::ult, id,
                                        read(Implicit::BlockCountX));
    Value size = read(Implicit::GroupSizeX);
    return apply<LLVM::SelectOp>(isWhole, size, read(Implicit::RemainderX));
  }

  Value getNumGroups() {
    Value whole = read(Implicit::BlockCountX);
    if (isUniform)
      return whole;
    Value one = createInteger(builder, loc, 32, 1);
    Value partial = apply<LLVM::UMinOp>(read(Implicit::RemainderX), one);
    return apply<LLVM::AddOp>(whole, partial);
  }

  Value getGridSize() {
    Value count = read(Implicit::BlockCountX);
    Value size = apply<LLVM::MulOp>(count, read(Implicit::GroupSizeX));
    return isUniform ? size
                     : apply<LLVM::AddOp>(size, read(Implicit::RemainderX));
  }

  template <typename OpT>
  Value divideGrid() {
    Value grid = read(Implicit::GridSizeX);
    return apply<OpT>(grid, read(Implicit::WorkgroupSizeX));
  }

  OpBuilder &builder;
  Location loc;
  unsigned dimension;
  bool isUniform;
};

/// A request for the size of the current group, or for the number of groups.
struct SizeQuery {
  bool isLocalSize;
  unsigned dimension;
};
} // namespace

static std::optional<SizeQuery> matchSizeQuery(Operation *op) {
  using Result = std::optional<SizeQuery>;
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case<gpu::BlockDimOp, gpu::GridDimOp>([&](auto size) {
        return SizeQuery{isa<gpu::BlockDimOp>(op),
                         unsigned(size.getDimension())};
      })
      .Case([](ROCDL::BlockDimXOp) { return SizeQuery{true, 0}; })
      .Case([](ROCDL::BlockDimYOp) { return SizeQuery{true, 1}; })
      .Case([](ROCDL::BlockDimZOp) { return SizeQuery{true, 2}; })
      .Case([](ROCDL::GridDimXOp) { return SizeQuery{false, 0}; })
      .Case([](ROCDL::GridDimYOp) { return SizeQuery{false, 1}; })
      .Case([](ROCDL::GridDimZOp) { return SizeQuery{false, 2}; })
      .Case([](LLVM::CallOp call) -> Result {
        bool isLocalSize = call.getCallee() == "__ockl_get_local_size";
        APInt dimension;
        if ((!isLocalSize && call.getCallee() != "__ockl_get_num_groups") ||
            call.getNumOperands() != 1 || call.getNumResults() != 1 ||
            !matchPattern(call.getOperand(0), m_ConstantInt(&dimension)) ||
            dimension.ugt(2))
          return std::nullopt;
        return SizeQuery{isLocalSize, unsigned(dimension.getZExtValue())};
      })
      .Default(std::nullopt);
}

static Value callIntrinsic(OpBuilder &builder, Location loc, StringRef name,
                           Type type) {
  return LLVM::CallIntrinsicOp::create(builder, loc, type,
                                       builder.getStringAttr(name), {})
      .getResult(0);
}

/// Computes a field that code object v4 lacks from what it has, if that can be
/// done.
static Value deriveForV4(OpBuilder &builder, ImplicitOp op, TargetAttr target) {
  Location loc = op.getLoc();
  auto loadPacket = [&](unsigned offset) -> Value {
    Value packet = ImplicitOp::create(builder, loc, Implicit::DispatchPtr);
    return LLVM::LoadOp::create(builder, loc, op.getType(),
                                offsetPointer(builder, loc, packet, offset));
  };
  switch (op.getField()) {
  case Implicit::GridDims: {
    // An extended packet has its format there.
    if (target.getChipInfo().hasClusters)
      return {};
    Value setup = loadPacket(SetupOffset);
    return LLVM::AndOp::create(builder, loc, setup,
                               createInteger(builder, loc, 16, 3));
  }
  case Implicit::DynamicLdsSize: {
    Value total = loadPacket(GroupSegmentSizeOffset);
    return LLVM::SubOp::create(builder, loc, total,
                               callIntrinsic(builder, loc,
                                             "llvm.amdgcn.groupstaticsize",
                                             op.getType()));
  }
  case Implicit::QueuePtr:
    return castPointer(
        builder, loc,
        callIntrinsic(builder, loc, "llvm.amdgcn.queue.ptr",
                      builder.getType<LLVM::LLVMPointerType>(ConstantSpace)),
        GlobalSpace);
  default:
    return {};
  }
}

namespace {
struct RaiseSizeQuery : RewritePattern {
  RaiseSizeQuery(MLIRContext *context, Settings settings)
      : RewritePattern(MatchAnyOpTypeTag(), 1, context), settings(settings) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    std::optional<SizeQuery> query = matchSizeQuery(op);
    if (!query || !op->getResult(0).getType().isIntOrIndex())
      return failure();
    Location loc = op->getLoc();
    SizeBuilder sizes{rewriter, loc, query->dimension,
                      settings.hasUniformGroups(op)};
    Value size =
        query->isLocalSize ? sizes.getLocalSize() : sizes.getNumGroups();
    Type type = op->getResult(0).getType();
    size = resizeInteger(
        rewriter, loc, size,
        (type.isIndex() ? getIndexType(op) : type).getIntOrFloatBitWidth());
    if (type.isIndex())
      rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(op, type, size);
    else
      rewriter.replaceOp(op, size);
    ++numRaised;
    return success();
  }

  Settings settings;
};

/// A load of named fields through the implicit block or the dispatch packet.
struct RaiseLoad : OpRewritePattern<LLVM::LoadOp> {
  RaiseLoad(MLIRContext *context, BlockFormat format)
      : OpRewritePattern(context), format(format) {}

  LogicalResult matchAndRewrite(LLVM::LoadOp load,
                                PatternRewriter &rewriter) const override {
    auto [base, offset] = stripConstantSteps(load.getAddr());
    auto pointer = base.getDefiningOp<ImplicitOp>();
    Type type = load.getType();
    if (!pointer || load.getVolatile_() || getNumMembers(type) ||
        llvm::errorToBool(tryGetTypeLayout(type).takeError()))
      return failure();
    auto pieces = getImplicitPieces(pointer.getField(), offset,
                                    getTypeLayout(type).getStoreSize(), format);
    if (pieces.empty())
      return rewriter.notifyMatchFailure(load, "reads bytes with no name");
    rewriter.replaceOp(
        load, readImplicitPieces(rewriter, load.getLoc(), pieces, type));
    ++numRaised;
    return success();
  }

  BlockFormat format;
};

/// Takes a size from where the target has it, or from what the kernel declares.
struct PlaceField : OpRewritePattern<ImplicitOp> {
  PlaceField(MLIRContext *context, Settings settings)
      : OpRewritePattern(context), settings(settings) {}

  LogicalResult matchAndRewrite(ImplicitOp op,
                                PatternRewriter &rewriter) const override {
    Value value =
        op.getField() <= Implicit::RemainderZ || isPacketField(op.getField())
            ? placeSize(op, rewriter)
        : isV4() ? deriveForV4(rewriter, op, settings.target)
                 : Value();
    if (!value)
      return failure();
    if (auto integer = dyn_cast<IntegerType>(op.getType()))
      value = resizeInteger(rewriter, op.getLoc(), value, integer.getWidth());
    rewriter.replaceOp(op, value);
    return success();
  }

  bool isV4() const { return settings.target.getCodeObjectVersion() < 5; }

  Value placeSize(ImplicitOp op, OpBuilder &builder) const {
    Implicit first = isPacketField(op.getField()) ? Implicit::WorkgroupSizeX
                                                  : Implicit::BlockCountX;
    unsigned dimension = (unsigned(op.getField()) - unsigned(first)) % 3;
    auto x = Implicit(unsigned(op.getField()) - dimension);
    SizeBuilder sizes{builder, op.getLoc(), dimension,
                      settings.hasUniformGroups(op)};

    auto kernel = op->getParentOfType<KernelOp>();
    auto required =
        kernel ? kernel.getRequiredGroupSize() : ArrayRef<int32_t>();
    if (!required.empty() &&
        (x == Implicit::GroupSizeX || x == Implicit::WorkgroupSizeX))
      return createInteger(builder, op.getLoc(), 16, required[dimension]);
    if (x == Implicit::RemainderX && sizes.isUniform)
      return createInteger(builder, op.getLoc(), 16, 0);

    if (isV4())
      return x == Implicit::BlockCountX  ? sizes.divideGrid<LLVM::UDivOp>()
             : x == Implicit::RemainderX ? sizes.divideGrid<LLVM::URemOp>()
             : x == Implicit::GroupSizeX ? sizes.read(Implicit::WorkgroupSizeX)
                                         : Value();
    // In `preserve` one hidden field would bring the whole block with it.
    if (settings.mayPreserve(op))
      return {};
    return x == Implicit::WorkgroupSizeX ? sizes.read(Implicit::GroupSizeX)
           : x == Implicit::GridSizeX    ? sizes.getGridSize()
                                         : Value();
  }

  Settings settings;
};
} // namespace

static LogicalResult raiseIntrinsic(Operation *call, StringRef name,
                                    PatternRewriter &rewriter) {
  std::optional<Implicit> field = getImplicitOfIntrinsic(name);
  if (!field ||
      !llvm::equal(call->getResultTypes(),
                   ArrayRef(getImplicitType(call->getContext(), *field))))
    return failure();
  rewriter.replaceOpWithNewOp<ImplicitOp>(call, *field);
  return success();
}

void kabi::populatePlaceImplicitPatterns(RewritePatternSet &patterns,
                                         gpu::GPUModuleOp module) {
  CallerFacts callers;
  for (auto kernel : module.getOps<KernelOp>()) {
    callers.haveUniformGroups &= kabi::hasUniformGroups(kernel);
    callers.mayPreserve |= kernel.getMode() == Abi::Preserve;
  }
  patterns.add<RaiseSizeQuery, PlaceField>(
      patterns.getContext(), Settings{getTarget(module), callers});
}

void kabi::populateRaiseImplicitLoadPatterns(RewritePatternSet &patterns,
                                             BlockFormat format) {
  patterns.add<RaiseLoad>(patterns.getContext(), format);
  patterns.add(+[](LLVM::CallIntrinsicOp call, PatternRewriter &rewriter) {
    return raiseIntrinsic(call, call.getIntrin(), rewriter);
  });
  patterns.add(+[](LLVM::CallOp call, PatternRewriter &rewriter) {
    return raiseIntrinsic(call, call.getCallee().value_or(""), rewriter);
  });
}
