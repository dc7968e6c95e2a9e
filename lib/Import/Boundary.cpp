//===- Boundary.cpp - Where a kernel meets its arguments ------------------===//

#include "Boundary.h"

#include "Prepare.h"
#include "StackCopies.h"
#include "kabi/Analysis/PointerUses.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/Extent.h"
#include "kabi/Target/LLVMUses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kabi;

static uint64_t getByRefSize(const Argument &argument) {
  return argument.getParent()->getDataLayout().getTypeAllocSize(
      argument.getParamByRefType());
}

static std::optional<Implicit> getImplicitBase(const Value *value) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  if (call && call->getIntrinsicID() == Intrinsic::amdgcn_implicitarg_ptr)
    return Implicit::BlockPtr;
  if (call && call->getIntrinsicID() == Intrinsic::amdgcn_dispatch_ptr)
    return Implicit::DispatchPtr;
  return std::nullopt;
}

/// Whether `type` is a scalar or vector that a `kabi.read` can yield.
static bool isReadable(Type *type) {
  Type *scalar = type->getScalarType();
  return !isa<ScalableVectorType>(type) &&
         (scalar->isIntegerTy() || scalar->isIEEELikeFPTy() ||
          (scalar->isPointerTy() &&
           scalar->getPointerAddressSpace() < BufferPointerSpace));
}

namespace {
class BoundaryFinder {
public:
  explicit BoundaryFinder(Function &kernel)
      : kernel(kernel), dataLayout(kernel.getDataLayout()),
        format(getBlockFormat(*kernel.getParent())) {}

  SmallVector<BoundaryValue> run();

private:
  using Source = decltype(BoundaryValue::source);

  /// Returns `pointer` without its constant steps, which are added to `offset`.
  Value *strip(Value *pointer, int64_t &offset) const;
  std::optional<Source> identify(Value *base, int64_t offset, Type *type) const;
  Instruction *addStandIn(Type *type, Source source);

  void hoistCopies();
  void hoistLoads();
  Value *resolve(Value *pointer, int64_t offset, Type *type, bool build,
                 unsigned depth = 0);
  void hoistAddresses(Argument &argument, ExtentAnalysis &extents);
  void sortByNeed();

  Function &kernel;
  const DataLayout &dataLayout;
  BlockFormat format;
  SmallVector<BoundaryValue> boundary;
  /// By argument or intrinsic, offset and type.
  DenseMap<std::tuple<Value *, int64_t, Type *>, Value *> reads;
  /// Uses are redirected only once the analyses are done with the function.
  SmallVector<std::pair<Use *, Value *>> redirections;
};
} // namespace

Value *BoundaryFinder::strip(Value *pointer, int64_t &offset) const {
  APInt step(dataLayout.getIndexTypeSizeInBits(pointer->getType()), 0);
  Value *base =
      pointer->stripAndAccumulateConstantOffsets(dataLayout, step,
                                                 /*AllowNonInbounds=*/true);
  if (!step.isSignedIntN(32))
    return pointer;
  offset += step.getSExtValue();
  return base;
}

std::optional<BoundaryFinder::Source>
BoundaryFinder::identify(Value *base, int64_t offset, Type *type) const {
  uint64_t size = dataLayout.getTypeStoreSize(type).getKnownMinValue();
  if (auto *argument = dyn_cast<Argument>(base)) {
    if (argument->hasByRefAttr() && offset >= 0 &&
        offset + size <= getByRefSize(*argument))
      return BoundaryValue::Field{argument->getArgNo(), uint32_t(offset)};
  } else if (std::optional<Implicit> implicit = getImplicitBase(base)) {
    if (auto pieces = getImplicitPieces(*implicit, offset, size, format);
        !pieces.empty())
      return pieces;
  }
  return std::nullopt;
}

/// A frozen poison is a value of which LLVM's analyses assume nothing.
Instruction *BoundaryFinder::addStandIn(Type *type, Source source) {
  auto *standIn =
      new FreezeInst(PoisonValue::get(type), "", kernel.front().begin());
  boundary.push_back({standIn, std::move(source), {}, {}});
  return standIn;
}

void BoundaryFinder::hoistCopies() {
  SmallVector<MemCpyInst *> fills;
  for (Instruction &instruction : instructions(kernel))
    if (auto *fill = dyn_cast<MemCpyInst>(&instruction);
        fill && !fill->isVolatile())
      fills.push_back(fill);
  for (MemCpyInst *fill : fills) {
    int64_t to = 0, from = 0;
    auto *object = dyn_cast<AllocaInst>(strip(fill->getRawDest(), to));
    auto *argument = dyn_cast<Argument>(strip(fill->getRawSource(), from));
    auto *length = dyn_cast<ConstantInt>(fill->getLength());
    if (!object || !argument || !length || to || from < 0 ||
        !argument->hasByRefAttr() || !object->isStaticAlloca() ||
        *object->getAllocationSize(dataLayout) != length->getLimitedValue() ||
        from + length->getZExtValue() > getByRefSize(*argument) ||
        !isOnlyReadAfter(*object, *fill))
      continue;
    BoundaryValue::Copy copy{argument->getArgNo(), uint32_t(from),
                             uint32_t(from + length->getZExtValue()),
                             object->getAlign().value()};
    fill->eraseFromParent();
    makeFlat(
        *object,
        *addStandIn(PointerType::get(kernel.getContext(), FlatSpace), copy));
    // Clones are yet to learn which memory they read.
    kernel.addFnAttr(reoptimizeName);
  }
}

/// Returns the value of `type` at `offset` from `pointer`, if that is one of a
/// few known places; a choice of places becomes a choice of values. Unless
/// `build` is set nothing changes, and the result only tells success.
Value *BoundaryFinder::resolve(Value *pointer, int64_t offset, Type *type,
                               bool build, unsigned depth) {
  Value *base = strip(pointer, offset);
  if (std::optional<Source> source = identify(base, offset, type)) {
    if (!build)
      return base;
    auto *call = dyn_cast<CallInst>(base);
    Value *&read =
        reads[{call ? call->getCalledOperand() : base, offset, type}];
    return read = read ? read : addStandIn(type, *source);
  }

  // The choice is of pointers, or of the index of one step.
  auto *choice = dyn_cast<Instruction>(base);
  auto *gep = dyn_cast<GetElementPtrInst>(base);
  if (gep)
    choice = gep->getNumIndices() == 1
                 ? dyn_cast<Instruction>(gep->getOperand(1))
                 : nullptr;
  constexpr unsigned maxDepth = 3, maxChoices = 8;
  if (!isa_and_nonnull<SelectInst, PHINode>(choice) || depth == maxDepth ||
      choice->getNumOperands() > maxChoices)
    return nullptr;

  SmallVector<Value *> values;
  for (Value *option :
       drop_begin(choice->operands(), isa<SelectInst>(choice))) {
    int64_t step = 0;
    if (gep) {
      auto *index = dyn_cast<ConstantInt>(option);
      uint64_t scale = dataLayout.getTypeAllocSize(gep->getSourceElementType());
      if (!index || !index->getValue().isSignedIntN(24) || scale > INT32_MAX)
        return nullptr;
      step = index->getSExtValue() * int64_t(scale);
      option = gep->getPointerOperand();
      // The base must not vary, as the choice may be made before it is known.
      int64_t unused = 0;
      if (isa<SelectInst, PHINode, GetElementPtrInst>(strip(option, unused)))
        return nullptr;
    }
    if (!values.emplace_back(
            resolve(option, offset + step, type, build, depth + 1)))
      return nullptr;
  }
  if (!build)
    return base;
  IRBuilder<> builder(choice);
  if (auto *select = dyn_cast<SelectInst>(choice))
    return builder.CreateSelect(select->getCondition(), values[0], values[1]);
  PHINode *phi = builder.CreatePHI(type, values.size());
  for (auto [value, block] :
       zip_equal(values, cast<PHINode>(choice)->blocks())) {
    int earlier = phi->getBasicBlockIndex(block);
    phi->addIncoming(earlier < 0 ? value : phi->getIncomingValue(earlier),
                     block);
  }
  return phi;
}

void BoundaryFinder::hoistLoads() {
  auto collectLoads = [&] {
    SmallVector<LoadInst *> loads;
    for (Instruction &instruction : instructions(kernel))
      if (auto *load = dyn_cast<LoadInst>(&instruction);
          load && load->isSimple())
        loads.push_back(load);
    return loads;
  };
  for (LoadInst *load : collectLoads()) {
    int64_t offset = 0;
    if (load->getType()->isAggregateType())
      if (Value *base = strip(load->getPointerOperand(), offset);
          identify(base, offset, load->getType()))
        splitAggregateLoad(*load);
  }

  SmallVector<WeakTrackingVH> addresses;
  for (LoadInst *load : collectLoads()) {
    Value *pointer = load->getPointerOperand();
    if (!isReadable(load->getType()) ||
        !resolve(pointer, 0, load->getType(), false))
      continue;
    load->replaceAllUsesWith(resolve(pointer, 0, load->getType(), true));
    load->eraseFromParent();
    addresses.push_back(pointer);
  }
  // Stand-ins are kept from this by a use of their own.
  SmallVector<std::unique_ptr<Instruction, ValueDeleter>> holds;
  for (BoundaryValue &value : boundary)
    holds.emplace_back(new FreezeInst(value.standIn));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(addresses);
}

void BoundaryFinder::hoistAddresses(Argument &argument,
                                    ExtentAnalysis &extents) {
  SmallVector<std::pair<Value *, int64_t>> pointers = {{&argument, 0}};
  while (!pointers.empty()) {
    auto [pointer, position] = pointers.pop_back_val();
    SmallVector<Use *> uses;
    for (Use &use : pointer->uses()) {
      User *user = use.getUser();
      int64_t next = 0;
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user) &&
          user->getType()->isPointerTy() && strip(user, next) == &argument)
        pointers.emplace_back(user, next);
      else
        uses.push_back(&use);
    }
    if (uses.empty())
      continue;
    Extent extent = extents.get(uses);
    auto [begin, end] =
        clampExtent(extent.getHull(), position, 0, getByRefSize(argument));
    Value *standIn =
        addStandIn(pointer->getType(),
                   BoundaryValue::Address{argument.getArgNo(), position, begin,
                                          end, extent.escapes});
    for (Use *use : uses)
      redirections.emplace_back(use, standIn);
  }
}

void BoundaryFinder::sortByNeed() {
  LoopInfo loops{DominatorTree(kernel)};
  DenseMap<const Value *, unsigned> ranks;
  SmallVector<Value *> stack;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel)) {
    for (Instruction &root : *block) {
      // Pure instructions run no sooner than an effect or a branch needs them,
      // except that they do not sink into a loop.
      auto isInInnerLoop = [&](User *user) {
        Loop *loop = loops.getLoopFor(cast<Instruction>(user)->getParent());
        return loop && !loop->contains(block);
      };
      if (!root.isTerminator() && !root.mayReadOrWriteMemory() &&
          !isa<PHINode>(root) &&
          (isa<FreezeInst>(root) || none_of(root.users(), isInInnerLoop)))
        continue;
      stack.push_back(&root);
      while (!stack.empty()) {
        Value *value = stack.pop_back_val();
        auto *instruction = dyn_cast<Instruction>(value);
        if (isa<Constant, BasicBlock>(value) ||
            !ranks.try_emplace(value, ranks.size()).second || !instruction)
          continue;
        for (Use &operand : reverse(instruction->operands()))
          // What a phi takes from a back edge is needed only then.
          if (!isa<PHINode>(instruction) || !isa<Instruction>(operand) ||
              ranks.contains(
                  cast<Instruction>(operand)->getParent()->getTerminator()))
            stack.push_back(operand);
      }
    }
  }
  stable_sort(boundary, [&](const BoundaryValue &a, const BoundaryValue &b) {
    return ranks.lookup_or(a.standIn, UINT_MAX) <
           ranks.lookup_or(b.standIn, UINT_MAX);
  });
}

SmallVector<BoundaryValue> BoundaryFinder::run() {
  hoistCopies();
  hoistLoads();
  {
    ExtentAnalysis extents;
    for (Argument &argument : kernel.args()) {
      if (argument.hasByRefAttr())
        hoistAddresses(argument, extents);
      else if (!argument.use_empty())
        boundary.push_back(
            {&argument, BoundaryValue::Whole{argument.getArgNo()}, {}, {}});
    }
  }
  for (auto [use, standIn] : redirections)
    use->set(standIn);

  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (getImplicitBase(&instruction) && instruction.use_empty())
      instruction.eraseFromParent();
  sortByNeed();
  return std::move(boundary);
}

SmallVector<BoundaryValue> kabi::findBoundary(Function &kernel) {
  return BoundaryFinder(kernel).run();
}
