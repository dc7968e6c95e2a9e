//===- TranslateCalls.cpp - Translate calls and simple intrinsics ---------===//

#include "Translator.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace kabi::exec;
using hooks::GridQuery;

Translator::Leaves Translator::translateCall(const CallInst &call) {
  // Empty assembly only fences the optimiser, perhaps around one value.
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    bool empty = assembly->getAsmString().trim().empty();
    if (empty && call.getType()->isVoidTy())
      return {};
    if (empty &&
        is_contained({"=v,0", "=s,0"}, assembly->getConstraintString()) &&
        call.getType() == call.getArgOperand(0)->getType())
      return get(call.getArgOperand(0));
    refuse("inline assembly '" + assembly->getAsmString() + "'");
    return {};
  }

  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->empty())
    return translateFunctionCall(call);
  for (auto family :
       {&Translator::translateHint, &Translator::translateLaunchQuery,
        &Translator::translateIntegerCall, &Translator::translateReduction,
        &Translator::translateMemoryCall, &Translator::translateMathCall,
        &Translator::translateNarrowFloatCall, &Translator::translateBarrier,
        &Translator::translateLaneCall})
    if (CallResult result = (this->*family)(call))
      return *result;
  refuse((callee->isIntrinsic() ? "intrinsic '" : "undefined function '") +
         callee->getName() + "'");
  return {};
}

Translator::Leaves Translator::translateFunctionCall(const CallInst &call) {
  Value *callee;
  if (const Function *direct = call.getCalledFunction()) {
    if (direct->getCallingConv() == CallingConv::AMDGPU_KERNEL)
      refuse("a call to kernel '" + direct->getName() + "'");
    callee = getHostFunction(*direct);
  } else {
    Function *&lookup = calleeLookups[call.getFunctionType()];
    if (!lookup)
      lookup = Function::Create(
          FunctionType::get(builder.getPtrTy(), builder.getInt64Ty(), false),
          Function::InternalLinkage, "", host);
    callee = builder.CreateCall(
        lookup, builder.CreateZExtOrTrunc(getScalar(call.getCalledOperand()),
                                          builder.getInt64Ty()));
    failIf(builder.CreateIsNull(callee),
           "the callee is not a function of the call's type");
  }
  FunctionType *type = getHostType(call.getFunctionType());
  Leaves arguments, results;
  for (const Value *argument : call.args())
    append_range(arguments, get(argument));
  if (!refusal.empty())
    return {};

  callHook(hooks::enterCall, {addSite()});
  Value *returned = builder.CreateCall(type, callee, arguments);
  callHook(hooks::leaveCall);
  for (unsigned index = 0; index < countLeaves(call.getType()); ++index)
    results.push_back(builder.CreateExtractValue(returned, index));
  return results;
}

void Translator::defineCalleeLookup(FunctionType *type, Function *lookup) {
  builder.SetInsertPoint(BasicBlock::Create(host.getContext(), "", lookup));
  Value *callee = ConstantPointerNull::get(builder.getPtrTy());
  for (const Function *candidate : addressTaken)
    if (candidate->getFunctionType() == type)
      callee = builder.CreateSelect(
          builder.CreateICmpEQ(lookup->getArg(0),
                               builder.CreateZExtOrTrunc(getScalar(candidate),
                                                         builder.getInt64Ty())),
          functions[candidate], callee);
  builder.CreateRet(callee);
}

Translator::CallResult Translator::translateHint(const CallInst &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::trap:
  case Intrinsic::debugtrap:
  case Intrinsic::ubsantrap:
    failIf(builder.getTrue(), "the kernel trapped");
    return Leaves();
  case Intrinsic::assume:
  case Intrinsic::donothing:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::invariant_end:
  case Intrinsic::lifetime_end:
  case Intrinsic::lifetime_start:
  case Intrinsic::prefetch:
  case Intrinsic::sideeffect:
  case Intrinsic::amdgcn_iglp_opt:
  case Intrinsic::amdgcn_s_nop:
  case Intrinsic::amdgcn_s_setprio:
  case Intrinsic::amdgcn_s_sleep:
  case Intrinsic::amdgcn_s_wait_dscnt:
  case Intrinsic::amdgcn_s_wait_expcnt:
  case Intrinsic::amdgcn_s_wait_loadcnt:
  case Intrinsic::amdgcn_s_wait_storecnt:
  case Intrinsic::amdgcn_s_waitcnt:
  case Intrinsic::amdgcn_sched_barrier:
  case Intrinsic::amdgcn_sched_group_barrier:
    return Leaves();
  case Intrinsic::invariant_start:
  case Intrinsic::is_constant:
    return get(Constant::getNullValue(call.getType()));
  case Intrinsic::arithmetic_fence:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    return get(call.getArgOperand(0));
  default:
    return std::nullopt;
  }
}

Translator::CallResult Translator::translateIntegerCall(const CallInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  if (isa<WithOverflowInst>(call)) {
    Leaves overflows;
    Leaves results = mapElements(call, [&](LeafRange in) {
      checkWidth(in[0]);
      Value *pair = builder.CreateBinaryIntrinsic(id, in[0], in[1]);
      overflows.push_back(builder.CreateExtractValue(pair, 1));
      return builder.CreateExtractValue(pair, 0);
    });
    append_range(results, overflows);
    return results;
  }

  switch (id) {
  case Intrinsic::ptrmask:
    if (getScalarWidth(call.getType()) > 64)
      return std::nullopt;
    return mapElements(
        call, [&](LeafRange in) { return builder.CreateAnd(in[0], in[1]); });
  case Intrinsic::abs:
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    // The flag would make an edge case poison.
    return mapElements(call, [&](LeafRange in) {
      return builder.CreateIntrinsic(in[0]->getType(), id,
                                     {in[0], builder.getFalse()});
    });
  case Intrinsic::bitreverse:
  case Intrinsic::bswap:
  case Intrinsic::ctpop:
  case Intrinsic::fshl:
  case Intrinsic::fshr:
  case Intrinsic::sadd_sat:
  case Intrinsic::scmp:
  case Intrinsic::smax:
  case Intrinsic::smin:
  case Intrinsic::sshl_sat:
  case Intrinsic::ssub_sat:
  case Intrinsic::uadd_sat:
  case Intrinsic::ucmp:
  case Intrinsic::umax:
  case Intrinsic::umin:
  case Intrinsic::ushl_sat:
  case Intrinsic::usub_sat:
    return mapElements(call, [&](LeafRange in) {
      checkWidth(in[0]);
      return builder.CreateIntrinsic(
          builder.getIntNTy(getScalarWidth(call.getType())), id, in);
    });
  default:
    return std::nullopt;
  }
}

Translator::CallResult Translator::translateReduction(const CallInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  StringRef name = id ? Intrinsic::getBaseName(id) : "";
  if (!name.consume_front("llvm.vector.reduce."))
    return std::nullopt;
  unsigned opcode = 0;
  for (unsigned binary :
       seq<unsigned>(Instruction::BinaryOpsBegin, Instruction::BinaryOpsEnd))
    if (name == Instruction::getOpcodeName(binary))
      opcode = binary;
  Type *type = call.getType();
  Value *result = nullptr;
  for (const Value *operand : call.args()) {
    for (Value *leaf : get(operand)) {
      if (!result)
        result = leaf;
      else if (opcode)
        result = translateBinary(opcode, type, result, leaf);
      else if (type->isFloatingPointTy())
        result = callMath(name, type, {result, leaf});
      else
        result = builder.CreateBinaryIntrinsic(
            Intrinsic::lookupIntrinsicID(("llvm." + name).str()), result, leaf);
    }
  }
  return Leaves{result};
}

static std::optional<GridQuery> getLibraryQuery(const CallInst &call) {
  auto isInteger = [](const Value *value) {
    return value->getType()->isIntegerTy();
  };
  if (!isInteger(&call) || !all_of(call.args(), isInteger))
    return std::nullopt;
  return StringSwitch<std::optional<GridQuery>>(
             call.getCalledFunction()->getName())
      .Case("__ockl_get_local_id", GridQuery::LocalId)
      .Case("__ockl_get_group_id", GridQuery::GroupId)
      .Case("__ockl_get_global_id", GridQuery::GlobalId)
      .Case("__ockl_get_local_size", GridQuery::LocalSize)
      .Case("__ockl_get_enqueued_local_size", GridQuery::EnqueuedLocalSize)
      .Case("__ockl_get_global_size", GridQuery::GlobalSize)
      .Case("__ockl_get_num_groups", GridQuery::GroupCount)
      .Case("__ockl_get_global_offset", GridQuery::GlobalOffset)
      .Case("__ockl_get_work_dim", GridQuery::Dimensions)
      .Case("__ockl_get_local_linear_id", GridQuery::LocalLinearId)
      .Case("__ockl_get_global_linear_id", GridQuery::GlobalLinearId)
      .Default(std::nullopt);
}

/// A launch has the clusters that its kernel asks for, or else of one group.
static uint64_t getClusterSize(const Function &kernel, unsigned dimension) {
  SmallVector<StringRef, 3> sizes;
  kernel.getFnAttribute("amdgpu-cluster-dims")
      .getValueAsString()
      .split(sizes, ',');
  uint64_t size = 1;
  if (dimension < sizes.size())
    sizes[dimension].trim().getAsInteger(10, size);
  // 0 stands for no clusters, and 1024 for clusters of any size.
  return size == 0 || size == 1024 ? 1 : size;
}

Translator::CallResult Translator::translateLaunchQuery(const CallInst &call) {
  auto query = [&](GridQuery kind, Value *dimension) {
    return callHook(hooks::queryGrid,
                    {builder.getInt64(static_cast<uint64_t>(kind)), dimension});
  };
  if (std::optional<GridQuery> kind = getLibraryQuery(call))
    return asResult(
        query(*kind, call.arg_empty() ? builder.getInt64(0) : operand(0)));

  // The hardware is not asked for an input that the kernel disclaims. It always
  // provides the x ids, which LLVM disclaims even on kernels that use them.
  Intrinsic::ID id = call.getIntrinsicID();
  StringRef name = id ? Intrinsic::getBaseName(id) : "";
  auto input = [&](Value *value) {
    std::string denial =
        ("amdgpu-no-" + name.substr(strlen("llvm.amdgcn."))).str();
    llvm::replace(denial, '.', '-');
    if (!name.ends_with(".x") && signature.kernel->hasFnAttribute(denial))
      failIf(builder.getTrue(),
             name + " is used, but the kernel has the attribute " + denial);
    return asResult(value);
  };
  if (auto [stem, axis] = name.rsplit('.');
      stem.consume_front("llvm.amdgcn.") &&
      is_contained({"x", "y", "z"}, axis)) {
    unsigned dimension = axis.front() - 'x';
    auto place = [&](GridQuery kind) {
      return query(kind, builder.getInt64(dimension));
    };
    Value *size =
        builder.getInt64(getClusterSize(*signature.kernel, dimension));
    if (stem == "workitem.id")
      return input(place(GridQuery::LocalId));
    if (stem == "workgroup.id")
      return input(place(GridQuery::GroupId));
    if (stem == "cluster.id")
      return input(builder.CreateUDiv(place(GridQuery::GroupId), size));
    if (stem == "cluster.workgroup.id")
      return asResult(builder.CreateURem(place(GridQuery::GroupId), size));
    if (stem == "cluster.workgroup.max.id")
      return asResult(builder.CreateSub(size, builder.getInt64(1)));
  }
  switch (id) {
  case Intrinsic::amdgcn_dispatch_ptr:
    return input(builder.getInt64(packetAddress));
  case Intrinsic::amdgcn_dispatch_id:
    return input(builder.getInt64(0));
  case Intrinsic::amdgcn_implicitarg_ptr:
    return input(
        builder.getInt64(kernargAddress + signature.getImplicitOffset()));
  case Intrinsic::amdgcn_kernarg_segment_ptr:
    // The backend gives null to any function but the kernel itself.
    return asResult(builder.getInt64(
        currentFunction == signature.kernel ? kernargAddress : 0));
  default:
    return std::nullopt;
  }
}
