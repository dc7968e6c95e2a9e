//===- PointerUses.cpp - What is done with a pointer ----------------------===//

#include "kabi/Transforms/Analysis/PointerUses.h"

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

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

FunctionOpInterface kabi::resolveCallee(CallOpInterface call,
                                        const SymbolTable &symbols) {
  auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  return name ? symbols.lookup<FunctionOpInterface>(name.getLeafReference())
              : FunctionOpInterface();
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

namespace {
class PointerWalker {
public:
  explicit PointerWalker(const SymbolTable &symbols) : symbols(symbols) {}

  PointerUses run(ArrayRef<OpOperand *> uses) {
    for (OpOperand *use : uses)
      visit(*use, exactly(0));
    while (!worklist.empty()) {
      Value pointer = worklist.pop_back_val();
      ConstantRange offsets = reached.at(pointer);
      for (OpOperand &use : pointer.getUses())
        visit(use, offsets);
    }
    return result;
  }

private:
  void follow(Value pointer, const ConstantRange &offsets) {
    auto [entry, isNew] = reached.try_emplace(pointer, offsets);
    if (!isNew && entry->second.contains(offsets))
      return;
    // Widening at once makes loops converge; a select has only two sources.
    if (!isNew)
      entry->second = isa<BlockArgument>(pointer)
                          ? anyOffset()
                          : entry->second.unionWith(offsets);
    worklist.push_back(pointer);
  }

  void access(const ConstantRange &offsets, std::optional<uint64_t> size) {
    if (size == 0u)
      return;
    result.extent = result.extent.unionWith(
        size ? offsets.add(ConstantRange(APInt(64, 0), APInt(64, *size)))
             : anyOffset(),
        ConstantRange::Signed);
  }

  void access(const ConstantRange &offsets, Type type) {
    llvm::Expected<const TypeLayout &> layout = tryGetTypeLayout(type);
    if (layout)
      return access(offsets, layout->getStoreSize());
    consumeError(layout.takeError());
    access(offsets, std::nullopt);
  }

  void giveUp(Operation *op) {
    result.writer = result.escape = op;
    result.extent = anyOffset();
  }

  void visitCall(LLVM::CallOp call, OpOperand &use,
                 const ConstantRange &offsets) {
    FunctionOpInterface callee = resolveCallee(call, symbols);
    unsigned index = use.getOperandNumber();
    if (!callee || index >= callee.getNumArguments() ||
        callee.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()))
      return giveUp(call);
    auto has = [&](StringRef name) { return callee.getArgAttr(index, name); };
    if (!callee.isExternal()) {
      // The callee may load these bytes speculatively.
      if (auto bytes = dyn_cast_or_null<IntegerAttr>(
              has(LLVM::LLVMDialect::getDereferenceableAttrName())))
        access(offsets, bytes.getValue().getLimitedValue());
      return follow(callee.getArgument(index), offsets);
    }
    result.extent = anyOffset();
    if (!has(LLVM::LLVMDialect::getNoCaptureAttrName()))
      return giveUp(call);
    if (!has(LLVM::LLVMDialect::getReadonlyAttrName()) &&
        !has(LLVM::LLVMDialect::getReadnoneAttrName()))
      result.writer = call;
  }

  void visitBody(BodyOp body, unsigned index, const ConstantRange &offsets) {
    for (ExtentAttr reads : body.getExtents())
      if (reads.getOperand() == index)
        return access(offsets.add(exactly(reads.getBegin())),
                      int64_t(reads.getEnd()) - reads.getBegin());
    giveUp(body);
  }

  void visit(OpOperand &use, const ConstantRange &offsets) {
    Operation *op = use.getOwner();
    unsigned index = use.getOperandNumber();
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](LLVM::GEPOp gep) {
          std::optional<int64_t> step = getConstantStep(gep);
          follow(gep, step ? offsets.add(exactly(*step)) : anyOffset());
        })
        .Case([&](LLVM::AddrSpaceCastOp cast) {
          // Code that knows the pointer's segment would not take another.
          if (getAddressSpace(cast) != FlatSpace)
            return giveUp(op);
          follow(cast, offsets);
        })
        .Case([&](LLVM::SelectOp select) { follow(select, offsets); })
        .Case([&](LLVM::LoadOp load) { access(offsets, load.getType()); })
        .Case([&](LLVM::StoreOp store) {
          if (&use != &store.getAddrMutable())
            return giveUp(op);
          result.writer = op;
          access(offsets, store.getValue().getType());
        })
        .Case<LLVM::MemcpyOp, LLVM::MemmoveOp, LLVM::MemsetOp>([&](auto copy) {
          if (index == 0)
            result.writer = op;
          APInt length;
          access(offsets, matchPattern(copy.getLen(), m_ConstantInt(&length))
                              ? length.tryZExtValue()
                              : std::nullopt);
        })
        .Case<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp, LLVM::DbgDeclareOp,
              LLVM::DbgValueOp>([](Operation *) {})
        .Case([&](LLVM::CallOp call) { visitCall(call, use, offsets); })
        .Case([&](BodyOp body) { visitBody(body, index, offsets); })
        .Case([&](BranchOpInterface branch) {
          if (std::optional<BlockArgument> argument =
                  branch.getSuccessorBlockArgument(index))
            return follow(*argument, offsets);
          giveUp(op);
        })
        .Default([&](Operation *) { giveUp(op); });
  }

  const SymbolTable &symbols;
  DenseMap<Value, ConstantRange> reached;
  SmallVector<Value> worklist;
  PointerUses result;
};
} // namespace

PointerUses kabi::analyzePointerUses(ArrayRef<OpOperand *> uses,
                                     const SymbolTable &symbols) {
  return PointerWalker(symbols).run(uses);
}

PointerUses kabi::analyzePointerUses(Value pointer,
                                     const SymbolTable &symbols) {
  return analyzePointerUses(
      llvm::to_vector(llvm::make_pointer_range(pointer.getUses())), symbols);
}
