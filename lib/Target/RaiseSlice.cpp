//===- RaiseSlice.cpp - A kernel's slice as operations --------------------===//

#include "SourceSignature.h"
#include "Units.h"
#include "kabi/Dialect/Builders.h"
#include "kabi/LLVMIR/Cut.h"
#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Patterns.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace mlir;
using namespace kabi;

static void raiseFlags(const llvm::Instruction &source, Operation *op) {
  using Flags = LLVM::IntegerOverflowFlags;
  if (auto flags = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op))
    flags.setOverflowFlags(
        (source.hasNoSignedWrap() ? Flags::nsw : Flags::none) |
        (source.hasNoUnsignedWrap() ? Flags::nuw : Flags::none));
  if (auto flag = dyn_cast<LLVM::ExactFlagInterface>(op))
    flag.setIsExact(source.isExact());
  if (auto flag = dyn_cast<LLVM::DisjointFlagInterface>(op))
    flag.setIsDisjoint(cast<llvm::PossiblyDisjointInst>(source).isDisjoint());
  if (auto flag = dyn_cast<LLVM::NonNegFlagInterface>(op))
    flag.setNonNeg(source.hasNonNeg());
}

namespace {
struct SliceRaiser {
  Value lookUp(llvm::Value *value);
  Operation *raise(llvm::Instruction &source);

  OpBuilder builder;
  Location loc;
  TypeImporter &types;
  DenseMap<llvm::Value *, Value> values{};
};
} // namespace

Value SliceRaiser::lookUp(llvm::Value *value) {
  if (!isa<llvm::Constant>(value))
    return values.at(value);
  Type type = types.translateType(value->getType());
  if (auto *integer = dyn_cast<llvm::ConstantInt>(value))
    return LLVM::ConstantOp::create(builder, loc, type, integer->getValue());
  return LLVM::ZeroOp::create(builder, loc, type);
}

Operation *SliceRaiser::raise(llvm::Instruction &source) {
  auto *call = dyn_cast<llvm::CallInst>(&source);
  auto operands = llvm::map_to_vector(
      llvm::drop_end(source.operands(), call != nullptr),
      [&](llvm::Value *operand) { return lookUp(operand); });
  if (isa<llvm::MemCpyInst>(source))
    return LLVM::MemcpyOp::create(builder, loc, operands[0], operands[1],
                                  operands[2], /*isVolatile=*/false);
  Type type = types.translateType(source.getType());
  if (auto *object = dyn_cast<llvm::AllocaInst>(&source))
    return LLVM::AllocaOp::create(
        builder, loc, type, types.translateType(object->getAllocatedType()),
        operands[0], object->getAlign().value());
  if (auto *load = dyn_cast<llvm::LoadInst>(&source))
    return LLVM::LoadOp::create(builder, loc, type, operands[0],
                                load->getAlign().value());
  if (auto *step = dyn_cast<llvm::GetElementPtrInst>(&source))
    return LLVM::GEPOp::create(
        builder, loc, type, types.translateType(step->getSourceElementType()),
        operands[0], ValueRange(operands).drop_front(),
        LLVM::GEPNoWrapFlags(step->getNoWrapFlags().getRaw()));
  if (auto *compare = dyn_cast<llvm::ICmpInst>(&source))
    return LLVM::ICmpOp::create(
        builder, loc,
        *LLVM::symbolizeICmpPredicate(
            llvm::CmpInst::getPredicateName(compare->getPredicate())),
        operands[0], operands[1]);
  if (call && operands.empty())
    return ImplicitOp::create(
        builder, loc,
        *getImplicitOfIntrinsic(call->getCalledFunction()->getName()));

  if (call && !call->getIntrinsicID())
    return builder.create(
        loc,
        builder.getStringAttr(
            call->getCalledOperand()->getName().split(' ').first),
        operands, type);

  // The rest have operations of their own names.
  std::string name =
      call ? "llvm.intr." + llvm::Intrinsic::getBaseName(call->getIntrinsicID())
                                .rsplit('.')
                                .second.str()
           : "llvm." + std::string(source.getOpcodeName());
  Operation *op =
      builder.create(loc, builder.getStringAttr(name), operands, type);
  raiseFlags(source, op);
  return op;
}

/// Adds what the optimiser inferred of pointer arguments to the signature.
static void addInferredFacts(llvm::Function &slice, BodyOp body) {
  auto kernel = body->getParentOfType<KernelOp>();
  Builder builder(kernel);
  auto signature = llvm::to_vector(kernel.getSignature());
  for (auto [parameter, read] :
       llvm::zip_equal(slice.args(), getSoleReads(body.getValues()))) {
    if (!read || !parameter.getType()->isPointerTy())
      continue;
    NamedAttrList attrs(read.getSource().getAttrs());
    for (NamedAttribute fact : importAttributes(parameter, builder))
      attrs.set(fact.getName(), fact.getValue());
    signature[read.getIndex()] = read.getSource().withAttrs(attrs);
  }
  kernel.setSignatureAttr(builder.getArrayAttr(signature));
}

static ArrayAttr getReads(const Cut &cut, Builder &builder) {
  auto clamp = [](const APInt &offset) {
    return std::clamp<int64_t>(offset.getSExtValue(), INT32_MIN, INT32_MAX - 1);
  };
  SmallVector<Attribute> extents;
  for (auto [index, operand] : llvm::enumerate(cut.operands)) {
    auto found = cut.reads.find(operand);
    if (found == cut.reads.end())
      continue;
    const llvm::ConstantRange &range = found->second;
    extents.push_back(
        range.isEmptySet()
            ? builder.getAttr<ExtentAttr>(index, 0, 0)
            : builder.getAttr<ExtentAttr>(index, clamp(range.getSignedMin()),
                                          clamp(range.getSignedMax()) + 1));
  }
  return extents.empty() ? nullptr : builder.getArrayAttr(extents);
}

/// Returns the implicit argument that a parameter or a load of the slice is.
static std::optional<Implicit> getField(const llvm::Value &value, BodyOp body) {
  if (const auto *parameter = dyn_cast<llvm::Argument>(&value)) {
    auto read =
        body.getOperand(parameter->getArgNo()).getDefiningOp<ImplicitOp>();
    return read ? std::optional(read.getField()) : std::nullopt;
  }
  const auto *load = dyn_cast<llvm::LoadInst>(&value);
  if (!load)
    return std::nullopt;
  APInt offset(64, 0);
  const auto *call = dyn_cast<llvm::CallInst>(
      load->getPointerOperand()->stripAndAccumulateConstantOffsets(
          load->getDataLayout(), offset, /*AllowNonInbounds=*/true));
  if (!call)
    return std::nullopt;
  auto pieces = getImplicitPieces(
      *getImplicitOfIntrinsic(call->getCalledFunction()->getName()),
      offset.getSExtValue(),
      load->getDataLayout().getTypeStoreSize(load->getType()),
      getBlockFormat(*load->getModule()));
  return pieces.size() == 1 && !pieces[0].offsetInField &&
                 load->getType()->isIntegerTy(8 *
                                              getImplicitSize(pieces[0].field))
             ? std::optional(pieces[0].field)
             : std::nullopt;
}

/// Whether the mode and the code of `kernel` let its host compute for it.
static bool mayPrecompute(llvm::Function &kernel, BodyOp body,
                          UseSummarizer &summarizer) {
  auto op = body->getParentOfType<KernelOp>();
  return op.getMode() == Abi::Precompute && !op.getLayout() &&
         getTarget(op).getOptLevel() != 0 &&
         !hasAny(summarizer.summarize(kernel),
                 Uses::SegmentPtr | Uses::DispatchId);
}

static Cut cutForHost(llvm::Function &kernel, BodyOp body) {
  auto isKnownToHost = [&](const llvm::Argument &parameter) {
    return isHostRead(body.getOperand(parameter.getArgNo()).getDefiningOp());
  };
  auto isGroupSize = [&](const llvm::Value &value) {
    std::optional<Implicit> field = getField(value, body);
    return field && ((*field >= Implicit::GroupSizeX &&
                      *field <= Implicit::RemainderZ) ||
                     (*field >= Implicit::WorkgroupSizeX &&
                      *field <= Implicit::WorkgroupSizeZ));
  };
  HostFacts facts{isKnownToHost, isGroupSize,
                  getTarget(body).getChipInfo().hasSignedOffsets ? 31U : 32U};
  return cutKernel(kernel, &facts);
}

static_assert(int(GeneralPath) == BodyOp::General &&
              int(FastPath) == BodyOp::Fast);

static Cut raiseSlice(llvm::Function &kernel, BodyOp body, bool precomputes,
                      TypeImporter &types) {
  addInferredFacts(kernel, body);
  Cut cut = precomputes ? cutForHost(kernel, body) : cutKernel(kernel);
  if (!cut.paths.empty())
    body.setPaths(cut.paths);
  if (!cut.note.empty() && wantsRemarks(body))
    body.setNote(cut.note);
  SliceRaiser raiser{OpBuilder(body), body.getLoc(), types};
  for (auto [parameter, operand] :
       llvm::zip_equal(kernel.args(), body.getValues()))
    raiser.values[&parameter] = operand;
  for (llvm::Instruction &source : llvm::drop_end(kernel.front()))
    if (Operation *op = raiser.raise(source); op->getNumResults())
      raiser.values[&source] = op->getResult(0);

  body.getValuesMutable().assign(
      llvm::map_to_vector(cut.operands, [&](llvm::Value *value) {
        return raiser.values.at(value);
      }));
  body.setReadsAttr(getReads(cut, raiser.builder));
  llvm::Type *flat = llvm::PointerType::get(kernel.getContext(), FlatSpace);
  if (llvm::any_of(llvm::instructions(cut.body), [&](llvm::Instruction &each) {
        return isa<llvm::LoadInst>(each) && each.getType() == flat;
      }))
    body.setGlobalRootsAttr(raiser.builder.getDenseI32ArrayAttr({}));
  kernel.eraseFromParent();
  return cut;
}

LogicalResult kabi::raiseSlices(llvm::Module &module, ArrayRef<BodyOp> bodies) {
  if (bodies.empty())
    return success();
  MLIRContext *context = bodies.front()->getContext();
  TypeImporter types(context);
  auto functions = llvm::map_to_vector(bodies, [&](BodyOp body) {
    return module.getFunction(body.getFunction());
  });
  UseSummarizer uncut(module);
  SmallVector<bool> precomputes;
  for (auto [body, function] : llvm::zip_equal(bodies, functions))
    precomputes.push_back(mayPrecompute(*function, body, uncut));
  for (auto [i, function] : llvm::enumerate(functions))
    function = raiseSlice(*function, bodies[i], precomputes[i], types).body;

  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty() &&
        function.getName().starts_with("kabi."))
      function.eraseFromParent();

  // The offsets in the implicit block are those of the input's version.
  BlockFormat format = getBlockFormat(module);
  RewritePatternSet patterns(context);
  populateRaiseImplicitLoadPatterns(patterns, format);
  FrozenRewritePatternSet frozen(std::move(patterns));
  UseSummarizer summarizer(module);
  for (auto [op, function] : llvm::zip_equal(bodies, functions)) {
    BodyOp body = op;
    Uses uses = summarizer.summarize(*function);
    body.setUsesAttr(UsesAttr::get(context, uses));
    auto kernel = body->getParentOfType<KernelOp>();
    if (failed(applyPatterns(kernel, frozen)))
      return failure();
    kernel.walk([&](ImplicitOp read) { uses |= toUses(read.getField()); });
    if (failed(checkBlockVersion(kernel, uses, format.codeObjectVersion)))
      return failure();
  }
  return success();
}
