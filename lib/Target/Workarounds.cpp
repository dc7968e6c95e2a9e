//===- Workarounds.cpp - Steering clear of backend faults -----------------===//

#include "kabi/Target/Backend.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

/// When a uniform 64-bit `or` ends up in vector registers, it is split in two,
/// and SIFoldOperands then folds `or x, -1` to x. Dwords that the constant
/// fills are therefore set directly.
static Value *respellOr(Instruction &instruction) {
  using namespace PatternMatch;
  Value *value;
  Constant *mask;
  Type *type = instruction.getType();
  if (!match(&instruction, m_c_Or(m_Value(value), m_ImmConstant(mask))) ||
      type->isScalableTy() || type->getPrimitiveSizeInBits() <= 32)
    return nullptr;
  IRBuilder<> builder(&instruction);
  unsigned width = type->getPrimitiveSizeInBits();
  Type *exact = builder.getIntNTy(width);
  auto *bits = dyn_cast_or_null<ConstantInt>(ConstantFoldCastOperand(
      Instruction::BitCast, mask, exact, instruction.getDataLayout()));
  if (!bits)
    return nullptr;
  APInt rest = bits->getValue();
  SmallVector<unsigned> filled;
  for (unsigned i = 0; i < width / 32; ++i) {
    if (!rest.extractBits(32, 32 * i).isAllOnes())
      continue;
    filled.push_back(i);
    rest.clearBits(32 * i, 32 * i + 32);
  }
  if (filled.empty())
    return nullptr;

  unsigned count = divideCeil(width, 32);
  Type *padded = builder.getIntNTy(32 * count);
  value = builder.CreateOr(builder.CreateBitCast(value, exact), rest);
  value =
      builder.CreateBitCast(builder.CreateZExt(value, padded),
                            FixedVectorType::get(builder.getInt32Ty(), count));
  for (unsigned i : filled)
    value = builder.CreateInsertElement(value, builder.getInt32(UINT32_MAX), i);
  return builder.CreateBitCast(
      builder.CreateTrunc(builder.CreateBitCast(value, padded), exact), type);
}

/// Widening a load from constant memory makes invalid IR if it is of a vector
/// that ends inside a byte, so that is loaded as an integer.
static Value *respellLoad(LoadInst *load) {
  auto *type = dyn_cast<FixedVectorType>(load->getType());
  if (!type || load->getDataLayout().typeSizeEqualsStoreSize(type))
    return nullptr;
  IRBuilder<> builder(load);
  Instruction *bits = load->clone();
  bits->mutateType(builder.getIntNTy(type->getPrimitiveSizeInBits()));
  bits->setMetadata(LLVMContext::MD_range, nullptr);
  return builder.CreateBitCast(builder.Insert(bits), type);
}

/// A cast of five to seven halves cannot be selected once it is joined to a
/// load or a store, nor can an extension of a vector such as `<6 x i24>`. So
/// each element is cast by itself.
static Value *respellCast(CastInst *cast) {
  auto *type = dyn_cast<FixedVectorType>(cast->getType());
  if (!type || isPowerOf2_32(type->getNumElements()))
    return nullptr;
  Type *source = cast->getSrcTy()->getScalarType();
  bool hasHalves = isa<FPExtInst, FPTruncInst>(cast) &&
                   is_contained({5u, 6u, 7u}, type->getNumElements()) &&
                   (source->isHalfTy() || type->getElementType()->isHalfTy());
  bool hasOddIntegers = isa<SExtInst, ZExtInst>(cast) &&
                        !isPowerOf2_32(source->getIntegerBitWidth());
  if (!hasHalves && !hasOddIntegers)
    return nullptr;
  IRBuilder<> builder(cast);
  Value *result = PoisonValue::get(type);
  for (unsigned i = 0; i < type->getNumElements(); ++i)
    result = builder.CreateInsertElement(
        result,
        builder.CreateCast(cast->getOpcode(),
                           builder.CreateExtractElement(cast->getOperand(0), i),
                           type->getElementType()),
        i);
  return result;
}

void kabi::avoidBackendFaults(Function &function) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    Value *replacement =
        TypeSwitch<Instruction *, Value *>(&instruction)
            .Case(respellCast)
            .Case(respellLoad)
            .Default([](Instruction *other) { return respellOr(*other); });
    if (!replacement)
      continue;
    instruction.replaceAllUsesWith(replacement);
    instruction.eraseFromParent();
  }
}
