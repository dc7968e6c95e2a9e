//===- TranslateOperators.cpp - Translate arithmetic and addresses --------===//

#include "Translator.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace kabi::exec;

/// The host's backend expands wider products and quotients without bound.
bool Translator::checkWidth(Value *operand) {
  if (operand->getType()->getIntegerBitWidth() > 256)
    refuse("this arithmetic on more than 256 bits");
  return refusal.empty();
}

Value *Translator::translateBinary(unsigned opcode, Type *type, Value *lhs,
                                   Value *rhs) {
  auto operation = static_cast<Instruction::BinaryOps>(opcode);
  if (opcode == Instruction::FRem)
    return callMath("fmod", type, {lhs, rhs});
  if (type->isFloatingPointTy())
    return fromFloat(type, builder.CreateBinOp(operation, toFloat(type, lhs),
                                               toFloat(type, rhs)));

  unsigned width = type->getIntegerBitWidth();
  if (opcode == Instruction::Mul || Instruction::isIntDivRem(opcode))
    checkWidth(lhs);
  // An overlong shift is poison, which must not reach the host's backend.
  if (Instruction::isShift(opcode))
    rhs = isPowerOf2_32(width)
              ? builder.CreateAnd(rhs, width - 1)
              : builder.CreateBinaryIntrinsic(
                    Intrinsic::umin, rhs, builder.getIntN(width, width - 1));
  if (Instruction::isIntDivRem(opcode))
    failIf(builder.CreateIsNull(rhs), "division by zero");
  if (opcode == Instruction::SDiv || opcode == Instruction::SRem)
    failIf(builder.CreateAnd(
               builder.CreateICmpEQ(
                   lhs, builder.getInt(APInt::getSignedMinValue(width))),
               builder.CreateICmpEQ(rhs,
                                    builder.getInt(APInt::getAllOnes(width)))),
           "signed division overflows");
  return builder.CreateBinOp(operation, lhs, rhs);
}

static std::optional<uint64_t> getAperture(unsigned space) {
  if (space == AMDGPUAS::LOCAL_ADDRESS)
    return ldsAperture;
  if (space == AMDGPUAS::PRIVATE_ADDRESS)
    return scratchAperture;
  return std::nullopt;
}

Value *Translator::castAddress(unsigned from, unsigned to, Value *address) {
  Type *type = builder.getIntNTy(layout.getPointerSizeInBits(to));
  if (from == to)
    return address;
  if (std::max(from, to) > AMDGPUAS::CONSTANT_ADDRESS_32BIT)
    refuse("a cast from address space " + Twine(from) + " to " + Twine(to));

  // Null is -1 in LDS and scratch, where 0 is a valid address.
  Value *resized = builder.CreateZExtOrTrunc(address, type);
  Value *segmentNull = builder.getInt32(UINT32_MAX);
  if (auto aperture = getAperture(from);
      aperture && to == AMDGPUAS::FLAT_ADDRESS)
    return builder.CreateSelect(builder.CreateICmpEQ(address, segmentNull),
                                builder.getInt64(0),
                                builder.CreateOr(resized, *aperture));
  if (getAperture(to) && from == AMDGPUAS::FLAT_ADDRESS)
    return builder.CreateSelect(builder.CreateIsNull(address), segmentNull,
                                resized);
  return getAperture(from) || getAperture(to) ? getUndefined(type) : resized;
}

Value *Translator::translateCast(unsigned opcode, Type *from, Type *to,
                                 Value *value) {
  unsigned width = getScalarWidth(to);
  switch (opcode) {
  case Instruction::SExt:
    return builder.CreateSExt(value, builder.getIntNTy(width));
  case Instruction::AddrSpaceCast:
    return castAddress(from->getPointerAddressSpace(),
                       to->getPointerAddressSpace(), value);
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return fromFloat(to, toFloat(from, value));
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return toInteger(toFloat(from, value), width,
                     opcode == Instruction::FPToSI);
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    checkWidth(value);
    return fromFloat(
        to, builder.CreateCast(static_cast<Instruction::CastOps>(opcode), value,
                               to->isFloatTy() ? builder.getFloatTy()
                                               : builder.getDoubleTy()));
  default:
    return builder.CreateZExtOrTrunc(value, builder.getIntNTy(width));
  }
}

Value *Translator::translateGep(const GEPOperator &gep, LeafRange operands) {
  Value *address = operands.front();
  Type *type = address->getType();
  if (gep.getPointerAddressSpace() > AMDGPUAS::CONSTANT_ADDRESS_32BIT ||
      gep.getSourceElementType()->isScalableTy()) {
    refuse("address arithmetic on a buffer pointer or a scalable type");
    return address;
  }
  gep_type_iterator step = gep_type_begin(gep);
  for (Value *index : operands.drop_front()) {
    auto constant = [&](uint64_t value) {
      return builder.CreateTrunc(builder.getInt64(value), type);
    };
    Value *offset = builder.CreateSExtOrTrunc(index, type);
    if (StructType *record = step.getStructTypeOrNull())
      offset = constant(layout.getStructLayout(record)->getElementOffset(
          cast<ConstantInt>(index)->getZExtValue()));
    else if (uint64_t size = step.getSequentialElementStride(layout); size != 1)
      offset = builder.CreateMul(offset, constant(size));
    address = builder.CreateAdd(address, offset);
    ++step;
  }
  return address;
}

Translator::Leaves Translator::translateElementAccess(const Operator &op) {
  Leaves leaves = get(op.getOperand(0));
  auto findLeaf = [&](ArrayRef<unsigned> path) {
    uint64_t first = 0;
    Type *type = op.getOperand(0)->getType();
    for (unsigned index : path) {
      if (type->isArrayTy())
        first += index * countLeaves(type->getArrayElementType());
      else
        for (Type *field : type->subtypes().take_front(index))
          first += countLeaves(field);
      type = ExtractValueInst::getIndexedType(type, index);
    }
    return leaves.begin() + first;
  };
  auto selectIf = [&](const Value *index, uint64_t equals, Value *chosen,
                      Value *otherwise) {
    Value *matches = builder.CreateICmpEQ(
        builder.CreateZExtOrTrunc(getScalar(index), builder.getInt64Ty()),
        builder.getInt64(equals));
    if (auto *known = dyn_cast<ConstantInt>(matches))
      return known->isOne() ? chosen : otherwise;
    return builder.CreateSelect(matches, chosen, otherwise);
  };

  if (const auto *extract = dyn_cast<ExtractValueInst>(&op))
    return Leaves(
        ArrayRef(findLeaf(extract->getIndices()), countLeaves(op.getType())));
  if (const auto *insert = dyn_cast<InsertValueInst>(&op)) {
    llvm::copy(get(op.getOperand(1)), findLeaf(insert->getIndices()));
    return leaves;
  }

  Value *undefined = getUndefined(leaves.front()->getType());
  if (op.getOpcode() == Instruction::ExtractElement) {
    Value *result = undefined;
    for (auto [index, leaf] : enumerate(leaves))
      result = selectIf(op.getOperand(1), index, leaf, result);
    return {result};
  }
  if (op.getOpcode() == Instruction::InsertElement) {
    for (auto [index, leaf] : enumerate(leaves))
      leaf =
          selectIf(op.getOperand(2), index, getScalar(op.getOperand(1)), leaf);
    return leaves;
  }
  append_range(leaves, get(op.getOperand(1)));
  const auto *shuffle = dyn_cast<ShuffleVectorInst>(&op);
  Leaves results;
  for (int index : shuffle ? shuffle->getShuffleMask()
                           : cast<ConstantExpr>(op).getShuffleMask())
    results.push_back(index < 0 ? undefined : leaves[index]);
  return results;
}

Translator::Leaves Translator::translateOperator(const Operator &op) {
  unsigned opcode = op.getOpcode();
  Type *type = op.getType()->getScalarType();
  auto operandType = [&] {
    return op.getOperand(0)->getType()->getScalarType();
  };

  switch (opcode) {
  case Instruction::Freeze:
    return get(op.getOperand(0));
  case Instruction::BitCast:
    return regroup(get(op.getOperand(0)), getScalarWidth(type),
                   countLeaves(op.getType()));
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
  case Instruction::ShuffleVector:
    return translateElementAccess(op);
  case Instruction::Select:
    if (countLeaves(type) == 0)
      return {};
    return mapElements(op, [&](LeafRange in) {
      return builder.CreateSelect(in[0], in[1], in[2]);
    });
  case Instruction::GetElementPtr:
    return mapElements(op, [&](LeafRange in) {
      return translateGep(cast<GEPOperator>(op), in);
    });
  case Instruction::FNeg:
    return mapElements(op, [&](LeafRange in) {
      return builder.CreateXor(in[0], APInt::getSignMask(getScalarWidth(type)));
    });
  case Instruction::ICmp:
    return mapElements(op, [&](LeafRange in) {
      return builder.CreateICmp(cast<CmpInst>(op).getPredicate(), in[0], in[1]);
    });
  case Instruction::FCmp:
    return mapElements(op, [&](LeafRange in) {
      return builder.CreateFCmp(cast<CmpInst>(op).getPredicate(),
                                toFloat(operandType(), in[0]),
                                toFloat(operandType(), in[1]));
    });
  }
  if (Instruction::isBinaryOp(opcode))
    return mapElements(op, [&](LeafRange in) {
      return translateBinary(opcode, type, in[0], in[1]);
    });
  if (Instruction::isCast(opcode))
    return mapElements(op, [&](LeafRange in) {
      return translateCast(opcode, operandType(), type, in[0]);
    });
  refuse("instruction '" + Twine(Instruction::getOpcodeName(opcode)) + "'");
  return {};
}
