//===- Strides.cpp - The strides of addresses -----------------------------===//

#include "Strides.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kabi;

/// Returns the bytes that `instruction` adds for each unit of its index, if it
/// is a step of 64 bits; otherwise 0.
static uint64_t getScale(const Instruction &instruction) {
  const auto *step = dyn_cast<GetElementPtrInst>(&instruction);
  if (!step || !step->getType()->isPointerTy() || step->getNumIndices() != 1 ||
      !step->getOperand(1)->getType()->isIntegerTy(64) ||
      step->getSourceElementType()->isScalableTy() ||
      step->getDataLayout().getIndexTypeSizeInBits(step->getType()) != 64)
    return 0;
  return step->getDataLayout().getTypeAllocSize(step->getSourceElementType());
}

/// Matches an index times a stride. One that is extended is narrow already, and
/// may well be negative.
static bool matchStrided(Value *value, Value *&index, Value *&stride,
                         Uniforms &uniforms) {
  if (uniforms.isInSlice(value) ||
      !match(value, m_Mul(m_Value(index), m_Value(stride))))
    return false;
  if (uniforms.isVariable(index))
    std::swap(index, stride);
  return uniforms.isVariable(stride) && !isa<SExtInst, ZExtInst>(stride);
}

namespace {
struct Term {
  Value *index;
  /// Null stands for 1.
  Value *stride;
  uint64_t scale;
};

struct Expansion {
  /// Multiplies out what only this address needs, if that adds no product.
  void collect(Term term, unsigned depth = 0);

  const BasicBlock *block;
  Uniforms &uniforms;
  SmallVector<Term> terms = {};
};
} // namespace

void Expansion::collect(Term term, unsigned depth) {
  constexpr unsigned maxDepth = 16;
  auto isOwn = [&](Value *value) {
    return isa<BinaryOperator>(value) && value->hasOneUse() &&
           cast<Instruction>(value)->getParent() == block;
  };
  if (!isOwn(term.index) || depth == maxDepth)
    return terms.push_back(term);
  Value *a, *b;
  auto isFree = [&](Value *value) {
    Value *index, *stride;
    return uniforms.contains(value) ||
           (isOwn(value) && matchStrided(value, index, stride, uniforms));
  };
  const APInt *amount;
  if (match(term.index, m_AddLike(m_Value(a), m_Value(b))) &&
      (!term.stride || isFree(a) || isFree(b))) {
    collect({a, term.stride, term.scale}, depth + 1);
    collect({b, term.stride, term.scale}, depth + 1);
  } else if (match(term.index, m_Shl(m_Value(a), m_APInt(amount))) &&
             amount->ult(16) && isUInt<16>(term.scale)) {
    collect({a, term.stride, term.scale << amount->getZExtValue()}, depth + 1);
  } else if (matchStrided(term.index, a, b, uniforms)) {
    collect({a, term.stride ? uniforms.slice.CreateMul(term.stride, b) : b,
             term.scale},
            depth + 1);
  } else {
    terms.push_back(term);
  }
}

/// Returns the terms that have a stride.
static unsigned foldStep(Instruction &step, Uniforms &uniforms) {
  Expansion expansion{step.getParent(), uniforms};
  expansion.collect({step.getOperand(1), nullptr, getScale(step)});
  unsigned count = count_if(expansion.terms, [&](Term term) {
    return term.stride && !uniforms.contains(term.index);
  });
  if (!count)
    return 0;

  // What is uniform goes first, where the scalar unit adds it, and constants
  // last, where the access does.
  auto getRank = [&](Term term) {
    return isa<Constant>(term.index) && !term.stride
               ? 2
               : !uniforms.contains(term.index);
  };
  stable_sort(expansion.terms,
              [&](Term a, Term b) { return getRank(a) < getRank(b); });
  IRBuilder<> body(&step), &slice = uniforms.slice;
  Value *address = step.getOperand(0);
  for (auto [index, factor, scale] : expansion.terms) {
    Value *stride = slice.getInt64(scale);
    if (factor)
      stride = scale == 1 ? factor : slice.CreateMul(factor, stride);
    address = body.CreatePtrAdd(
        address,
        (uniforms.contains(index) ? slice : body).CreateMul(index, stride));
  }
  step.replaceAllUsesWith(address);
  return count;
}

unsigned kabi::foldStrides(ArrayRef<BasicBlock *> blocks, Uniforms &uniforms) {
  unsigned count = 0;
  for (BasicBlock *block : blocks) {
    for (Instruction &step : *block)
      count += getScale(step) ? foldStep(step, uniforms) : 0;
    removeDeadCode(*block);
  }
  return count;
}

unsigned kabi::joinNeighbours(ArrayRef<BasicBlock *> blocks, Uniforms &uniforms,
                              SetVector<Value *> &strides) {
  // By base, stride and index, and then by what is added to the index.
  MapVector<std::tuple<Value *, Value *, Value *>,
            std::map<int64_t, Instruction *>>
      groups;
  for (BasicBlock *block : blocks) {
    for (Instruction &step : *block) {
      Value *index, *stride, *root;
      const APInt *offset;
      // A stride in bytes is not 1, and one beside another index is that of
      // rows.
      if (getScale(step) <= 1 || !uniforms.isInSlice(step.getOperand(0)) ||
          !matchStrided(step.getOperand(1), index, stride, uniforms) ||
          !all_of(step.users(), IsaPred<LoadInst, StoreInst>))
        continue;
      bool hasOffset = match(index, m_AddLike(m_Value(root), m_APInt(offset)));
      groups[{step.getOperand(0), stride, hasOffset ? root : index}]
            [hasOffset ? offset->getSExtValue() : 0] = &step;
    }
  }
  unsigned count = 0;
  for (const auto &[key, group] : groups) {
    if (group.size() == 1 ||
        uint64_t(group.rbegin()->first) - group.begin()->first >= group.size())
      continue;
    auto [base, stride, root] = key;
    strides.insert(stride);
    count += group.size();
    for (auto [offset, step] : group) {
      IRBuilder<> body(step);
      Type *element = cast<GEPOperator>(step)->getSourceElementType();
      step->replaceAllUsesWith(body.CreateConstGEP1_64(
          element, body.CreateGEP(element, base, root), offset));
    }
  }
  if (count)
    for (BasicBlock *block : reverse(blocks))
      removeDeadCode(*block);
  return count;
}
