//===- FoldArguments.cpp - Using what all launches agree on ---------------===//

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Launch/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/MapVector.h"

namespace kabi {
#define GEN_PASS_DEF_FOLDARGUMENTSPASS
#include "kabi/Transforms/Launch/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-fold-arguments"
ALWAYS_ENABLED_STATISTIC(numFolded, "Reads on which all launches agree");

/// Returns what a read of `type` at `offset` finds in `constant`, or null.
static Value readConstant(OpBuilder &builder, Location loc, Attribute constant,
                          unsigned offset, Type type) {
  auto integer = dyn_cast<IntegerAttr>(constant);
  if (!integer)
    return LLVM::ZeroOp::create(builder, loc, type);
  if (isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type))
    return {};
  unsigned width = getTypeLayout(type).bits, shift = 8 * offset;
  APInt bits =
      integer.getValue().zextOrTrunc(shift + width).extractBits(width, shift);
  return fromBits(builder, loc,
                  LLVM::ConstantOp::create(builder, loc,
                                           builder.getIntegerType(width), bits),
                  0, type);
}

namespace {
/// `OpT` is `ReadOp` or `ExtendedOp`.
template <typename OpT>
struct FoldRead : OpRewritePattern<OpT> {
  FoldRead(MLIRContext *context, const Agreement &agreement)
      : OpRewritePattern<OpT>(context), agreement(agreement) {}

  LogicalResult matchAndRewrite(OpT op,
                                PatternRewriter &rewriter) const override {
    Value value = fold(op, rewriter);
    if (!value)
      return rewriter.notifyMatchFailure(op, "the launches differ");
    rewriter.replaceOp(op, value);
    ++numFolded;
    return success();
  }

  Value fold(ReadOp op, OpBuilder &builder) const {
    return fold(op, op.getOffset(), op.getType(), builder);
  }

  Value fold(ExtendedOp op, OpBuilder &builder) const {
    Value narrow =
        fold(op, 0, getTypeLayout(op.getSource().getType()).storage, builder);
    return narrow ? resizeInteger(builder, op.getLoc(), narrow, 32,
                                  op.getExtension())
                  : Value();
  }

  /// Returns what stands for these bytes of an argument, or null.
  Value fold(OpT op, unsigned offset, Type type, OpBuilder &builder) const {
    const Signature &signature = agreement.signature;
    unsigned index = *signature.findParameter(op.getIndex(), offset, 0);
    offset -= signature.getParameters()[index].offsetInArgument;
    const ParameterFact &fact = agreement.facts[index];
    if (fact.constant)
      return readConstant(builder, op.getLoc(), fact.constant, offset, type);
    if (!fact.sameAs)
      return {};
    const Parameter &twin = signature.getParameters()[*fact.sameAs];
    return ReadOp::create(builder, op.getLoc(), type, twin.argument,
                          twin.offsetInArgument + offset);
  }

  const Agreement &agreement;
};

/// Knows which kernels of a module may be launched from out of view.
class Exposure {
public:
  explicit Exposure(ModuleOp module) {
    // A nested module's name lets the code around it reach inside.
    isOpen = module->getParentOp() && module.getSymName();
    addUses(module.getBodyRegion(), nullptr);
    for (auto kernels : module.getOps<gpu::GPUModuleOp>())
      addUses(kernels.getBodyRegion(), kernels.getSymNameAttr());
  }

  /// Returns why `kernel` may have other launches, or nothing if it has none.
  StringRef explain(KernelOp kernel) const {
    auto parent = cast<gpu::GPUModuleOp>(kernel->getParentOp());
    if (kernel.isPublic() && parent.isPublic())
      return "the kernel is public";
    if (isOpen && !kernel.isPrivate() && !parent.isPrivate())
      return "the kernel is visible outside this module";
    if (hasUnknownUses || used.contains({parent.getSymNameAttr(), nullptr}) ||
        used.contains({parent.getSymNameAttr(), kernel.getSymNameAttr()}))
      return "something else refers to the kernel or its module";
    return {};
  }

private:
  /// `within` names the `gpu.module` whose body is `region`, if one is.
  void addUses(Region &region, StringAttr within) {
    std::optional<SymbolTable::UseRange> uses =
        SymbolTable::getSymbolUses(&region);
    if (!uses) {
      hasUnknownUses = true;
      return;
    }
    for (const SymbolTable::SymbolUse &use : *uses) {
      SymbolRefAttr symbol = use.getSymbolRef();
      if (within)
        used.insert({within, symbol.getLeafReference()});
      else if (isa<FlatSymbolRefAttr>(symbol))
        used.insert({symbol.getRootReference(), nullptr});
      else if (!isa<LaunchOp>(use.getUser()))
        used.insert({symbol.getRootReference(), symbol.getLeafReference()});
    }
  }

  bool isOpen;
  bool hasUnknownUses = false;
  /// Names of a module and of a kernel in it; null stands for all its kernels.
  DenseSet<std::pair<StringAttr, StringAttr>> used;
};
} // namespace

void kabi::populateFoldArgumentPatterns(RewritePatternSet &patterns,
                                        const Agreement &agreement) {
  patterns.add<FoldRead<ReadOp>, FoldRead<ExtendedOp>>(patterns.getContext(),
                                                       agreement);
}

static bool isFoldable(const ParameterFact &fact) {
  return fact.constant || fact.sameAs;
}

static void explainKeptArguments(KernelOp kernel, const Agreement &agreement,
                                 StringRef exposure) {
  ArrayRef<Parameter> parameters = agreement.signature.getParameters();
  std::optional<unsigned> explained;
  for (auto [parameter, fact] : llvm::zip_equal(parameters, agreement.facts)) {
    std::optional<unsigned> twin =
        fact.sameAs ? fact.sameAs : fact.conflictsWith;
    // Static fields of a memref are constants anyway.
    bool isMemRef = isa<MemRefType>(
        agreement.signature.getArgument(parameter.argument).getType());
    if (explained == parameter.argument ||
        !(twin || (fact.constant && !isMemRef)) ||
        (exposure.empty() && isFoldable(fact)))
      continue;
    explained = parameter.argument;
    remarkDeclined(
        kernel, "fold-arguments",
        describeArgument(kernel, parameter.argument) +
            (twin ? " equals " +
                        describeArgument(kernel, parameters[*twin].argument)
                  : " is one constant") +
            " at every launch in view, but " +
            (exposure.empty() ? "their attributes differ" : exposure));
  }
}

static LogicalResult foldArguments(KernelOp kernel,
                                   const Agreement &agreement) {
  RewritePatternSet patterns(kernel.getContext());
  populateExpandAccessPatterns(patterns);
  populateSplitReadPatterns(patterns);
  populateFoldArgumentPatterns(patterns, agreement);
  // A constant may decide a branch, and so leave more arguments unread.
  SetVector<RegisteredOperationName> branches;
  kernel.walk([&](Operation *op) {
    if (isa<BranchOpInterface, RegionBranchOpInterface>(op))
      branches.insert(*op->getRegisteredInfo());
  });
  for (RegisteredOperationName name : branches)
    name.getCanonicalizationPatterns(patterns, kernel.getContext());
  return applyPatterns(kernel, std::move(patterns));
}

namespace {
struct FoldArguments : kabi::impl::FoldArgumentsPassBase<FoldArguments> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    llvm::MapVector<KernelOp, SmallVector<LaunchOp>> launches;
    for (LaunchOp launch : getLaunches<LaunchOp>(getOperation()))
      // The kernels of a nested module have launches of their own.
      if (launch.getKernel().getNestedReferences().size() == 1)
        launches[symbols.lookupSymbolIn<KernelOp>(getOperation(),
                                                  launch.getKernel())]
            .push_back(launch);
    if (launches.empty())
      return markAllAnalysesPreserved();

    Exposure exposure(getOperation());
    for (auto &[kernel, sites] : launches) {
      Agreement agreement(kernel, sites);
      // The slots of a layout serve the reads that there were.
      StringRef obstacle =
          kernel.getLayout() ? "the kernel has its layout"
          : getIndexType(kernel).getWidth() < 64
              ? "upstream would fold its 32-bit index at 64 bits"
              : exposure.explain(kernel);
      if (wantsRemarks(kernel))
        explainKeptArguments(kernel, agreement, obstacle);
      if (obstacle.empty() && llvm::any_of(agreement.facts, isFoldable) &&
          failed(foldArguments(kernel, agreement)))
        return signalPassFailure();
    }
  }
};
} // namespace
