//===- Cut.cpp - Parting a kernel's slice from its body -------------------===//

#include "kabi/LLVMIR/Cut.h"

#include "Slice.h"
#include "kabi/LLVMIR/Extent.h"
#include "kabi/LLVMIR/Kernels.h"
#include "kabi/LLVMIR/Optimized.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi;

namespace {
class Cutter {
public:
  explicit Cutter(Function &kernel)
      : kernel(kernel), head(*BasicBlock::Create(kernel.getContext(), "",
                                                 &kernel, &kernel.front())),
        slice(BranchInst::Create(head.getNextNode(), &head)) {}

  Cut run(const HostFacts *host);

private:
  bool isInBody(const Use &use) const {
    return cast<Instruction>(use.getUser())->getParent() != &head;
  }
  void hoistAddresses();
  void hoistArithmetic();
  bool keepForDebugger(Value &value);
  void extractBody();

  Function &kernel;
  BasicBlock &head;
  IRBuilder<> slice;
  Cut cut;
  /// The pointers to arguments and to their copies.
  SmallPtrSet<Value *, 8> addresses;
};
} // namespace

/// Gives the body a pointer for each place in an argument that it starts from.
void Cutter::hoistAddresses() {
  SmallVector<std::pair<Value *, SmallVector<Use *>>> redirections;
  SmallVector<Instruction *> steps;
  std::optional<ExtentAnalysis> extents;
  for (Argument &argument : kernel.args()) {
    if (!argument.hasByRefAttr())
      continue;
    SmallVector<std::pair<Value *, int64_t>> pointers = {{&argument, 0}};
    while (!pointers.empty()) {
      auto [pointer, position] = pointers.pop_back_val();
      SmallVector<Use *> uses;
      for (Use &use : pointer->uses()) {
        auto *user = cast<Instruction>(use.getUser());
        int64_t next = 0;
        if (!isInBody(use))
          continue;
        if (isa<GetElementPtrInst, AddrSpaceCastInst>(user) &&
            user->getType()->isPointerTy() &&
            stripSteps(user, next, kernel.getDataLayout()) == &argument)
          pointers.emplace_back(steps.emplace_back(user), next);
        else
          uses.push_back(&use);
      }
      if (uses.empty())
        continue;
      Value *address = slice.CreateAddrSpaceCast(
          slice.CreateConstGEP1_64(slice.getInt8Ty(), &argument, position),
          pointer->getType());
      if (!extents)
        extents.emplace();
      if (Extent extent = extents->get(uses); !extent.escapes)
        cut.reads.try_emplace(address, extent.getHull());
      redirections.emplace_back(address, std::move(uses));
    }
  }
  // The analyses are done with the function.
  extents.reset();
  for (auto &[address, uses] : redirections) {
    addresses.insert(address);
    for (Use *use : uses)
      use->set(address);
  }
  for (Instruction *step : reverse(steps))
    step->eraseFromParent();
}

/// Floats stay in the body, with the flags and modes that decide their results.
static bool isArithmetic(const Instruction &instruction) {
  auto isScalar = [](Type *type) {
    return type->isIntegerTy() ||
           (type->isPointerTy() &&
            type->getPointerAddressSpace() < AMDGPUAS::BUFFER_FAT_POINTER);
  };
  if (isa<ExtractElementInst>(instruction))
    return isa<ConstantInt>(instruction.getOperand(1));
  return isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst,
             MinMaxIntrinsic, SelectInst>(instruction) &&
         !isa<PtrToAddrInst>(instruction) && isScalar(instruction.getType()) &&
         isScalar(instruction.getOperand(0)->getType()) &&
         isSafeToSpeculativelyExecute(&instruction);
}

void Cutter::hoistArithmetic() {
  auto isKnown = [&](Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    return !addresses.contains(value) &&
           (instruction
                ? instruction->getParent() == &head
                : isa<Argument, ConstantInt, ConstantPointerNull>(value));
  };
  ReversePostOrderTraversal<Function *> blocks(&kernel);
  for (BasicBlock *block : drop_begin(blocks)) {
    for (Instruction &instruction : make_early_inc_range(*block)) {
      if (!isArithmetic(instruction) ||
          !all_of(drop_end(instruction.operands(), isa<CallInst>(instruction)),
                  isKnown))
        continue;
      instruction.moveBefore(slice.GetInsertPoint());
      instruction.dropUBImplyingAttrsAndMetadata();
    }
  }
}

/// Numbers the values of `kernel` in the order in which its effects need them.
static DenseMap<const Value *, unsigned> rankByNeed(Function &kernel) {
  LoopInfo loops{DominatorTree(kernel)};
  DenseMap<const Value *, unsigned> ranks;
  SmallVector<Value *> stack;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel)) {
    if (block->isEntryBlock())
      continue;
    for (Instruction &root : *block) {
      // Pure instructions run no sooner than an effect or a branch needs them,
      // except that they do not sink into a loop.
      auto isInInnerLoop = [&](User *user) {
        Loop *loop = loops.getLoopFor(cast<Instruction>(user)->getParent());
        return loop && !loop->contains(block);
      };
      if (!root.isTerminator() && !root.mayReadOrWriteMemory() &&
          !isa<PHINode>(root) && none_of(root.users(), isInInnerLoop))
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
  return ranks;
}

/// Returns whether the body is to take `value` though only debug records use it
/// there. That must not keep a byte that the layout could otherwise drop.
bool Cutter::keepForDebugger(Value &value) {
  SmallVector<DbgVariableRecord *> records;
  findDbgUsers(&value, records);
  auto isResized = [](User *user) {
    using namespace PatternMatch;
    return match(user, m_CombineOr(m_ZExtOrSExt(m_Value()),
                                   m_And(m_Value(), m_ConstantInt())));
  };
  bool isLost = value.use_empty() || value.getType()->isVectorTy() ||
                getDispatchBytes(*getUnderlyingObject(&value));
  if (!isLost && !all_of(value.users(), isResized))
    return !records.empty();
  for (DbgVariableRecord *record : records) {
    // A debugger would show a value without its ignored bits as the true one.
    if (isLost || !isa<CastInst>(value.user_back()))
      record->setKillLocation();
    else
      record->replaceVariableLocationOp(&value, value.user_back());
  }
  return false;
}

void Cutter::extractBody() {
  head.getTerminator()->eraseFromParent();
  head.removeFromParent();
  cut.body = &takeOver(kernel, map_to_vector(cut.operands, [](Value *value) {
                         return value->getType();
                       }));
  ReturnInst::Create(kernel.getContext(), &head);
  head.insertInto(&kernel);
  for (auto [value, parameter] : zip_equal(cut.operands, cut.body->args())) {
    value->replaceUsesWithIf(&parameter,
                             [&](Use &use) { return isInBody(use); });
    if (value->isUsedByMetadata())
      ValueAsMetadata::handleRAUW(value, &parameter);
    // The slice has no debug scope, so a marker keeps the value's source line.
    if (auto *source = dyn_cast<Instruction>(value);
        source && source->getDebugLoc())
      (new FreezeInst(&parameter, "", cut.body->front().begin()))
          ->setDebugLoc(source->getDebugLoc());
  }
  // These describe the source parameters, as the signature now does.
  for (StringRef name :
       {"access_qual", "addr_space", "base_type", "name", "type", "type_qual"})
    cut.body->setMetadata(("kernel_arg_" + name).str(), nullptr);
}

Cut Cutter::run(const HostFacts *host) {
  for (Value *copy : hoistCopies(slice)) {
    addresses.insert(copy);
    cut.reads.try_emplace(copy, ConstantRange::getFull(64));
    // Cloned callees are yet to learn which memory they read.
    kernel.addFnAttr(reoptimizeName);
  }
  if (kernel.hasFnAttribute(reoptimizeName))
    markLoopsOptimized(kernel);
  hoistLoads(slice);
  hoistAddresses();
  maskIgnoredBits(slice);
  DenseMap<const Value *, unsigned> ranks = rankByNeed(kernel);
  Specialization special;
  if (host)
    special = specialize(slice, *host, [&] { hoistArithmetic(); });
  if (special.isChanged)
    ranks = rankByNeed(kernel);
  hoistArithmetic();

  for (Value *value : concat<Value *>(make_pointer_range(kernel.args()),
                                      make_pointer_range(head)))
    if (any_of(value->uses(), [&](Use &use) { return isInBody(use); }) ||
        (value->isUsedByMetadata() && keepForDebugger(*value)))
      cut.operands.push_back(value);
  stable_sort(cut.operands, [&](Value *a, Value *b) {
    return ranks.lookup_or(a, UINT_MAX) < ranks.lookup_or(b, UINT_MAX);
  });
  cut.note = special.note;
  if (!special.paths.empty())
    cut.paths = map_to_vector(cut.operands, [&](Value *value) {
      int8_t paths = 0;
      for (Use &use : value->uses())
        if (isInBody(use))
          paths |= special.paths.lookup_or(
              cast<Instruction>(use.getUser())->getParent(), BothPaths);
      return paths ? paths : int8_t(GeneralPath);
    });
  extractBody();
  return std::move(cut);
}

Cut kabi::cutKernel(Function &kernel, const HostFacts *host) {
  return Cutter(kernel).run(host);
}
