//===- StackCopy.cpp - Copies of arguments on the stack -------------------===//

#include "StackCopy.h"

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace kabi;

static bool isMarker(Operation *op) {
  return isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp, LLVM::DbgDeclareOp>(
      op);
}

/// Returns `alloca` and the pointers that arithmetic and casts make from it,
/// each after the one that it is made from.
static SmallVector<Value> getDerivedPointers(LLVM::AllocaOp alloca) {
  SmallVector<Value> pointers = {alloca};
  for (size_t i = 0; i < pointers.size(); ++i) {
    for (Operation *user : pointers[i].getUsers()) {
      if (!isa<LLVM::GEPOp, LLVM::AddrSpaceCastOp>(user))
        continue;
      Value derived = user->getResult(0);
      if (isa<LLVM::LLVMPointerType>(derived.getType()))
        pointers.push_back(derived);
    }
  }
  return pointers;
}

/// If `use` is the destination of a copy from an argument, records that.
static bool matchFill(OpOperand &use, StackCopy &copy) {
  uint64_t size;
  if (auto store = dyn_cast<LLVM::StoreOp>(use.getOwner())) {
    auto read = store.getValue().getDefiningOp<ReadOp>();
    if (!read || store.getVolatile_() || &use != &store.getAddrMutable())
      return false;
    copy.argument = read.getIndex();
    copy.begin = read.getOffset();
    size = getTypeLayout(read.getType()).getStoreSize();
    if (isa<MemRefType>(read.getSource().getType()))
      return false;
  } else if (auto memcpy = dyn_cast<LLVM::MemcpyOp>(use.getOwner())) {
    auto [base, offset] = stripConstantSteps(memcpy.getSrc());
    auto span = base.getDefiningOp<SpanOp>();
    APInt length;
    if (!span || offset < 0 || memcpy.getIsVolatile() ||
        !matchPattern(memcpy.getLen(), m_ConstantInt(&length)))
      return false;
    size = length.getLimitedValue(UINT32_MAX);
    if (span.getBegin() + offset + size > span.getEnd())
      return false;
    copy.argument = span.getIndex();
    copy.begin = span.getBegin() + offset;
  } else {
    return false;
  }
  copy.end = copy.begin + size;
  copy.fill = use.getOwner();
  return true;
}

static std::string findObstacle(StackCopy &copy, ArrayRef<OpOperand *> uses,
                                const SymbolTable &symbols) {
  llvm::Expected<const TypeLayout &> element =
      tryGetTypeLayout(copy.alloca.getElemType());
  if (!element)
    return toString(element.takeError());
  APInt count;
  if (!matchPattern(copy.alloca.getArraySize(), m_ConstantInt(&count)) ||
      count.getLimitedValue(UINT32_MAX) * element->size > copy.end - copy.begin)
    return "it is larger than what is copied into it";

  auto kernel = copy.alloca->getParentOfType<KernelOp>();
  uint64_t align = llvm::MinAlign(
      kernel.getSourceArgument(copy.argument).getByteAlignment(), copy.begin);
  if (copy.alloca.getAlignment().value_or(element->align) > align)
    return "it is aligned more strictly than the argument";

  auto blame = [](Operation *op, StringRef what) {
    return ("'" + op->getName().getStringRef() + "' " + what).str();
  };
  PointerUses found = analyzePointerUses(uses, symbols);
  if (found.escape)
    return blame(found.escape, "may keep its address");
  if (found.writer)
    return blame(found.writer, "may write to it");
  // A private address wraps at 32 bits, and a flat one would not.
  for (Value pointer : getDerivedPointers(copy.alloca))
    if (auto step = pointer.getDefiningOp<LLVM::GEPOp>();
        step && getAddressSpace(step) != FlatSpace &&
        !bitEnumContainsAll(step.getNoWrapFlags(),
                            LLVM::GEPNoWrapFlags::inbounds) &&
        !llvm::isInt<24>(getConstantStep(step).value_or(INT32_MAX)))
      return blame(step, "may wrap around");
  for (OpOperand *use : uses)
    if (getAddressSpace(use->get()) != FlatSpace &&
        !isa<LLVM::LoadOp, LLVM::MemcpyOp, LLVM::MemmoveOp>(use->getOwner()))
      return blame(use->getOwner(), "needs a private address");
  return {};
}

std::optional<StackCopy> kabi::matchStackCopy(LLVM::AllocaOp alloca,
                                              const SymbolTable &symbols) {
  StackCopy copy;
  copy.alloca = alloca;
  SmallVector<Value> pointers = getDerivedPointers(alloca);
  DenseSet<Value> isDerived(llvm::from_range, pointers);
  SmallVector<OpOperand *> uses;
  for (Value pointer : pointers) {
    bool isStart =
        stripConstantSteps(pointer) == std::pair<Value, int64_t>(alloca, 0);
    for (OpOperand &use : pointer.getUses()) {
      Operation *user = use.getOwner();
      if (isMarker(user) ||
          (user->getNumResults() && isDerived.contains(user->getResult(0))))
        continue;
      if (copy.fill || !isStart || !matchFill(use, copy))
        uses.push_back(&use);
    }
  }
  if (!copy.fill)
    return std::nullopt;
  copy.obstacle = findObstacle(copy, uses, symbols);
  return copy;
}

namespace {
/// A read that comes before the fill finds undefined bytes, for which those of
/// the argument will do; so the order of the operations does not matter.
struct ForwardCopy : OpRewritePattern<LLVM::AllocaOp> {
  ForwardCopy(MLIRContext *context, const SymbolTable &symbols)
      : OpRewritePattern(context), symbols(symbols) {}

  LogicalResult matchAndRewrite(LLVM::AllocaOp alloca,
                                PatternRewriter &rewriter) const override {
    std::optional<StackCopy> copy = matchStackCopy(alloca, symbols);
    if (!copy)
      return rewriter.notifyMatchFailure(alloca, "not a copy of an argument");
    if (!copy->obstacle.empty())
      return rewriter.notifyMatchFailure(alloca, copy->obstacle);

    rewriter.eraseOp(copy->fill);
    SmallVector<Value> pointers = getDerivedPointers(alloca);
    for (Value pointer : pointers)
      for (Operation *user : llvm::make_early_inc_range(pointer.getUsers()))
        if (isMarker(user))
          rewriter.eraseOp(user);

    // Flat pointers can point to either place, so all become flat.
    Value span =
        SpanOp::create(rewriter, alloca.getLoc(),
                       rewriter.getType<LLVM::LLVMPointerType>(ConstantSpace),
                       copy->argument, copy->begin, copy->end);
    Value flat = castPointer(rewriter, alloca.getLoc(), span, FlatSpace);
    rewriter.replaceOp(alloca, flat);
    for (Value pointer : llvm::drop_begin(pointers)) {
      Operation *op = pointer.getDefiningOp();
      if (isa<LLVM::AddrSpaceCastOp>(op))
        rewriter.replaceOp(op, op->getOperand(0));
      else
        rewriter.modifyOpInPlace(op, [&] { pointer.setType(flat.getType()); });
    }
    return success();
  }

  const SymbolTable &symbols;
};
} // namespace

void kabi::populateForwardCopyPatterns(RewritePatternSet &patterns,
                                       const SymbolTable &symbols) {
  patterns.add<ForwardCopy>(patterns.getContext(), symbols);
}
