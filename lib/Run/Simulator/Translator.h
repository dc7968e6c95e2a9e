//===- Translator.h - Turn a kernel into host IR ----------------*- C++ -*-===//
//
// The host's data layout, address spaces and calling convention are not the
// GPU's, so nothing is left to them. Each value becomes its leaves: one integer
// for each scalar in it, holding the bits of a float or a device address too.
// Addresses are computed by the AMDGPU layout and checked by a hook before use.
// Flags, attributes and metadata are dropped, and whatever is not known here is
// refused, so the host's backend only sees plain scalar code.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_RUN_SIMULATOR_TRANSLATOR_H
#define KABI_LIB_RUN_SIMULATOR_TRANSLATOR_H

#include "ConvergenceOrder.h"
#include "Hooks.h"
#include "Program.h"
#include "Signature.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace kabi::exec {

class Translator {
public:
  static constexpr llvm::StringLiteral entryName = "kabi.entry";

  Translator(const Signature &signature, Program &program, llvm::Module &host)
      : signature(signature), layout(signature.layout), program(program),
        host(host), builder(host.getContext()) {}

  /// Fills the host module, and the program's sites and variables.
  llvm::Error run();

private:
  using Type = llvm::Type;
  using Value = llvm::Value;
  using CallInst = llvm::CallInst;
  using Leaves = llvm::SmallVector<Value *, 4>;
  using LeafRange = llvm::ArrayRef<Value *>;
  /// Empty if the callee belongs to another family.
  using CallResult = std::optional<Leaves>;

  // Translator.cpp: functions and control flow.
  void refuse(const llvm::Twine &what);
  Value *addSite(Site site = {});
  void failIf(Value *condition, const llvm::Twine &message);
  llvm::FunctionType *getHostType(llvm::FunctionType *type);
  llvm::Function *getHostFunction(const llvm::Function &function);
  void translateFunction(const llvm::Function &function);
  void bindArguments(const llvm::Function &function);
  void translateBlock(const llvm::BasicBlock &block,
                      const ConvergenceOrder &order);
  void startIteration(const llvm::BasicBlock &block,
                      const ConvergenceOrder &order);
  void translateTerminator(const llvm::Instruction &terminator);
  void measureFrames();

  // TranslateValues.cpp: types, constants and variables.
  static uint64_t countLeaves(Type *type);
  bool checkType(Type *type);
  unsigned getScalarWidth(Type *type) const;
  llvm::SmallVector<Type *> getLeafTypes(Type *type);
  Value *getUndefined(Type *leafType);
  Leaves get(const Value *value);
  Value *getScalar(const Value *value) { return get(value).front(); }
  /// A scalar operand of the current instruction.
  Value *operand(unsigned index) {
    return getScalar(currentInstruction->getOperand(index));
  }
  /// `value`, in the width of the current instruction's result.
  Leaves asResult(Value *value) {
    return regroup(value, getScalarWidth(currentInstruction->getType()), 1);
  }
  Leaves translateConstant(const llvm::Constant &constant);
  uint64_t placeVariable(const llvm::GlobalVariable &variable);
  void writeConstant(const llvm::Constant &constant, uint8_t *bytes);
  /// The same bits as `count` integers of `width`, padded with zeros.
  Leaves regroup(LeafRange leaves, unsigned width, unsigned count);
  /// Applies `scalar` to each element's operands; scalars are repeated.
  Leaves mapElements(const llvm::User &user,
                     llvm::function_ref<Value *(LeafRange)> scalar);

  // TranslateOperators.cpp: instructions and constant expressions.
  Leaves translateOperator(const llvm::Operator &op);
  Leaves translateElementAccess(const llvm::Operator &op);
  Value *translateBinary(unsigned opcode, Type *type, Value *lhs, Value *rhs);
  Value *translateCast(unsigned opcode, Type *from, Type *to, Value *value);
  Value *castAddress(unsigned from, unsigned to, Value *address);
  Value *translateGep(const llvm::GEPOperator &gep, LeafRange operands);
  bool checkWidth(Value *operand);

  // TranslateMemory.cpp
  Value *addAccessSite(unsigned space, llvm::MaybeAlign alignment, bool writes);
  Value *access(const Value *pointer, Type *type, llvm::Align alignment,
                bool writes);
  Value *allocate(Type *type, Value *count, llvm::Align alignment,
                  unsigned space);
  void forEachField(Type *type, uint64_t offset,
                    llvm::function_ref<void(Type *, uint64_t)> visit);
  Leaves load(Type *type, Value *hostAddress);
  void store(Type *type, LeafRange leaves, Value *hostAddress);
  Leaves translateMemory(const llvm::Instruction &instruction);
  Value *translateAtomicUpdate(llvm::AtomicRMWInst::BinOp operation, Type *type,
                               Value *old, Value *operand);
  Leaves update(llvm::AtomicRMWInst::BinOp operation, const Value *operand,
                Value *hostAddress);
  Leaves compareAndSwap(const Value *expected, const Value *replacement,
                        Value *hostAddress);
  CallResult translateMemoryCall(const CallInst &call);
  Value *accessBuffer(unsigned resourceIndex, Type *type);
  Leaves translateMaskedAccess(const CallInst &call, bool writes);

  // TranslateFloats.cpp
  Value *toFloat(Type *type, Value *bits);
  Value *fromFloat(Type *type, Value *value);
  Value *toInteger(Value *value, unsigned width, bool isSigned);
  Value *callMath(llvm::StringRef name, Type *type, LeafRange operands);
  CallResult translateMathCall(const CallInst &call);

  // TranslateNarrowFloats.cpp
  CallResult translateNarrowFloatCall(const CallInst &call);

  // TranslateCalls.cpp
  Leaves translateCall(const CallInst &call);
  Leaves translateFunctionCall(const CallInst &call);
  void defineCalleeLookup(llvm::FunctionType *type, llvm::Function *lookup);
  CallResult translateHint(const CallInst &call);
  CallResult translateIntegerCall(const CallInst &call);
  CallResult translateReduction(const CallInst &call);
  CallResult translateLaunchQuery(const CallInst &call);

  // TranslateLanes.cpp
  static bool isCrossLane(const llvm::Function &callee);
  Value *ballot(Value *condition);
  CallResult translateBarrier(const CallInst &call);
  CallResult translateLaneCall(const CallInst &call);

  template <typename T>
  Type *getHookType() {
    if constexpr (std::is_void_v<T>)
      return builder.getVoidTy();
    else if constexpr (std::is_pointer_v<T>)
      return builder.getPtrTy();
    else if constexpr (std::is_same_v<T, double>)
      return builder.getDoubleTy();
    else
      return builder.getInt64Ty();
  }

  /// Calls a function of this process. Integer arguments are zero-extended.
  template <typename Result, typename... Parameters>
  Value *callHook(Result (*hook)(Parameters...), LeafRange arguments = {}) {
    auto *type = llvm::FunctionType::get(getHookType<Result>(),
                                         {getHookType<Parameters>()...}, false);
    return callAddress(type, reinterpret_cast<uintptr_t>(hook), arguments);
  }
  Value *callAddress(llvm::FunctionType *type, uintptr_t address,
                     LeafRange arguments);

  const Signature &signature;
  const llvm::DataLayout &layout;
  Program &program;
  llvm::Module &host;
  llvm::IRBuilder<> builder;

  /// The first refusal. Translation stops after the current instruction.
  std::string refusal;
  bool moduleHasCrossLane = false;
  const llvm::Function *currentFunction = nullptr;
  const llvm::Instruction *currentInstruction = nullptr;
  uint32_t currentRank = 0;

  llvm::DenseMap<const Value *, Leaves> values;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BasicBlock *> blocks;
  llvm::DenseMap<const llvm::Function *, llvm::Function *> functions;
  llvm::SmallVector<const llvm::Function *> pendingFunctions;
  /// With the index in the program's variables.
  llvm::SmallVector<std::pair<const llvm::GlobalVariable *, size_t>>
      pendingInitializers;
  llvm::DenseSet<uint64_t> variableAddresses;
  llvm::SmallVector<const llvm::Function *> addressTaken;
  /// For each type of indirect call, a map from addresses to host functions.
  llvm::MapVector<llvm::FunctionType *, llvm::Function *> calleeLookups;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_TRANSLATOR_H
