//===- PointerUses.cpp - What is done with a pointer ----------------------===//

#include "kabi/Transforms/Analysis/PointerUses.h"

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace kabi;
using llvm::ConstantRange;

static ConstantRange exactly(int64_t value) {
  return ConstantRange(APInt(64, value, /*isSigned=*/true));
}

static ConstantRange anyOffset() { return ConstantRange::getFull(64); }

unsigned kabi::getAddressSpace(Value pointer) {
  return cast<LLVM::LLVMPointerType>(getElementTypeOrSelf(pointer))
      .getAddressSpace();
}

std::pair<uint32_t, uint32_t> kabi::clampExtent(const ConstantRange &extent,
                                                int64_t position,
                                                uint32_t begin, uint32_t end) {
  auto clamp = [&](int64_t offset) {
    offset = std::clamp<int64_t>(offset, INT32_MIN, INT32_MAX);
    return uint32_t(std::clamp<int64_t>(position + offset, begin, end));
  };
  if (extent.isEmptySet())
    return {clamp(0), clamp(0)};
  int64_t first = extent.getSignedMin().getSExtValue();
  int64_t last =
      std::min<int64_t>(extent.getSignedMax().getSExtValue(), INT32_MAX);
  return {clamp(std::min<int64_t>(first, 0)),
          clamp(std::max<int64_t>(last + 1, 0))};
}

/// Returns what `gep` adds to its base, if that is a constant.
static std::optional<APInt> getOffset(LLVM::GEPOp gep) {
  if (isa<VectorType>(gep.getType()) ||
      llvm::errorToBool(tryGetTypeLayout(gep.getElemType()).takeError()))
    return std::nullopt;
  APInt total(64, 0);
  Type type;
  for (auto index : gep.getIndices()) {
    APInt steps;
    if (auto constant = dyn_cast<IntegerAttr>(index))
      steps = constant.getValue();
    else if (!matchPattern(cast<Value>(index), m_ConstantInt(&steps)))
      return std::nullopt;
    if (isa_and_nonnull<LLVM::LLVMStructType>(type)) {
      Member member = getMember(type, steps.getZExtValue());
      total += member.offset;
      type = member.type;
      continue;
    }
    if (type && !isa<LLVM::LLVMArrayType>(type))
      return std::nullopt;
    type = type ? getMember(type, 0).type : gep.getElemType();
    total += steps.sextOrTrunc(64) * getTypeLayout(type).size;
  }
  return total;
}

std::optional<int64_t> kabi::getConstantStep(Operation *op) {
  if (auto cast = dyn_cast_or_null<LLVM::AddrSpaceCastOp>(op))
    return isa<VectorType>(cast.getType()) ? std::nullopt
                                           : std::optional<int64_t>(0);
  auto gep = dyn_cast_or_null<LLVM::GEPOp>(op);
  if (!gep)
    return std::nullopt;
  std::optional<APInt> step = getOffset(gep);
  // Larger steps leave any argument, and their sums could overflow.
  if (!step || !step->isSignedIntN(32))
    return std::nullopt;
  return step->getSExtValue();
}

std::pair<Value, int64_t> kabi::stripConstantSteps(Value pointer) {
  int64_t offset = 0;
  while (std::optional<int64_t> step =
             getConstantStep(pointer.getDefiningOp())) {
    offset += *step;
    pointer = pointer.getDefiningOp()->getOperand(0);
  }
  return {pointer, offset};
}

/// Returns the offsets that `use` reads, unless it may do more than read.
static std::optional<ConstantRange> getRead(OpOperand &use) {
  auto between = [](int64_t begin, int64_t end) {
    return begin == end ? ConstantRange::getEmpty(64)
                        : ConstantRange(APInt(64, begin, /*isSigned=*/true),
                                        APInt(64, end, /*isSigned=*/true));
  };
  Operation *op = use.getOwner();
  if (auto load = dyn_cast<LLVM::LoadOp>(op)) {
    if (llvm::errorToBool(tryGetTypeLayout(load.getType()).takeError()))
      return anyOffset();
    return between(0, getTypeLayout(load.getType()).getStoreSize());
  }
  if (auto copy = dyn_cast<LLVM::MemcpyOp>(op);
      copy && &use == &copy.getSrcMutable()) {
    APInt length;
    return matchPattern(copy.getLen(), m_ConstantInt(&length))
               ? between(0, length.getLimitedValue(INT32_MAX))
               : anyOffset();
  }
  if (auto body = dyn_cast<BodyOp>(op))
    for (ExtentAttr reads : body.getExtents())
      if (reads.getOperand() == use.getOperandNumber())
        return between(reads.getBegin(), reads.getEnd());
  return std::nullopt;
}

PointerUses kabi::analyzePointerUses(ArrayRef<OpOperand *> uses) {
  PointerUses result;
  auto worklist = llvm::map_to_vector(
      uses, [](OpOperand *use) { return std::pair(use, exactly(0)); });
  while (!worklist.empty()) {
    auto [use, offsets] = worklist.pop_back_val();
    Operation *op = use->getOwner();
    // Code that knows the pointer's segment would not take another.
    if (isa<LLVM::GEPOp>(op) ||
        (isa<LLVM::AddrSpaceCastOp>(op) &&
         getAddressSpace(op->getResult(0)) == FlatSpace)) {
      std::optional<int64_t> step = getConstantStep(op);
      for (OpOperand &next : op->getUses())
        worklist.emplace_back(&next,
                              step ? offsets.add(exactly(*step)) : anyOffset());
    } else if (std::optional<ConstantRange> read = getRead(*use)) {
      result.extent =
          result.extent.unionWith(offsets.add(*read), ConstantRange::Signed);
    } else {
      return {op, anyOffset()};
    }
  }
  return result;
}

PointerUses kabi::analyzePointerUses(Value pointer) {
  return analyzePointerUses(
      llvm::to_vector(llvm::make_pointer_range(pointer.getUses())));
}
