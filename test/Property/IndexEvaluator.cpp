//===- IndexEvaluator.cpp - What index arithmetic must give ---------------===//

#include "IndexProgram.h"

#include "llvm/ADT/DynamicAPInt.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::property;
using namespace kabi::property::indices;

static constexpr unsigned maxIterations = 10;
/// All accesses through one pointer lie within this distance of its home.
static constexpr uint64_t reach = uint64_t(1) << 36;
/// No object is as large as this, so no access steps so far within bounds.
static constexpr int64_t maxObjectSize = int64_t(1) << 44;

/// Just below a multiple of 4 GiB, so that a dropped carry shows.
static uint64_t getHome(unsigned pointer) {
  return 0x5000'0000'0000 + 4 * reach * pointer - 64;
}

Evaluator::Evaluator(const Program &program, Values values,
                     const exec::Launch &launch,
                     std::function<uint64_t()> drawLoaded)
    : values(std::move(values)), program(program), launch(launch),
      drawLoaded(std::move(drawLoaded)), hasValidView(settleView()),
      isPlaced(program.parameters.size()), results(program.nodes.size()) {
  for (auto [i, parameter] : enumerate(program.parameters))
    if (parameter.role == Role::Pointer)
      this->values[i] = APInt(64, getHome(i));
}

/// Gives a view without strides of its own those that its type implies.
bool Evaluator::settleView() {
  if (!program.view)
    return true;
  const View &view = *program.view;
  unsigned bits = values[view.offset].getBitWidth();
  if (!view.isStrided)
    values[view.offset] = 0;
  DynamicAPInt dense(1), limit(maxIntN(bits));
  DynamicAPInt farthest = abs(DynamicAPInt(values[view.offset].getSExtValue()));
  for (auto [size, stride] : reverse(zip_equal(view.sizes, view.strides))) {
    if (values[size].isNegative() || dense > limit)
      return false;
    if (!view.isStrided)
      values[stride] = int64_t(dense);
    int64_t count = values[size].getSExtValue();
    farthest += abs(DynamicAPInt(values[stride].getSExtValue())) *
                std::max<int64_t>(count - 1, 0);
    if (!view.isStrided)
      dense *= count;
  }
  return farthest <= limit;
}

uint64_t Evaluator::getLeaf(const Node &node) const {
  switch (node.op) {
  case Opcode::Constant:
    return node.number;
  case Opcode::Parameter:
    return values[node.number].getZExtValue();
  case Opcode::GroupId:
    return current.groupId[node.number];
  case Opcode::ItemId:
    return current.itemId[node.number];
  case Opcode::GroupSize:
    return launch.groupSize[node.number];
  default:
    return launch.gridSize[node.number] / launch.groupSize[node.number];
  }
}

static bool isDivision(Opcode op) {
  return op >= Opcode::UDiv && op <= Opcode::SRem;
}

static bool traps(Opcode op, const APInt &a, const APInt &b) {
  return b.isZero() || ((op == Opcode::SDiv || op == Opcode::SRem) &&
                        a.isMinSignedValue() && b.isAllOnes());
}

static APInt compute(Opcode op, const APInt &a, const APInt &b) {
  // clang-format off
  switch (op) {
  case Opcode::Add: return a + b;
  case Opcode::Sub: return a - b;
  case Opcode::Mul: return a * b;
  case Opcode::UDiv: return a.udiv(b);
  case Opcode::SDiv: return a.sdiv(b);
  case Opcode::URem: return a.urem(b);
  case Opcode::SRem: return a.srem(b);
  case Opcode::Shl: return a.shl(b);
  case Opcode::LShr: return a.lshr(b);
  case Opcode::AShr: return a.ashr(b);
  case Opcode::And: return a & b;
  case Opcode::Or: return a | b;
  case Opcode::Xor: return a ^ b;
  case Opcode::UMin: return APIntOps::umin(a, b);
  case Opcode::UMax: return APIntOps::umax(a, b);
  case Opcode::SMin: return APIntOps::smin(a, b);
  case Opcode::SMax: return APIntOps::smax(a, b);
  case Opcode::Eq: return APInt(1, a == b);
  case Opcode::Ne: return APInt(1, a != b);
  case Opcode::ULt: return APInt(1, a.ult(b));
  case Opcode::ULe: return APInt(1, a.ule(b));
  case Opcode::SLt: return APInt(1, a.slt(b));
  default: return APInt(1, a.sle(b));
  }
  // clang-format on
}

static bool isPoison(const Node &node, const APInt &a, const APInt &b,
                     const APInt &result) {
  if (node.op >= Opcode::Shl && node.op <= Opcode::AShr && b.uge(node.width))
    return true;
  unsigned wide = 2 * node.width;
  return (node.hasNsw &&
          compute(node.op, a.sext(wide), b.sext(wide)) != result.sext(wide)) ||
         (node.hasNuw &&
          compute(node.op, a.zext(wide), b.zext(wide)) != result.zext(wide)) ||
         (node.isExact &&
          !compute(node.op == Opcode::SDiv ? Opcode::SRem : Opcode::URem, a, b)
               .isZero());
}

/// Returns the bytes from the pointer to the address.
std::optional<int64_t> Evaluator::getOffset(const Node &node) {
  const Access &access = program.accesses[node.number];
  APInt offset(192, 0);
  bool isFar = false;
  auto add = [&](const APInt &index, const APInt &scale) {
    APInt term = index.sext(192) * scale;
    isFar |= term.abs().sge(maxObjectSize);
    offset += term;
  };
  for (auto [operand, scale] : zip(node.operands, access.scales))
    add(*results[operand], APInt(192, scale));
  if (access.scales.empty()) {
    const View &view = *program.view;
    add(values[view.offset], APInt(192, 4));
    for (auto [operand, size, stride] :
         zip(node.operands, view.sizes, view.strides)) {
      const APInt &index = *results[operand];
      if (index.sext(64).uge(values[size].getZExtValue()))
        return std::nullopt;
      add(index, 4 * values[stride].sext(192));
    }
    if (offset.isNegative())
      return std::nullopt;
  }
  if (isFar && access.isInBounds)
    return std::nullopt;
  return offset.trunc(64).getSExtValue();
}

Evaluator::Flow Evaluator::runAccess(const Node &node, Result &result) {
  std::optional<int64_t> offset = getOffset(node);
  if (!offset)
    return Flow::Undefined;
  // The pointer moves so that a far offset still leads home.
  unsigned pointer = program.accesses[node.number].pointer;
  if (!isPlaced[pointer] && !isInt<34>(*offset))
    values[pointer] -= *offset;
  isPlaced[pointer] = true;
  uint64_t address = values[pointer].getZExtValue() + *offset;
  if (address - getHome(pointer) + reach >= 2 * reach)
    return Flow::Undefined;

  if (node.op == Opcode::Store) {
    const APInt &value = *results[node.operands.back()];
    for (unsigned at = 0; at < value.getBitWidth(); at += 8)
      stored[address + at / 8] = value.extractBitsAsZExtValue(8, at);
    return Flow::Next;
  }
  uint64_t fresh = drawLoaded();
  result = APInt(node.width, 0);
  for (unsigned at = 0; at < node.width; at += 8)
    result->insertBits(
        loaded.emplace(address + at / 8, fresh >> at).first->second, at, 8);
  return Flow::Next;
}

Evaluator::Flow Evaluator::runLoop(const Node &loop) {
  for (unsigned iteration = 0; iteration < maxIterations; ++iteration) {
    SmallVector<Result, 3> next;
    for (Id carried : loop.operands)
      next.push_back(results[program.nodes[carried].operands[iteration != 0]]);
    for (auto [carried, value] : zip_equal(loop.operands, next))
      results[carried] = value;
    if (Flow flow = runAll(loop.body); flow != Flow::Next)
      return flow == Flow::Break ? Flow::Next : flow;
  }
  return Flow::Undefined;
}

Evaluator::Flow Evaluator::runNode(Id id) {
  const Node &node = program.nodes[id];
  Result &result = results[id] = std::nullopt;
  auto get = [&](unsigned i) -> Result & { return results[node.operands[i]]; };
  if (node.op <= Opcode::GroupCount) {
    result = APInt(64, getLeaf(node)).trunc(node.width);
    return Flow::Next;
  }
  if (node.op == Opcode::Loop)
    return runLoop(node);
  if (node.op == Opcode::If || node.op == Opcode::Select) {
    if (!get(0))
      return node.op == Opcode::If ? Flow::Undefined : Flow::Next;
    Flow flow = get(0)->isOne() ? runAll(node.body) : Flow::Next;
    result = get(get(0)->isOne() ? 1 : 2);
    return flow;
  }

  if (any_of(node.operands, [&](Id operand) { return !results[operand]; }))
    return isDivision(node.op) || node.op >= Opcode::Load ? Flow::Undefined
                                                          : Flow::Next;
  const APInt &a = *get(0);
  switch (node.op) {
  case Opcode::Load:
  case Opcode::Store:
    return runAccess(node, result);
  case Opcode::BreakUnless:
    return a.isOne() ? Flow::Next : Flow::Break;
  case Opcode::ReturnUnless:
    return a.isOne() ? Flow::Next : Flow::Return;
  case Opcode::Trunc:
    result = a.trunc(node.width);
    return Flow::Next;
  case Opcode::ZExt:
    result = a.zext(node.width);
    return Flow::Next;
  case Opcode::SExt:
    result = a.sext(node.width);
    return Flow::Next;
  default:
    if (isDivision(node.op) && traps(node.op, a, *get(1)))
      return Flow::Undefined;
    if (APInt value = compute(node.op, a, *get(1));
        !isPoison(node, a, *get(1), value))
      result = value;
    return Flow::Next;
  }
}

Evaluator::Flow Evaluator::runAll(ArrayRef<Id> body) {
  for (Id id : body)
    if (Flow flow = runNode(id); flow != Flow::Next)
      return flow;
  return Flow::Next;
}

std::optional<Memory> Evaluator::run(const WorkItem &item) {
  current = item;
  stored.clear();
  if (!hasValidView || runAll(program.body) == Flow::Undefined)
    return std::nullopt;
  return stored;
}
