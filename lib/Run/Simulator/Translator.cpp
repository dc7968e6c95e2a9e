//===- Translator.cpp - Translate functions and control flow --------------===//

#include "Translator.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace kabi::exec;

static std::string describeLocation(const Function &function,
                                    const Instruction *instruction) {
  std::string text;
  raw_string_ostream os(text);
  if (instruction) {
    os << "at '";
    if (instruction->hasName())
      os << '%' << instruction->getName() << " = ";
    os << instruction->getOpcodeName() << "' ";
    if (const DILocation *source = instruction->getDebugLoc())
      os << '(' << source->getFilename() << ':' << source->getLine() << ") ";
    if (instruction->getParent()->hasName())
      os << "in block '" << instruction->getParent()->getName() << "' ";
  }
  os << "in @" << function.getName();
  return text;
}

void Translator::refuse(const Twine &what) {
  if (refusal.empty())
    refusal = ("cannot run kernel '" + program.name + "' on the CPU: " + what +
               " is not supported; " +
               describeLocation(*currentFunction, currentInstruction))
                  .str();
}

Value *Translator::addSite(Site site) {
  site.location = describeLocation(*currentFunction, currentInstruction);
  site.rank = currentRank;
  program.sites.push_back(std::move(site));
  return builder.getInt64(program.sites.size() - 1);
}

void Translator::failIf(Value *condition, const Twine &message) {
  if (condition != builder.getFalse())
    callHook(hooks::failIf, {addSite({{}, message.str()}), condition});
}

Value *Translator::callAddress(FunctionType *type, uintptr_t address,
                               LeafRange arguments) {
  Leaves extended;
  for (auto [argument, parameter] : zip_equal(arguments, type->params()))
    extended.push_back(parameter->isIntegerTy()
                           ? builder.CreateZExtOrTrunc(argument, parameter)
                           : argument);
  return builder.CreateCall(
      type,
      builder.CreateIntToPtr(builder.getInt64(address), builder.getPtrTy()),
      extended);
}

Error Translator::run() {
  const Function &kernel = *signature.kernel;
  moduleHasCrossLane = any_of(*kernel.getParent(), [](const Function &callee) {
    return isCrossLane(callee) && !callee.use_empty();
  });
  currentFunction = &kernel;
  addSite(); // The first site stands for the whole kernel.
  functions[&kernel] =
      Function::Create(FunctionType::get(builder.getVoidTy(), false),
                       Function::ExternalLinkage, entryName, host);
  pendingFunctions.push_back(&kernel);

  while (refusal.empty()) {
    if (!pendingInitializers.empty()) {
      auto [variable, index] = pendingInitializers.pop_back_val();
      writeConstant(*variable->getInitializer(),
                    program.variables[index].contents.data());
    } else if (!pendingFunctions.empty()) {
      const Function &function = *pendingFunctions.pop_back_val();
      std::string problems;
      raw_string_ostream os(problems);
      if (verifyFunction(function, &os))
        return createStringError("function '" + function.getName() +
                                 "' is invalid: " + StringRef(problems).trim());
      translateFunction(function);
    } else {
      for (auto [type, lookup] : calleeLookups)
        defineCalleeLookup(type, lookup);
      measureFrames();
      assert(!verifyModule(host, &errs()) && "the translation is invalid");
      return Error::success();
    }
  }
  return createStringError(refusal);
}

/// Unoptimised code may give each value and each argument a stack slot.
void Translator::measureFrames() {
  constexpr uint64_t bytesPerWord = 32;
  auto words = [&](const Value *value) -> uint64_t {
    return 1 + value->getType()->getScalarSizeInBits() / 64;
  };
  for (const Function &function : host) {
    uint64_t frame = 0;
    for (const Argument &argument : function.args())
      frame += bytesPerWord * words(&argument);
    for (const Instruction &instruction : instructions(function)) {
      frame += bytesPerWord * words(&instruction);
      if (const auto *call = dyn_cast<CallInst>(&instruction))
        for (const Value *argument : call->args())
          frame += 8 * words(argument);
    }
    program.largestFrame = std::max(program.largestFrame, frame);
    program.allFrames += frame;
  }
}

FunctionType *Translator::getHostType(FunctionType *type) {
  if (type->isVarArg())
    refuse("a variadic function");
  SmallVector<Type *> parameters;
  for (Type *parameter : type->params())
    append_range(parameters, getLeafTypes(parameter));
  Type *result =
      StructType::get(host.getContext(), getLeafTypes(type->getReturnType()));
  return FunctionType::get(result->isEmptyTy() ? builder.getVoidTy() : result,
                           parameters, false);
}

Function *Translator::getHostFunction(const Function &function) {
  Function *&translated = functions[&function];
  if (!translated) {
    translated = Function::Create(getHostType(function.getFunctionType()),
                                  Function::InternalLinkage, "", host);
    pendingFunctions.push_back(&function);
  }
  return translated;
}

void Translator::bindArguments(const Function &function) {
  if (&function == signature.kernel) {
    for (auto [argument, parameter] :
         zip_equal(function.args(), signature.parameters)) {
      Type *type = argument.getType();
      if (argument.use_empty() || !checkType(type))
        continue;
      Value *address = builder.getInt64(kernargAddress + parameter.offset);
      if (argument.hasByRefAttr()) {
        values[&argument] = {castAddress(AMDGPUAS::CONSTANT_ADDRESS,
                                         type->getPointerAddressSpace(),
                                         address)};
      } else if (type->isPointerTy() && type->getPointerAddressSpace() ==
                                            AMDGPUAS::BUFFER_FAT_POINTER) {
        refuse("a parameter in address space 7");
      } else if (parameter.size != 0) {
        Value *site = addAccessSite(AMDGPUAS::CONSTANT_ADDRESS, {}, false);
        Value *size = builder.getInt64(parameter.storeSize);
        values[&argument] =
            load(type, callHook(hooks::access, {site, address, size}));
      }
    }
    return;
  }

  Argument *next = functions[&function]->arg_begin();
  for (const Argument &argument : function.args()) {
    Leaves leaves(countLeaves(argument.getType()));
    for (Value *&leaf : leaves)
      leaf = next++;
    if (Type *copied = argument.getParamByValType()) {
      unsigned space = argument.getType()->getPointerAddressSpace();
      Value *copy = allocate(
          copied, builder.getInt64(1),
          layout.getValueOrABITypeAlignment(argument.getParamAlign(), copied),
          space);
      if (!refusal.empty())
        return;
      callHook(hooks::copy,
               {addAccessSite(space, {}, true), copy,
                addAccessSite(space, {}, false), leaves[0],
                builder.getInt64(layout.getTypeAllocSize(copied))});
      leaves = {copy};
    }
    values[&argument] = leaves;
  }
}

void Translator::translateFunction(const Function &function) {
  currentFunction = &function;
  currentInstruction = nullptr;
  ConvergenceOrder order(function);
  if (moduleHasCrossLane && !order.isReducible() &&
      any_of(instructions(function), IsaPred<CallInst>))
    return refuse("irreducible control flow around cross-lane operations");

  for (const BasicBlock *block : order.getBlocks())
    blocks[block] =
        BasicBlock::Create(host.getContext(), "", functions[&function]);
  builder.SetInsertPoint(blocks[&function.getEntryBlock()]);
  bindArguments(function);
  for (const BasicBlock *block : order.getBlocks())
    translateBlock(*block, order);
  if (!refusal.empty())
    return;

  for (const BasicBlock *block : order.getBlocks())
    for (const PHINode &phi : block->phis())
      for (auto [from, incoming] : zip(phi.blocks(), phi.incoming_values()))
        if (BasicBlock *hostFrom = blocks.lookup(from))
          for (auto [leaf, value] : zip_equal(get(&phi), get(incoming)))
            cast<PHINode>(leaf)->addIncoming(value, hostFrom);
}

void Translator::startIteration(const BasicBlock &block,
                                const ConvergenceOrder &order) {
  callHook(hooks::step, {addSite()});
  auto mayCrossLanes = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || call->isInlineAsm())
      return false;
    const Function *callee = call->getCalledFunction();
    return !callee || !callee->empty() || isCrossLane(*callee);
  };
  // Lanes in different iterations must not meet at a cross-lane operation.
  const Loop *loop = order.getLoopAt(&block);
  if (moduleHasCrossLane && loop &&
      any_of(loop->blocks(), [&](const BasicBlock *member) {
        return any_of(*member, mayCrossLanes);
      })) {
    SaveAndRestore rank(currentRank, order.getEndRank(loop));
    ballot(builder.getTrue());
  }
}

void Translator::translateBlock(const BasicBlock &block,
                                const ConvergenceOrder &order) {
  builder.SetInsertPoint(blocks[&block]);
  currentRank = order.getRank(&block);
  for (const Instruction &instruction : block) {
    currentInstruction = &instruction;
    checkType(instruction.getType());
    for (const Value *operand : instruction.operand_values())
      checkType(operand->getType());
    if (!refusal.empty())
      return;
    if (order.closesCycle(&block) &&
        instruction.getIterator() == block.getFirstNonPHIIt())
      startIteration(block, order);

    Leaves result;
    if (isa<PHINode>(instruction))
      for (Type *type : getLeafTypes(instruction.getType()))
        result.push_back(builder.CreatePHI(type, instruction.getNumOperands()));
    else if (instruction.isTerminator())
      translateTerminator(instruction);
    else if (const auto *call = dyn_cast<CallInst>(&instruction))
      result = translateCall(*call);
    else if (isa<AllocaInst, LoadInst, StoreInst, AtomicRMWInst,
                 AtomicCmpXchgInst, FenceInst>(instruction))
      result = translateMemory(instruction);
    else
      result = translateOperator(cast<Operator>(instruction));
    if (!result.empty())
      values[&instruction] = std::move(result);
    ++currentRank;
  }
}

void Translator::translateTerminator(const Instruction &terminator) {
  auto target = [&](unsigned index) {
    return blocks[terminator.getSuccessor(index)];
  };
  if (const auto *branch = dyn_cast<BranchInst>(&terminator)) {
    if (branch->isConditional())
      builder.CreateCondBr(operand(0), target(0), target(1));
    else
      builder.CreateBr(target(0));
  } else if (const auto *choice = dyn_cast<SwitchInst>(&terminator)) {
    SwitchInst *translated = builder.CreateSwitch(operand(0), target(0));
    for (auto option : choice->cases())
      translated->addCase(builder.getInt(option.getCaseValue()->getValue()),
                          target(option.getSuccessorIndex()));
  } else if (isa<ReturnInst>(terminator)) {
    if (builder.getCurrentFunctionReturnType()->isVoidTy()) {
      builder.CreateRetVoid();
    } else {
      Leaves results = get(terminator.getOperand(0));
      builder.CreateAggregateRet(results.data(), results.size());
    }
  } else if (isa<UnreachableInst>(terminator)) {
    failIf(builder.getTrue(), "unreachable code was reached");
    builder.CreateUnreachable();
  } else {
    refuse("instruction '" + Twine(terminator.getOpcodeName()) + "'");
  }
}
