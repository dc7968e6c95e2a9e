//===- TranslateLanes.cpp - Translate barriers and cross-lane operations --===//

#include "Translator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace kabi::exec;

bool Translator::isCrossLane(const Function &callee) {
  switch (callee.getIntrinsicID()) {
  case Intrinsic::amdgcn_ballot:
  case Intrinsic::amdgcn_ds_bpermute:
  case Intrinsic::amdgcn_ds_swizzle:
  case Intrinsic::amdgcn_fcmp:
  case Intrinsic::amdgcn_icmp:
  case Intrinsic::amdgcn_mov_dpp:
  case Intrinsic::amdgcn_permlane16:
  case Intrinsic::amdgcn_permlane16_swap:
  case Intrinsic::amdgcn_permlane32_swap:
  case Intrinsic::amdgcn_permlanex16:
  case Intrinsic::amdgcn_readfirstlane:
  case Intrinsic::amdgcn_readlane:
  case Intrinsic::amdgcn_update_dpp:
  case Intrinsic::amdgcn_wave_barrier:
  case Intrinsic::read_register:
    return true;
  default:
    return false;
  }
}

Value *Translator::ballot(Value *condition) {
  return callHook(hooks::ballot, {addSite(), condition});
}

Translator::CallResult Translator::translateBarrier(const CallInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  bool signals = id == Intrinsic::amdgcn_s_barrier_signal;
  bool waits = id == Intrinsic::amdgcn_s_barrier_wait;
  if (!signals && !waits && id != Intrinsic::amdgcn_s_barrier)
    return std::nullopt;
  if ((signals || waits) &&
      !cast<ConstantInt>(call.getArgOperand(0))->isMinusOne())
    refuse("a barrier other than the workgroup's");
  if (!waits)
    callHook(hooks::signalBarrier);
  if (!signals)
    callHook(hooks::waitAtBarrier, {addSite()});
  return Leaves();
}

static StringRef getRegisterName(const CallInst &call) {
  auto *node = dyn_cast<MDNode>(
      cast<MetadataAsValue>(call.getArgOperand(0))->getMetadata());
  auto *name = node && node->getNumOperands() == 1
                   ? dyn_cast_or_null<MDString>(node->getOperand(0))
                   : nullptr;
  return name ? name->getString() : "";
}

Translator::CallResult Translator::translateLaneCall(const CallInst &call) {
  // Moves a value between lanes, one scalar at a time.
  auto move = [&](auto hook) -> CallResult {
    if (call.getType()->isAggregateType() ||
        getScalarWidth(call.getType()) > 64)
      return std::nullopt;
    return mapElements(call, [&](LeafRange in) {
      return asResult(hook(addSite(), in)).front();
    });
  };
  // The hook takes the operands in order; `mov.dpp` lacks the old value.
  auto moveWith = [&](auto hook) {
    return move([&](Value *site, LeafRange in) {
      Leaves arguments = {site};
      if (call.getIntrinsicID() == Intrinsic::amdgcn_mov_dpp)
        arguments.push_back(getUndefined(in[0]->getType()));
      append_range(arguments, in);
      return callHook(hook, arguments);
    });
  };

  Intrinsic::ID id = call.getIntrinsicID();
  bool needsWaveSize =
      isCrossLane(*call.getCalledFunction()) ||
      is_contained({Intrinsic::amdgcn_mbcnt_lo, Intrinsic::amdgcn_mbcnt_hi,
                    Intrinsic::amdgcn_wavefrontsize},
                   id);
  if (needsWaveSize && program.waveSize == 0)
    refuse(call.getCalledFunction()->getName() + " without a known wave size");

  switch (id) {
  case Intrinsic::amdgcn_wavefrontsize:
    return asResult(builder.getInt64(program.waveSize));
  case Intrinsic::amdgcn_mbcnt_lo:
  case Intrinsic::amdgcn_mbcnt_hi: {
    Value *shift = builder.getInt64(id == Intrinsic::amdgcn_mbcnt_hi ? 32 : 0);
    Value *count = callHook(hooks::countLowerLanes, {operand(0), shift});
    return Leaves{builder.CreateAdd(asResult(count).front(), operand(1))};
  }
  case Intrinsic::amdgcn_wave_barrier:
    ballot(builder.getTrue());
    return Leaves();
  case Intrinsic::amdgcn_ballot:
    return asResult(ballot(operand(0)));
  case Intrinsic::amdgcn_icmp:
  case Intrinsic::amdgcn_fcmp: {
    Type *type = call.getArgOperand(0)->getType();
    auto predicate = static_cast<CmpInst::Predicate>(
        cast<ConstantInt>(operand(2))
            ->getLimitedValue(CmpInst::BAD_ICMP_PREDICATE));
    if (type->isIntegerTy() && CmpInst::isIntPredicate(predicate))
      return asResult(
          ballot(builder.CreateICmp(predicate, operand(0), operand(1))));
    if (type->isFloatingPointTy() && CmpInst::isFPPredicate(predicate))
      return asResult(ballot(builder.CreateFCmp(
          predicate, toFloat(type, operand(0)), toFloat(type, operand(1)))));
    return std::nullopt;
  }
  case Intrinsic::read_register: {
    StringRef name = getRegisterName(call);
    if (!is_contained({"exec", "exec_lo", "exec_hi"}, name))
      refuse("register '" + name + "'");
    return asResult(builder.CreateLShr(ballot(builder.getTrue()),
                                       name == "exec_hi" ? 32 : 0));
  }
  case Intrinsic::amdgcn_readfirstlane:
    return moveWith(hooks::readFirstLane);
  case Intrinsic::amdgcn_readlane:
    return moveWith(hooks::readLane);
  case Intrinsic::amdgcn_ds_bpermute:
    return move([&](Value *site, LeafRange in) {
      return callHook(hooks::permuteBackward, {site, in[1], in[0]});
    });
  case Intrinsic::amdgcn_ds_swizzle:
    return moveWith(hooks::swizzle);
  case Intrinsic::amdgcn_permlane16:
  case Intrinsic::amdgcn_permlanex16:
    return move([&](Value *site, LeafRange in) {
      Value *old = in[0], *fetchInactive = in[4], *zeroIfInactive = in[5];
      Value *ifInactive = builder.CreateSelect(
          fetchInactive, getUndefined(old->getType()),
          builder.CreateSelect(zeroIfInactive,
                               Constant::getNullValue(old->getType()), old));
      Value *rowXor =
          builder.getInt64(id == Intrinsic::amdgcn_permlanex16 ? 16 : 0);
      return callHook(hooks::permuteRow,
                      {site, in[1], regroup(in.slice(2, 2), 64, 1).front(),
                       rowXor, ifInactive});
    });
  case Intrinsic::amdgcn_permlane16_swap:
  case Intrinsic::amdgcn_permlane32_swap: {
    Value *rowSize =
        builder.getInt64(id == Intrinsic::amdgcn_permlane16_swap ? 16 : 32);
    return regroup(
        callHook(hooks::swapRows, {addSite(), operand(0), operand(1), rowSize}),
        32, 2);
  }
  case Intrinsic::amdgcn_update_dpp:
  case Intrinsic::amdgcn_mov_dpp:
    return moveWith(hooks::updateDpp);
  default:
    return std::nullopt;
  }
}
