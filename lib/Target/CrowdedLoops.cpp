//===- CrowdedLoops.cpp - Loads ahead of loops that lack registers --------===//

#include "kabi/Target/Backend.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// Vectors and wide loads both take aligned runs of the about 100 SGPRs. Beside
/// more dwords of vectors, a wide load finds none.
static constexpr uint64_t maxHeldDwords = 64;

static bool isSegmentLoad(const Instruction *instruction) {
  const auto *load = dyn_cast<LoadInst>(instruction);
  return load && load->isSimple() &&
         match(load->getPointerOperand()->stripInBoundsConstantOffsets(),
               m_Intrinsic<Intrinsic::amdgcn_kernarg_segment_ptr>());
}

/// Whether a nest of loops takes in many vectors that follow from the arguments
/// alone. They stay in SGPRs for as long as it runs.
static bool hasCrowdedLoop(Function &kernel) {
  LoopInfo loops{DominatorTree(kernel)};
  if (loops.empty())
    return false;
  SmallPtrSet<const Value *, 32> uniforms(from_range,
                                          make_pointer_range(kernel.args()));
  auto isUniform = [&](const Value *value) {
    return isa<Constant>(value) || uniforms.contains(value);
  };
  DenseSet<std::pair<const Loop *, const Value *>> held;
  DenseMap<const Loop *, uint64_t> heldDwords;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel)) {
    const Loop *loop = loops.getLoopFor(block);
    const Loop *nest = loop ? loop->getOutermostLoop() : nullptr;
    for (Instruction &instruction : *block) {
      if (!nest) {
        if (isSegmentLoad(&instruction) ||
            (!isa<CallBase, AllocaInst>(instruction) &&
             all_of(instruction.operand_values(), isUniform)))
          uniforms.insert(&instruction);
        continue;
      }
      for (const Value *value : instruction.operand_values()) {
        if (!isa<FixedVectorType>(value->getType()) ||
            !uniforms.contains(value) || !held.insert({nest, value}).second)
          continue;
        // A vector that is passed whole lies in its load's registers, but a
        // splat takes its own beside them.
        heldDwords[nest] +=
            (isSplatValue(value) ? 2 : 1) *
            divideCeil(
                kernel.getDataLayout().getTypeStoreSize(value->getType()), 4);
        if (heldDwords[nest] > maxHeldDwords)
          return true;
      }
    }
  }
  return false;
}

/// Loads each dword where it is taken out of `wide`.
static void split(LoadInst &wide, unsigned numDwords) {
  for (User *user : make_early_inc_range(wide.users())) {
    uint64_t lane;
    if (!match(user, m_ExtractElt(m_Value(), m_ConstantInt(lane))) ||
        lane >= numDwords)
      continue;
    auto *extract = cast<Instruction>(user);
    IRBuilder<> builder(extract);
    LoadInst *dword = builder.CreateAlignedLoad(
        extract->getType(),
        builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(),
                                           wide.getPointerOperand(), 4 * lane),
        commonAlignment(wide.getAlign(), 4 * lane));
    dword->copyMetadata(wide, LLVMContext::MD_invariant_load);
    extract->replaceAllUsesWith(dword);
    extract->eraseFromParent();
  }
  // Left in place, it would be found again as the source of each dword.
  if (wide.use_empty())
    wide.eraseFromParent();
}

void kabi::splitLoadsIfCrowded(Function &function) {
  if (function.isDeclaration())
    return;
  auto loads =
      filter_to_vector(make_pointer_range(function.front()), isSegmentLoad);
  if (loads.empty() || !hasCrowdedLoop(function))
    return;
  for (Instruction *load : loads)
    if (auto *type = dyn_cast<FixedVectorType>(load->getType());
        type && type->getElementType()->isIntegerTy(32))
      split(*cast<LoadInst>(load), type->getNumElements());
}
