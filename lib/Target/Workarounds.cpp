//===- Workarounds.cpp - Steering clear of backend faults -----------------===//

#include "kabi/Target/Backend.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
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

/// Operands of at most 24 bits are divided as floats, and a numerator of more
/// than 22 can then round up to the next quotient. With both shifted left by a
/// byte, the exact 32-bit sequence is chosen.
static Value *respellDivision(BinaryOperator &division,
                              const SimplifyQuery &query) {
  constexpr unsigned floatBits = 24, exactBits = 22, shift = 32 - floatBits;
  Instruction::BinaryOps opcode = division.getOpcode();
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  auto countBits = [&](Value *value) {
    return isSigned ? ComputeMaxSignificantBits(value, query.DL, query.AC,
                                                &division, query.DT)
                    : computeKnownBits(value, query).countMaxActiveBits();
  };
  Type *type = division.getType();
  Value *numerator = division.getOperand(0), *divisor = division.getOperand(1);
  unsigned bits = countBits(numerator);
  if (bits > floatBits || bits <= exactBits + isSigned ||
      countBits(divisor) > floatBits ||
      (isa<Constant>(divisor) && type->getScalarSizeInBits() <= 32))
    return nullptr;

  IRBuilder<> builder(&division);
  auto scale = [&](Value *value) {
    return builder.CreateShl(
        builder.CreateIntCast(value, type->getWithNewBitWidth(32), isSigned),
        shift);
  };
  numerator = scale(numerator);
  Value *result = builder.CreateBinOp(opcode, numerator, scale(divisor));
  if (opcode == Instruction::URem)
    result = builder.CreateLShr(result, shift);
  if (opcode == Instruction::SRem)
    result = builder.CreateAShr(result, shift);
  return builder.CreateIntCast(result, type, isSigned);
}

/// Whether `value` is an offset, or goes into one.
static bool isOffset(Value *value, unsigned depth = 0) {
  return depth < 3 &&
         any_of(
             value->users(),
             [&](User *user) {
               return isa<GetElementPtrInst, IntToPtrInst>(user) ||
                      (isa<BinaryOperator>(user) && isOffset(user, depth + 1));
             });
}

/// Doubles the width of `low`, in a way that LLVM's analyses do not follow.
static Value *extendAsPair(IRBuilder<> &builder, Value *low) {
  Value *pair = Constant::getNullValue(FixedVectorType::get(low->getType(), 2));
  return builder.CreateBitCast(builder.CreateInsertElement(pair, low, 0UL),
                               low->getType()->getExtendedType());
}

/// Where offsets are signed, instruction selection takes any zero extension for
/// a sign extension.
static Value *hideExtension(IRBuilder<> &builder, Value *offset) {
  return extendAsPair(builder,
                      builder.CreateTrunc(offset, builder.getInt32Ty()));
}

/// An index of fewer than 32 bits may have just 32 once it is scaled.
static Value *respellScaledOffset(GetElementPtrInst &step,
                                  const SimplifyQuery &query) {
  SmallMapVector<Value *, APInt, 4> scales;
  APInt constant(64, 0);
  if (!step.getType()->isPointerTy() ||
      query.DL.getIndexTypeSizeInBits(step.getType()) != 64 ||
      !step.collectOffset(query.DL, 64, scales, constant))
    return nullptr;
  auto fills = [&](const std::pair<Value *, APInt> &term) {
    KnownBits index = computeKnownBits(term.first, query).sextOrTrunc(64);
    return index.countMaxActiveBits() < 32 &&
           KnownBits::mul(index, KnownBits::makeConstant(term.second))
                   .countMaxActiveBits() == 32;
  };
  if (none_of(scales, fills))
    return nullptr;
  IRBuilder<> builder(&step);
  Value *address = step.getPointerOperand();
  for (const auto &term : scales) {
    Value *offset = builder.CreateMul(
        builder.CreateSExtOrTrunc(term.first, builder.getInt64Ty()),
        builder.getInt(term.second));
    address = builder.CreatePtrAdd(
        address, fills(term) ? hideExtension(builder, offset) : offset);
  }
  return builder.CreatePtrAdd(address, builder.getInt(constant));
}

static Value *respellOffset(Instruction &offset, const SimplifyQuery &query) {
  if (auto *step = dyn_cast<GetElementPtrInst>(&offset))
    return respellScaledOffset(*step, query);
  if (!isa<BinaryOperator, ZExtInst>(offset) ||
      !offset.getType()->isIntegerTy(64) || !isOffset(&offset) ||
      computeKnownBits(&offset, query).countMaxActiveBits() != 32)
    return nullptr;
  IRBuilder<> builder(&offset);
  return hideExtension(builder, builder.Insert(offset.clone()));
}

/// Loop strength reduction moves an extension into the quotient that it
/// extends, too late for a division of 128 bits to be expanded. It does not
/// know one that is spelt as a pair.
static Value *respellWideFactor(ZExtInst &factor) {
  if (!factor.getSrcTy()->isIntegerTy(64) ||
      !factor.getDestTy()->isIntegerTy(128))
    return nullptr;
  SmallSetVector<Value *, 16> sources;
  sources.insert(factor.getOperand(0));
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!isa<BinaryOperator, CastInst, MinMaxIntrinsic, PHINode, SelectInst>(
            sources[i]))
      continue;
    auto *source = cast<Instruction>(sources[i]);
    if (source->isIntDivRem()) {
      IRBuilder<> builder(&factor);
      return extendAsPair(builder, factor.getOperand(0));
    }
    sources.insert_range(source->operand_values());
  }
  return nullptr;
}

static Value *respell(Instruction &instruction, const kabi::Chip &chip,
                      const SimplifyQuery &query) {
  Value *result = TypeSwitch<Instruction *, Value *>(&instruction)
                      .Case([&](BinaryOperator *op) {
                        return op->isIntDivRem() ? respellDivision(*op, query)
                                                 : respellOr(*op);
                      })
                      .Case([](ZExtInst *op) {
                        return op->getType()->isVectorTy()
                                   ? respellCast(op)
                                   : respellWideFactor(*op);
                      })
                      .Case(respellCast)
                      .Case(respellLoad)
                      .Default(nullptr);
  return !result && chip.hasSignedOffsets ? respellOffset(instruction, query)
                                          : result;
}

void kabi::avoidBackendFaults(Function &function, const Chip &chip) {
  if (function.isDeclaration())
    return;
  DominatorTree dominators(function);
  AssumptionCache assumptions(function);
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    SimplifyQuery query(function.getDataLayout(), &dominators, &assumptions,
                        &instruction);
    Value *replacement = respell(instruction, chip, query);
    if (!replacement)
      continue;
    instruction.replaceAllUsesWith(replacement);
    instruction.eraseFromParent();
  }
}
