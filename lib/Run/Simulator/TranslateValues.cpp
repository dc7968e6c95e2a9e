//===- TranslateValues.cpp - Translate types, constants and variables -----===//

#include "Translator.h"
#include "kabi/Run/Simulator/Launch.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace kabi::exec;

/// Limits on one value. They keep the host's backend quick.
static constexpr uint64_t maxLeaves = 1 << 14;
static constexpr unsigned maxLeafWidth = 1 << 12;

static bool isScalar(Type *type) {
  return type->isIntOrPtrTy() || type->isFloatingPointTy();
}

uint64_t Translator::countLeaves(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  if (auto *array = dyn_cast<ArrayType>(type))
    return SaturatingMultiply(array->getNumElements(),
                              countLeaves(array->getElementType()));
  if (!type->isStructTy())
    return isScalar(type);
  uint64_t count = 0;
  for (Type *field : type->subtypes())
    count = SaturatingAdd(count, countLeaves(field));
  return count;
}

bool Translator::checkType(Type *type) {
  if (countLeaves(type) > maxLeaves) {
    refuse("a value of more than " + Twine(maxLeaves) + " scalars");
  } else if (type->isScalableTy() || type->isTargetExtTy() ||
             type->isX86_AMXTy() ||
             type->getScalarSizeInBits() > maxLeafWidth) {
    refuse("type '" + to_string(*type) + "'");
  } else if (type->isAggregateType()) {
    for (Type *element : type->subtypes())
      checkType(element);
  }
  return refusal.empty();
}

unsigned Translator::getScalarWidth(Type *type) const {
  return layout.getTypeSizeInBits(type->getScalarType());
}

SmallVector<Type *> Translator::getLeafTypes(Type *type) {
  SmallVector<Type *> leaves;
  if (checkType(type) && countLeaves(type) != 0)
    forEachField(type, 0, [&](Type *field, uint64_t) {
      leaves.append(countLeaves(field),
                    builder.getIntNTy(getScalarWidth(field)));
    });
  return leaves;
}

Value *Translator::getUndefined(Type *leafType) {
  unsigned width = leafType->getIntegerBitWidth();
  return builder.getInt(
      APInt::getSplat(alignTo(width, 8), APInt(8, undefinedByte)).trunc(width));
}

Translator::Leaves Translator::get(const Value *value) {
  auto known = values.find(value);
  if (known != values.end())
    return known->second;
  uint64_t count = countLeaves(value->getType());
  if (count == 0)
    return {};
  Leaves leaves = translateConstant(*cast<Constant>(value));
  // The caller carries on to the end of its instruction, even after a refusal.
  if (leaves.size() != count)
    leaves.assign(count, builder.getIntN(getScalarWidth(value->getType()), 0));
  return values[value] = leaves;
}

Translator::Leaves Translator::translateConstant(const Constant &constant) {
  Type *type = constant.getType();
  if (const auto *expression = dyn_cast<ConstantExpr>(&constant))
    return translateOperator(*cast<Operator>(expression));

  if (!isScalar(type)) {
    Leaves leaves;
    for (unsigned index = 0;
         const Constant *element = constant.getAggregateElement(index); ++index)
      append_range(leaves, get(element));
    return leaves;
  }

  unsigned width = getScalarWidth(type);
  if (isa<UndefValue>(constant))
    return {getUndefined(builder.getIntNTy(width))};
  if (isa<ConstantPointerNull>(constant))
    return {builder.getIntN(width, 0)};
  if (const auto *integer = dyn_cast<ConstantInt>(&constant))
    return {builder.getInt(integer->getValue())};
  if (const auto *real = dyn_cast<ConstantFP>(&constant))
    return {builder.getInt(real->getValue().bitcastToAPInt())};
  if (const auto *alias = dyn_cast<GlobalAlias>(&constant))
    return get(alias->getAliasee());

  uint64_t address = 0;
  if (const auto *variable = dyn_cast<GlobalVariable>(&constant)) {
    address = placeVariable(*variable);
  } else if (const auto *function = dyn_cast<Function>(&constant)) {
    if (function->empty())
      refuse("undefined function '" + function->getName() + "'");
    else if (function->getCallingConv() == CallingConv::AMDGPU_KERNEL)
      refuse("the address of kernel '" + function->getName() + "'");
    else
      getHostFunction(*function);
    address = functionsAddress + 256 * addressTaken.size();
    addressTaken.push_back(function);
  } else {
    refuse("constant '" + to_string(constant) + "'");
  }
  return {builder.getInt(APInt(64, address).zextOrTrunc(width))};
}

/// The address follows from the name, so that two versions of a module agree on
/// it, and on every pointer to the variable that they store.
uint64_t Translator::placeVariable(const GlobalVariable &variable) {
  std::string name = ("@" + variable.getName()).str();
  unsigned space = variable.getAddressSpace();
  bool isLds = space == AMDGPUAS::LOCAL_ADDRESS;
  Type *type = variable.getValueType();
  uint64_t size =
      type->isSized() ? layout.getTypeAllocSize(type).getKnownMinValue() : 0;
  if (isLds && size == 0)
    return 0;

  uint64_t limit = isLds ? maxLdsSize : maxVariableSize;
  uint64_t slotCount = isLds ? 1 << 11 : 1 << 16;
  if (!isLds && !is_contained({AMDGPUAS::FLAT_ADDRESS, AMDGPUAS::GLOBAL_ADDRESS,
                               AMDGPUAS::CONSTANT_ADDRESS},
                              space))
    refuse("variable '" + name + "' in address space " + Twine(space));
  else if (!isLds && !variable.hasInitializer())
    refuse("undefined variable '" + name + "'");
  else if (isLds && variable.hasInitializer() &&
           !isa<UndefValue>(variable.getInitializer()))
    refuse("the initial value of LDS variable '" + name + "'");
  else if (size > limit)
    refuse("variable '" + name + "' of more than " + Twine(limit) + " bytes");
  else if (program.variables.size() >= slotCount)
    refuse("a kernel with more than " + Twine(slotCount) + " variables");
  if (!refusal.empty())
    return 0;

  uint64_t base = isLds ? ldsAperture + staticLdsAddress : variablesAddress;
  uint64_t slot = xxh3_64bits(name), address;
  do
    address = base + slot++ % slotCount * 2 * limit;
  while (!variableAddresses.insert(address).second);

  Variable::Kind kind = isLds                   ? Variable::Lds
                        : variable.isConstant() ? Variable::Constant
                                                : Variable::Mutable;
  if (!isLds)
    pendingInitializers.emplace_back(&variable, program.variables.size());
  program.variables.push_back({kind, name, address, std::vector<uint8_t>(size),
                               variable.hasLocalLinkage()});
  return address;
}

void Translator::writeConstant(const Constant &constant, uint8_t *bytes) {
  Type *type = constant.getType();
  if (constant.isNullValue() || isa<UndefValue>(constant))
    return;
  if (const auto *data = dyn_cast<ConstantDataSequential>(&constant)) {
    llvm::copy(data->getRawDataValues(), bytes);
  } else if (type->isAggregateType()) {
    auto *record = dyn_cast<StructType>(type);
    for (auto [index, element] : enumerate(constant.operand_values()))
      writeConstant(
          *cast<Constant>(element),
          bytes + (record
                       ? layout.getStructLayout(record)->getElementOffset(index)
                       : layout.getTypeAllocSize(element->getType()) * index));
  } else if (checkType(type)) {
    for (Value *byte :
         regroup(get(&constant), 8, layout.getTypeStoreSize(type)))
      *bytes++ = cast<ConstantInt>(byte)->getZExtValue();
  }
}

Translator::Leaves Translator::regroup(LeafRange leaves, unsigned width,
                                       unsigned count) {
  uint64_t leafWidth = leaves.front()->getType()->getIntegerBitWidth();
  Leaves results;
  for (uint64_t begin = 0; results.size() < count; begin += width) {
    Value *result = nullptr;
    for (uint64_t index = begin / leafWidth;
         index < leaves.size() && index * leafWidth < begin + width; ++index) {
      uint64_t at = index * leafWidth;
      Value *part = leaves[index];
      if (at < begin)
        part = builder.CreateLShr(part, begin - at);
      part = builder.CreateZExtOrTrunc(part, builder.getIntNTy(width));
      if (at > begin)
        part = builder.CreateShl(part, at - begin);
      result = result ? builder.CreateOr(result, part) : part;
    }
    results.push_back(result ? result : builder.getIntN(width, 0));
  }
  return results;
}

Translator::Leaves
Translator::mapElements(const User &user,
                        function_ref<Value *(LeafRange)> scalar) {
  SmallVector<Leaves, 3> inputs;
  size_t count = 1;
  const auto *call = dyn_cast<CallInst>(&user);
  for (const Value *input : call ? call->args() : user.operands())
    count = std::max(count, inputs.emplace_back(get(input)).size());
  Leaves results;
  for (size_t index = 0; index < count; ++index) {
    Leaves elements;
    for (const Leaves &input : inputs)
      elements.push_back(input[input.size() == 1 ? 0 : index]);
    results.push_back(scalar(elements));
  }
  return results;
}
