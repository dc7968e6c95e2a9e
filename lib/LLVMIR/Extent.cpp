//===- Extent.cpp - Which bytes are read through a pointer ----------------===//

#include "kabi/LLVMIR/Extent.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;
using namespace kabi;

ConstantRange Extent::getHull() const {
  ConstantRange hull = ConstantRange::getEmpty(64);
  for (const ConstantRange &access : accesses)
    hull = hull.unionWith(access, ConstantRange::Signed);
  return hull;
}

template <typename... Analyses>
static void registerAnalyses(FunctionAnalysisManager &manager) {
  (manager.registerPass([] { return Analyses(); }), ...);
}

ExtentAnalysis::ExtentAnalysis() {
  registerAnalyses<AssumptionAnalysis, DominatorTreeAnalysis, LazyValueAnalysis,
                   LoopAnalysis, PassInstrumentationAnalysis,
                   ScalarEvolutionAnalysis, TargetIRAnalysis,
                   TargetLibraryAnalysis>(analyses);
}

ConstantRange ExtentAnalysis::getRange(Value *value, Instruction &at) {
  Function &function = *at.getFunction();
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  return analyses.getResult<LazyValueAnalysis>(function)
      .getConstantRange(value, &at, /*UndefAllowed=*/false)
      .intersectWith(evolution.getSignedRange(evolution.getSCEV(value)),
                     ConstantRange::Signed);
}

ConstantRange ExtentAnalysis::getOffsets(GetElementPtrInst &gep) {
  SmallMapVector<Value *, APInt, 4> steps;
  APInt constant(64, 0);
  const DataLayout &dataLayout = gep.getDataLayout();
  if (gep.getType()->isVectorTy() ||
      dataLayout.getIndexTypeSizeInBits(gep.getType()) != 64 ||
      !gep.collectOffset(dataLayout, 64, steps, constant))
    return ConstantRange::getFull(64);
  ConstantRange offsets(constant);
  for (auto &[index, scale] : steps)
    offsets = offsets.add(getRange(index, gep).sextOrTrunc(64).multiply(scale));
  if (!gep.hasNoUnsignedWrap() || !gep.isInBounds())
    return offsets;
  // Such a step goes forward, and no argument is as large as this.
  return offsets.intersectWith(
      ConstantRange(APInt(64, 0), APInt(64, INT32_MAX)), ConstantRange::Signed);
}

Extent ExtentAnalysis::get(ArrayRef<Use *> uses) {
  const ConstantRange any = ConstantRange::getFull(64);
  Extent extent;
  DenseMap<Value *, SmallVector<ConstantRange, 1>> reached;
  SmallVector<std::pair<Use *, ConstantRange>> worklist;
  for (Use *use : uses)
    worklist.emplace_back(use, ConstantRange(APInt(64, 0)));

  auto follow = [&](Value *pointer, const ConstantRange &offsets) {
    SmallVector<ConstantRange, 1> &places = reached[pointer];
    if (any_of(places, [&](auto &place) { return place.contains(offsets); }))
      return;
    // Widening makes loops converge.
    constexpr size_t maxPlaces = 16;
    places.push_back(places.size() < maxPlaces ? offsets : any);
    for (Use &use : pointer->uses())
      worklist.emplace_back(&use, places.back());
  };

  while (!worklist.empty()) {
    auto [use, offsets] = worklist.pop_back_val();
    auto access = [&, &offsets = offsets](uint64_t size) {
      if (size)
        extent.accesses.push_back(
            offsets.add(ConstantRange(APInt(64, 0), APInt(64, size))));
    };
    auto *user = cast<Instruction>(use->getUser());
    auto *copy = dyn_cast<MemTransferInst>(user);
    auto *call = dyn_cast<CallBase>(user);
    Function *callee = call ? call->getCalledFunction() : nullptr;
    if (auto *gep = dyn_cast<GetElementPtrInst>(user)) {
      follow(gep, offsets.add(getOffsets(*gep)));
    } else if (isa<AddrSpaceCastInst, SelectInst, PHINode>(user)) {
      follow(user, offsets);
    } else if (isa<LoadInst>(user)) {
      access(user->getDataLayout().getTypeStoreSize(user->getType()));
    } else if (copy && use == &copy->getRawSourceUse()) {
      access(getRange(copy->getLength(), *copy)
                 .getUnsignedMax()
                 .getLimitedValue());
    } else if (callee && !callee->isDeclaration() &&
               use->getOperandNo() < callee->arg_size() &&
               !call->isPassPointeeByValueArgument(use->getOperandNo())) {
      Argument *parameter = callee->getArg(use->getOperandNo());
      // The callee may load these bytes speculatively.
      access(parameter->getDereferenceableBytes());
      follow(parameter, offsets);
    } else {
      return {{any}, true};
    }
  }
  return extent;
}
