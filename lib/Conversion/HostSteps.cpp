//===- HostSteps.cpp - A plan's steps as host code ------------------------===//

#include "kabi/Conversion/HostValues.h"
#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace kabi;
using plan::Opcode;
using Predicate = LLVM::ICmpPredicate;

namespace {
struct StepBuilder : ImplicitLocOpBuilder {
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  template <typename OpT, typename... Operands>
  Value make(Operands... operands) {
    return OpT::create(*this, operands...);
  }
  Value number(int64_t value, unsigned width = 64) {
    return createInteger(*this, getLoc(), width, value);
  }
  Value resize(Value value, unsigned width, Extension how = Extension::Zero) {
    return resizeInteger(*this, getLoc(), value, width, how);
  }
  Value compare(Predicate predicate, Value a, int64_t b) {
    return make<LLVM::ICmpOp>(predicate, a, number(b));
  }
  Value zeroIf(Value condition, Value value) {
    return make<LLVM::SelectOp>(condition, number(0), value);
  }

  Value toBits(Value bytes);
  template <typename OpT>
  Value divide(Value a, Value b, Value isOdd);
  Value build(Opcode opcode, Value a, Value b, Value c, unsigned width);
};
} // namespace

/// Returns the `i64` with the at most 8 bytes of `bytes`, which has no padding.
Value StepBuilder::toBits(Value bytes) {
  Type type = bytes.getType();
  if (!isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type))
    return resize(toInteger(*this, getLoc(), bytes), 64);
  Value bits = number(0);
  for (int64_t i = 0, count = getNumMembers(type); i < count; ++i)
    bits = make<LLVM::OrOp>(
        bits, make<LLVM::ShlOp>(toBits(make<LLVM::ExtractValueOp>(bytes, i)),
                                number(8 * getMember(type, i).offset)));
  return bits;
}

/// Gives 0 where the divisor `isOdd`, and the instruction might trap.
template <typename OpT>
Value StepBuilder::divide(Value a, Value b, Value isOdd) {
  return zeroIf(isOdd, make<OpT>(a, make<LLVM::SelectOp>(isOdd, number(1), b)));
}

Value StepBuilder::build(Opcode opcode, Value a, Value b, Value c,
                         unsigned width) {
  auto toSigned = [&](Value value) {
    return resize(resize(value, width), 64, Extension::Sign);
  };
  auto isZero = [&](Value value) { return compare(Predicate::eq, value, 0); };
  auto clamp = [&](Value value, int64_t most) {
    return make<LLVM::UMinOp>(value, number(most));
  };
  switch (opcode) {
  case Opcode::Constant:
  case Opcode::Argument:
  case Opcode::ZExt:
    return a;
  case Opcode::SExt:
    return toSigned(a);
  case Opcode::Add:
    return make<LLVM::AddOp>(a, b);
  case Opcode::Sub:
    return make<LLVM::SubOp>(a, b);
  case Opcode::Mul:
    return make<LLVM::MulOp>(a, b);
  case Opcode::UDiv:
    return divide<LLVM::UDivOp>(a, b, isZero(b));
  case Opcode::URem:
    return divide<LLVM::URemOp>(a, b, isZero(b));
  case Opcode::SDiv:
  case Opcode::SRem: {
    a = toSigned(a);
    b = toSigned(b);
    Value isMinusOne = compare(Predicate::eq, b, -1);
    Value isOdd = make<LLVM::OrOp>(isMinusOne, isZero(b));
    if (opcode == Opcode::SRem)
      return divide<LLVM::SRemOp>(a, b, isOdd);
    Value quotient = divide<LLVM::SDivOp>(a, b, isOdd);
    return make<LLVM::SelectOp>(isMinusOne, make<LLVM::SubOp>(number(0), a),
                                quotient);
  }
  case Opcode::And:
    return make<LLVM::AndOp>(a, b);
  case Opcode::Or:
    return make<LLVM::OrOp>(a, b);
  case Opcode::Xor:
    return make<LLVM::XOrOp>(a, b);
  case Opcode::Shl:
  case Opcode::LShr: {
    Value shifted = opcode == Opcode::Shl ? make<LLVM::ShlOp>(a, b)
                                          : make<LLVM::LShrOp>(a, b);
    return zeroIf(compare(Predicate::uge, b, 64), shifted);
  }
  case Opcode::AShr:
    a = toSigned(a);
    return make<LLVM::AShrOp>(a, clamp(b, 63));
  case Opcode::Equal:
    return make<LLVM::ICmpOp>(Predicate::eq, a, b);
  case Opcode::ULess:
    return make<LLVM::ICmpOp>(Predicate::ult, a, b);
  case Opcode::SLess:
    a = toSigned(a);
    return make<LLVM::ICmpOp>(Predicate::slt, a, toSigned(b));
  case Opcode::Select:
    return make<LLVM::SelectOp>(isZero(a), c, b);
  case Opcode::Log2: {
    Value zeros = make<LLVM::CountLeadingZerosOp>(
        a.getType(), make<LLVM::SubOp>(a, number(1)), /*is_zero_poison=*/false);
    Value log = make<LLVM::SubOp>(number(64), zeros);
    return zeroIf(isZero(a), log);
  }
  case Opcode::Reciprocal: {
    Value exponent = clamp(b, 128);
    Value shift = resize(make<LLVM::SubOp>(number(128), exponent), 128);
    Value ones = make<LLVM::LShrOp>(number(-1, 128), shift);
    ones = make<LLVM::SelectOp>(isZero(b), number(0, 128), ones);
    Value divisor = resize(make<LLVM::UMaxOp>(a, number(1)), 128);
    Value quotient = resize(make<LLVM::UDivOp>(ones, divisor), 64);
    quotient = make<LLVM::AddOp>(quotient, number(1));
    return zeroIf(isZero(a), quotient);
  }
  case Opcode::Guard:
    return zeroIf(compare(Predicate::ugt, a, INT32_MAX), b);
  }
  llvm_unreachable("unknown opcode");
}

SmallVector<Value>
kabi::buildSteps(OpBuilder &outer, Location loc, ArrayRef<plan::Step> steps,
                 function_ref<Value(const plan::Slot &)> read) {
  StepBuilder builder(loc, outer);
  SmallVector<Value> values;
  for (const plan::Step &step : steps) {
    auto [a, b, c] = step.operands;
    Value value =
        step.opcode == Opcode::Constant ? builder.number(step.getConstant())
        : step.isLeaf() ? builder.toBits(read({0, (step.bits + 7) / 8, a, b}))
                        : builder.build(step.opcode, values[a], values[b],
                                        values[c], steps[a].bits);
    values.push_back(builder.resize(builder.resize(value, step.bits), 64));
  }
  return values;
}
