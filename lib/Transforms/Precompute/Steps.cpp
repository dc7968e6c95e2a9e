//===- Steps.cpp - From operations to the host's steps --------------------===//

#include "Steps.h"

#include "kabi/Transforms/Analysis/Accesses.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kabi;
using plan::Opcode;
using Predicate = LLVM::ICmpPredicate;

static unsigned getWidth(Value value) {
  return value.getType().getIntOrFloatBitWidth();
}

/// Returns the opcode that is just what `op` is.
static std::optional<Opcode> getOpcode(Operation *op) {
  if (isa<LLVM::TruncOp>(op))
    return Opcode::ZExt;
  if (!isa_and_nonnull<LLVM::LLVMDialect, KABIDialect>(op->getDialect()))
    return std::nullopt;
  return plan::lookUpOpcode(op->getName().stripDialect());
}

/// Returns the predicate by which a minimum or a maximum takes its first
/// operand.
static std::optional<Predicate> getPreference(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Predicate>>(op)
      .Case([](LLVM::SMinOp) { return Predicate::slt; })
      .Case([](LLVM::SMaxOp) { return Predicate::sgt; })
      .Case([](LLVM::UMinOp) { return Predicate::ult; })
      .Case([](LLVM::UMaxOp) { return Predicate::ugt; })
      .Default(std::nullopt);
}

bool kabi::hasStep(Operation *op) {
  if (op->getNumResults() != 1 ||
      !op->getResult(0).getType().isSignlessInteger() ||
      getWidth(op->getResult(0)) > 64)
    return false;
  APInt number;
  return isHostRead(op) || isa<ComputedOp, LLVM::ICmpOp>(op) || getOpcode(op) ||
         getPreference(op) || matchPattern(op, m_ConstantInt(&number));
}

std::optional<unsigned> kabi::getDeviceCost(Operation *op) {
  if (isa<GuardOp, ReciprocalOp>(op) || getAccess(op))
    return std::nullopt;
  bool isWide = llvm::any_of(op->getOperands(),
                             [](Value each) { return getWidth(each) > 32; });
  auto isConstant = [](Value value) {
    return matchPattern(value, m_Constant());
  };
  return llvm::TypeSwitch<Operation *, unsigned>(op)
      .Case<LLVM::SExtOp, LLVM::TruncOp, LLVM::ZExtOp>([](auto) { return 0; })
      .Case<LLVM::AddOp, LLVM::SubOp>([&](auto) { return isWide ? 2 : 1; })
      .Case([](Log2Op) { return 5; })
      .Case([&](LLVM::MulOp product) {
        APInt factor;
        if (!isWide ||
            (matchPattern(product.getRhs(), m_ConstantInt(&factor)) &&
             factor.isPowerOf2()))
          return 1;
        // Each factor with an upper half takes a multiplication and an
        // addition.
        return 2 +
               2 * int(llvm::count_if(op->getOperands(), [&](Value each) {
                 return !isConstant(each) &&
                        !isa<LLVM::SExtOp, LLVM::ZExtOp>(each.getDefiningOp());
               }));
      })
      .Case<LLVM::SDivOp, LLVM::SRemOp, LLVM::UDivOp, LLVM::URemOp>(
          [&](auto division) {
            return (isConstant(division.getRhs()) ? 4 : 20) * (isWide ? 3 : 1);
          })
      // A condition that the host computes must be compared too.
      .Case<LLVM::AndOp, LLVM::OrOp, LLVM::XOrOp>(
          [](auto logic) { return logic.getType().isInteger(1) ? 2 : 1; })
      // The scalar unit cannot order 64-bit values.
      .Case([&](LLVM::ICmpOp compare) {
        return isWide && compare.getPredicate() > Predicate::ne ? 1 : 0;
      })
      .Case<LLVM::SMinOp, LLVM::SMaxOp, LLVM::UMinOp, LLVM::UMaxOp>(
          [&](auto) { return isWide ? 5 : 1; })
      .Default(1U);
}

StepTable::StepTable(KernelOp kernel) {
  if (StepsAttr old = kabi::getSteps(kernel))
    steps.assign(old.getSteps());
}

uint32_t StepTable::add(Opcode opcode, uint32_t bits,
                        std::array<uint32_t, 3> operands) {
  auto [entry, isNew] =
      positions.try_emplace({opcode, bits, operands}, steps.size());
  if (isNew)
    steps.push_back({opcode, bits, operands});
  return entry->second;
}

uint32_t StepTable::addConstant(uint64_t value, uint32_t bits) {
  return add(Opcode::Constant, bits, {uint32_t(value), uint32_t(value >> 32)});
}

uint32_t StepTable::addHalf(uint32_t step, bool isUpper) {
  if (auto [argument, offset, unused] = steps[step].operands;
      steps[step].opcode == Opcode::Argument)
    return add(Opcode::Argument, 32, {argument, offset + 4 * isUpper});
  return isUpper ? add(Opcode::LShr, 32, {step, addConstant(32, 64)})
                 : add(Opcode::ZExt, 32, {step});
}

uint32_t StepTable::compare(Predicate predicate, uint32_t a, uint32_t b) {
  auto isOneOf = [&](std::initializer_list<Predicate> predicates) {
    return llvm::is_contained(predicates, predicate);
  };
  if (isOneOf({Predicate::sgt, Predicate::sle, Predicate::ugt, Predicate::ule}))
    std::swap(a, b);
  uint32_t step = add(isOneOf({Predicate::eq, Predicate::ne}) ? Opcode::Equal
                      : predicate <= Predicate::sge           ? Opcode::SLess
                                                              : Opcode::ULess,
                      1, {a, b});
  if (isOneOf({Predicate::ne, Predicate::sge, Predicate::sle, Predicate::uge,
               Predicate::ule}))
    return add(Opcode::Xor, 1, {step, addConstant(1, 1)});
  return step;
}

uint32_t StepTable::translate(Operation *op) {
  unsigned bits = getWidth(op->getResult(0));
  if (APInt number; matchPattern(op, m_ConstantInt(&number)))
    return addConstant(number.sextOrTrunc(bits).getZExtValue(), bits);
  if (auto computed = dyn_cast<ComputedOp>(op))
    return computed.getStep();
  if (auto read = dyn_cast<ReadOp>(op))
    return add(Opcode::Argument, bits, {read.getIndex(), read.getOffset()});
  if (auto read = dyn_cast<ExtendedOp>(op))
    return add(read.getExtension() == Extension::Sign ? Opcode::SExt
                                                      : Opcode::ZExt,
               bits,
               {add(Opcode::Argument,
                    read.getSource().getType().getIntOrFloatBitWidth(),
                    {read.getIndex()})});

  auto operands = llvm::map_to_vector(op->getOperands(),
                                      [&](Value value) { return get(value); });
  if (isa<GuardOp>(op)) {
    uint32_t all = operands.size() > 1 ? operands[1] : addConstant(0, 64);
    for (uint32_t value :
         ArrayRef(operands).drop_front(std::min<size_t>(2, operands.size())))
      all = add(Opcode::Or, 64, {all, value});
    return add(Opcode::Guard, bits, {all, operands[0]});
  }
  if (auto comparison = dyn_cast<LLVM::ICmpOp>(op))
    return compare(comparison.getPredicate(), operands[0], operands[1]);
  if (std::optional<Predicate> preference = getPreference(op))
    return add(Opcode::Select, bits,
               {compare(*preference, operands[0], operands[1]), operands[0],
                operands[1]});
  operands.resize(3);
  return add(*getOpcode(op), bits, {operands[0], operands[1], operands[2]});
}

uint32_t StepTable::get(Value value) {
  if (auto found = values.find(value); found != values.end())
    return found->second;
  uint32_t step = translate(value.getDefiningOp());
  return values[value] = step;
}
