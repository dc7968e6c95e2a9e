//===- IndexProgram.cpp - Draws random index arithmetic -------------------===//

#include "IndexProgram.h"

using namespace llvm;
using namespace kabi::property;
using namespace kabi::property::indices;

namespace {
/// Braces, or statements of their own, fix the order of the draws.
class Drawer {
public:
  Drawer(const Recipe &recipe, Random random, Program &program)
      : recipe(recipe), random(random), program(program) {}

  /// Returns the kernel's body.
  std::vector<Id> draw() {
    addFrame();
    return block;
  }

private:
  Id append(Node node);
  Id emit(Opcode op, std::initializer_list<Id> operands);
  Id constant(unsigned bits, uint64_t value) {
    return append({Opcode::Constant, bits, {}, value});
  }
  Id constant(uint64_t value) { return constant(width, value); }
  Id resize(Id value, unsigned to, bool isSigned);
  Id widen(Id value) { return resize(value, width, pickSigned()); }
  unsigned addParameter(Role role, unsigned bits);
  Id read(unsigned parameter);
  Id newParameter(Role role);
  /// Returns the nodes that `write` adds, whose values then go out of reach.
  std::vector<Id> nest(function_ref<void()> write);

  bool pickSigned() { return isSigned != random.oneIn(12); }
  Opcode pickDiv() { return pickSigned() ? Opcode::SDiv : Opcode::UDiv; }
  Opcode pickLess() { return pickSigned() ? Opcode::SLt : Opcode::ULt; }
  Id pickValue();
  Id pickSize();
  Id pickDivisor();
  Id pickCondition();
  Id multiply(ArrayRef<Id> factors);
  Id remainder(Opcode div, Id numerator, ArrayRef<Id> factors, Id quotient);
  Id getGlobalId(unsigned dimension);
  Id getGridSize();
  Id getKey();

  void addFrame();
  void addShape();
  Id access(ArrayRef<Id> indices, unsigned loadedWidth = 0);
  void observe(Id value);
  void keep(Id value);
  void addLoop(Id start, Id step, Id end, function_ref<void(Id)> writeBody);
  void addSteps(Id index);
  void addStep();

  void stepDelinearize();
  void stepLinearize();
  void stepView();
  void stepDivide();
  void stepGuardedDivide();
  void stepArithmetic();
  void stepShift();
  void stepClamp();
  void stepOtherWidth();
  void stepWindow();
  void stepLoad();
  void stepLoop();
  void stepBranch();

  const Recipe &recipe;
  Random random;
  Program &program;
  std::vector<Id> block;
  /// What steps work on. All have `width` bits.
  std::vector<Id> pool, shape;
  Id key = 0;
  unsigned width = 64, output = 0, numObserved = 0, depth = 0;
  bool isSigned = true;
  /// As C's signed arithmetic has them, at random, or not at all.
  enum class Flags { Signed, Random, None } flags = Flags::None;
};
} // namespace

Id Drawer::append(Node node) {
  program.nodes.push_back(std::move(node));
  return block.emplace_back(program.nodes.size() - 1);
}

Id Drawer::emit(Opcode op, std::initializer_list<Id> operands) {
  bool isComparison = op >= Opcode::Eq && op <= Opcode::SLe;
  Node node{op, isComparison ? 1 : program.nodes[*std::rbegin(operands)].width,
            operands};
  if (is_contained({Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Shl}, op)) {
    bool isRandom = flags == Flags::Random;
    node.hasNsw = isRandom ? random.oneIn(2) : flags == Flags::Signed;
    node.hasNuw = isRandom && op != Opcode::Sub && random.oneIn(3);
  }
  return append(node);
}

Id Drawer::resize(Id value, unsigned to, bool isSigned) {
  unsigned from = program.nodes[value].width;
  if (from == to)
    return value;
  return append({to < from  ? Opcode::Trunc
                 : isSigned ? Opcode::SExt
                            : Opcode::ZExt,
                 to,
                 {value}});
}

unsigned Drawer::addParameter(Role role, unsigned bits) {
  program.parameters.push_back({role, bits});
  return program.parameters.size() - 1;
}

Id Drawer::read(unsigned parameter) {
  return widen(append(
      {Opcode::Parameter, program.parameters[parameter].width, {}, parameter}));
}

Id Drawer::newParameter(Role role) {
  unsigned bits = random.oneIn(12)  ? random.pick({16, 16, 24, 48, 64})
                  : random.oneIn(4) ? 32
                                    : width;
  return read(addParameter(role, bits));
}

std::vector<Id> Drawer::nest(function_ref<void()> write) {
  std::vector<Id> outer = std::exchange(block, {});
  std::vector<Id> reachable = pool;
  ++depth;
  write();
  --depth;
  pool = reachable;
  return std::exchange(block, outer);
}

/// Prefers the latest, so that steps build on one another.
Id Drawer::pickValue() {
  return random.oneIn(3) ? pool.back() : random.pickFrom(pool);
}

Id Drawer::pickSize() {
  return random.oneIn(2) ? random.pickFrom(shape) : newParameter(Role::Size);
}

Id Drawer::pickDivisor() {
  switch (random.below(12)) {
  case 0:
  case 1:
    return emit(Opcode::Mul, {pickSize(), pickSize()});
  case 2:
    return emit(Opcode::Add, {pickSize(), newParameter(Role::Offset)});
  case 3:
    return constant(random.pick({2, 3, 7, 32, 1000, -4, 1 << 16}));
  case 4:
    // As a quotient that is rounded up.
    return emit(Opcode::Add,
                {emit(pickDiv(), {pickSize(), pickSize()}), constant(1)});
  case 5:
    return random.oneIn(2) ? getGridSize()
                           : emit(Opcode::Or, {pickValue(), constant(1)});
  default:
    return pickSize();
  }
}

Id Drawer::pickCondition() {
  Opcode op = random.pick({pickLess(), pickLess(), pickLess(), Opcode::ULt,
                           Opcode::ULe, Opcode::SLe, Opcode::Eq, Opcode::Ne});
  Id left = random.oneIn(5) ? pickSize() : pickValue();
  Id right = random.oneIn(4)   ? pickValue()
             : random.oneIn(4) ? constant(random.pick<uint64_t>(
                                     {0, 1, 100, 1u << 31, 1ull << 32, ~0ull}))
                               : pickSize();
  return random.oneIn(3) ? emit(op, {right, left}) : emit(op, {left, right});
}

/// Associates to the left or to the right.
Id Drawer::multiply(ArrayRef<Id> factors) {
  if (factors.size() == 1)
    return factors.front();
  return random.oneIn(3)
             ? emit(Opcode::Mul,
                    {factors.front(), multiply(factors.drop_front())})
             : emit(Opcode::Mul,
                    {multiply(factors.drop_back()), factors.back()});
}

Id Drawer::remainder(Opcode div, Id numerator, ArrayRef<Id> factors,
                     Id quotient) {
  if (random.oneIn(2))
    return emit(div == Opcode::SDiv ? Opcode::SRem : Opcode::URem,
                {numerator, multiply(factors)});
  SmallVector<Id> all(factors);
  all.insert(all.begin() + random.below(all.size() + 1), quotient);
  return emit(Opcode::Sub, {numerator, multiply(all)});
}

/// HIP's ids are unsigned and have 32 bits, so what is widened first matters.
Id Drawer::getGlobalId(unsigned dimension) {
  unsigned bits = random.oneIn(2) ? width : 32;
  auto get = [&](Opcode op) { return append({op, bits, {}, dimension}); };
  Id first = append(
      {Opcode::Mul, bits, {get(Opcode::GroupId), get(Opcode::GroupSize)}});
  return widen(append({Opcode::Add, bits, {first, get(Opcode::ItemId)}}));
}

Id Drawer::getGridSize() {
  unsigned bits = random.oneIn(2) ? width : 32;
  auto get = [&](Opcode op) { return append({op, bits}); };
  return widen(append(
      {Opcode::Mul, bits, {get(Opcode::GroupCount), get(Opcode::GroupSize)}}));
}

Id Drawer::getKey() {
  Id result = append({Opcode::ItemId, 32});
  unsigned shift = 10;
  for (unsigned d = 0; d < program.dimensions; ++d)
    for (Opcode op : {Opcode::GroupId, Opcode::ItemId}) {
      if (op == Opcode::ItemId && !d)
        continue;
      Id low = emit(Opcode::And,
                    {append({op, 32, {}, d}), constant(32, maxDistinct - 1)});
      result = emit(Opcode::Or,
                    {result, emit(Opcode::Shl, {low, constant(32, shift)})});
      shift += Log2_32(maxDistinct);
    }
  return resize(result, 64, false);
}

void Drawer::addShape() {
  unsigned rank = random.between(1, 4);
  if (recipe.frontEnd < FrontEnd::GpuFunc || random.oneIn(3)) {
    while (shape.size() < rank)
      shape.push_back(newParameter(Role::Size));
    return;
  }
  unsigned bits = recipe.indexBits;
  View view{random.oneIn(2),
            addParameter(Role::Pointer, 64),
            addParameter(Role::Offset, bits),
            {},
            {}};
  while (shape.size() < rank) {
    shape.push_back(
        read(view.sizes.emplace_back(addParameter(Role::Size, bits))));
    view.strides.push_back(addParameter(
        shape.size() == rank ? Role::InnerStride : Role::Stride, bits));
  }
  program.view = view;
}

/// Stores a mark at an address of a new pointer, or loads from one.
Id Drawer::access(ArrayRef<Id> indices, unsigned loadedWidth) {
  unsigned bits = loadedWidth ? loadedWidth : random.pick({8, 16, 32, 32, 64});
  Access access{addParameter(Role::Pointer, 64), {}, !random.oneIn(4)};
  for (size_t i = 0; i < indices.size(); ++i)
    access.scales.push_back(bits / 8 * random.pick({1, 1, 1, 1, 2, 3, 34}));
  Node node{loadedWidth ? Opcode::Load : Opcode::Store, loadedWidth,
            to_vector<3>(indices), program.accesses.size()};
  program.accesses.push_back(access);
  if (!loadedWidth)
    node.operands.push_back(constant(bits, 0x5a5a'5a5a'5a5a'5a5a));
  return append(node);
}

void Drawer::observe(Id value) {
  constexpr unsigned slots = 64;
  program.accesses.push_back({output, {8 * slots, 8}});
  append({Opcode::Store,
          0,
          {key, constant(64, numObserved++ % slots), value},
          program.accesses.size() - 1});
}

void Drawer::keep(Id value) {
  pool.push_back(value);
  unsigned use = random.below(5);
  if (use < 3)
    observe(value);
  if (use > 1)
    access(value);
}

/// The loop also carries a sum, and may give up after a few iterations.
void Drawer::addLoop(Id start, Id step, Id end,
                     function_ref<void(Id)> writeBody) {
  auto carry = [&](Id initial) {
    Id id = append({Opcode::Carried, width, {initial}});
    block.pop_back();
    return id;
  };
  Id counter = carry(start), sum = carry(constant(0)),
     trips = carry(constant(0));
  auto setNext = [&](Id carried, Id addend) {
    Id next = emit(Opcode::Add, {carried, addend});
    program.nodes[carried].operands.push_back(next);
    return next;
  };
  Opcode less = pickLess();
  bool isTestedFirst = !random.oneIn(4);
  std::vector<Id> body = nest([&] {
    if (isTestedFirst)
      emit(Opcode::BreakUnless, {emit(less, {counter, end})});
    writeBody(pool.emplace_back(counter));
    setNext(sum, pickValue());
    setNext(trips, constant(1));
    if (random.oneIn(3))
      emit(Opcode::BreakUnless, {emit(Opcode::ULt, {trips, constant(2)})});
    Id next = setNext(counter, step);
    if (!isTestedFirst)
      emit(Opcode::BreakUnless, {emit(less, {next, end})});
  });
  Node loop{Opcode::Loop, 0, {counter, sum, trips}};
  loop.body = body;
  append(loop);
  if (random.oneIn(2))
    keep(random.pick({counter, sum}));
}

void Drawer::stepDelinearize() {
  Id rest = random.oneIn(3) ? pickValue() : pool.front();
  Opcode div = pickDiv();
  bool isOutermostFirst = random.oneIn(2);
  for (size_t d = 1; d < shape.size(); ++d) {
    ArrayRef<Id> factors = isOutermostFirst ? ArrayRef(shape).drop_front(d)
                                            : ArrayRef(shape[shape.size() - d]);
    Id quotient = emit(div, {rest, multiply(factors)});
    Id inner = remainder(div, rest, factors, quotient);
    keep(isOutermostFirst ? quotient : inner);
    rest = isOutermostFirst ? inner : quotient;
  }
  keep(rest);
}

void Drawer::stepLinearize() {
  SmallVector<Id> terms;
  if (random.oneIn(2))
    terms.push_back(newParameter(Role::Offset));
  for (unsigned count = random.between(1, 3); count; --count)
    terms.push_back(emit(
        Opcode::Mul, {pickValue(), newParameter(count == 1 ? Role::InnerStride
                                                           : Role::Stride)}));
  if (random.oneIn(3)) {
    access(terms);
    return;
  }
  Id sum = terms.pop_back_val();
  for (Id term : terms)
    sum = emit(Opcode::Add, {sum, term});
  keep(sum);
}

void Drawer::stepView() {
  if (!program.view)
    return stepLinearize();
  Node store{Opcode::Store, 0, {}, program.accesses.size()};
  program.accesses.push_back({program.view->pointer, {}});
  Id rest = random.oneIn(3) ? pickValue() : pool.front();
  Opcode div = pickDiv();
  for (Id size : reverse(shape)) {
    Id quotient = emit(div, {rest, size});
    store.operands.insert(store.operands.begin(),
                          remainder(div, rest, size, quotient));
    rest = quotient;
  }
  store.operands.push_back(constant(32, 0x5a5a'5a5a));
  append(store);
}

void Drawer::stepDivide() {
  Opcode div = pickDiv();
  Id numerator = random.oneIn(8) ? newParameter(Role::Total) : pickValue();
  Id divisor = pickDivisor();
  Id quotient = emit(div, {numerator, divisor});
  if (random.oneIn(2))
    keep(quotient);
  Id rest = remainder(div, numerator, divisor, quotient);
  if (!random.oneIn(6))
    return keep(rest);
  Id exact = emit(div, {emit(Opcode::Sub, {numerator, rest}), divisor});
  program.nodes[exact].isExact = true;
  keep(exact);
}

/// The divisor is often 0 or -1, for which the kernel does something else.
void Drawer::stepGuardedDivide() {
  Opcode op =
      random.pick({Opcode::UDiv, Opcode::SDiv, Opcode::URem, Opcode::SRem});
  Id numerator = random.oneIn(3) ? newParameter(Role::Total) : pickValue();
  Id divisor = emit(Opcode::Sub,
                    {newParameter(Role::Offset), constant(random.below(3))});
  Id least = constant(uint64_t(1) << (width - 1));
  Id isSafe =
      random.oneIn(2)
          ? emit(Opcode::SLt, {constant(0), divisor})
          : emit(Opcode::And,
                 {emit(Opcode::Ne, {divisor, constant(0)}),
                  emit(Opcode::Or, {emit(Opcode::Ne, {divisor, constant(-1)}),
                                    emit(Opcode::Ne, {numerator, least})})});
  if (random.oneIn(3))
    return keep(emit(
        op, {numerator, emit(Opcode::Select, {isSafe, divisor, constant(1)})}));
  Node branch{Opcode::If, width};
  branch.body = nest([&] { emit(op, {numerator, divisor}); });
  branch.operands = {isSafe, branch.body.back(), numerator};
  keep(append(branch));
}

void Drawer::stepArithmetic() {
  Opcode op = random.pick({Opcode::Add, Opcode::Add, Opcode::Sub, Opcode::Sub,
                           Opcode::Mul, Opcode::Mul, Opcode::And, Opcode::Or,
                           Opcode::Xor});
  Id other = random.oneIn(3) ? pickValue()
             : random.oneIn(3)
                 ? constant(random.pick({1, 2, 5, 255, -1, -32}))
                 : newParameter(random.pick({Role::Offset, Role::Size}));
  keep(random.oneIn(3) ? emit(op, {other, pickValue()})
                       : emit(op, {pickValue(), other}));
}

void Drawer::stepShift() {
  Opcode op = random.pick({Opcode::Shl, Opcode::LShr, Opcode::AShr});
  Id amount = random.oneIn(2)
                  ? newParameter(Role::Shift)
                  : constant(random.below(random.oneIn(4) ? width : 6));
  Id shifted = emit(op, {random.oneIn(5) ? pickSize() : pickValue(), amount});
  // An oversized shift is poison, which does no harm where it is not chosen.
  if (random.oneIn(2))
    shifted =
        emit(Opcode::Select, {emit(Opcode::ULt, {amount, constant(width)}),
                              shifted, constant(0)});
  keep(shifted);
}

void Drawer::stepClamp() {
  if (random.oneIn(3))
    return keep(
        emit(Opcode::Select, {pickCondition(), pickValue(),
                              random.oneIn(2) ? pickValue() : pickSize()}));
  bool isSigned = pickSigned();
  Id value = pickValue();
  if (random.oneIn(2))
    value = emit(isSigned ? Opcode::SMax : Opcode::UMax,
                 {emit(Opcode::Sub, {value, newParameter(Role::Offset)}),
                  constant(random.below(2))});
  if (!random.oneIn(4))
    value = emit(isSigned ? Opcode::SMin : Opcode::UMin,
                 {value, emit(Opcode::Sub, {pickSize(), constant(1)})});
  keep(value);
}

void Drawer::stepOtherWidth() {
  unsigned bits = random.pick({8, 16, 16, 24, 31, 32, 32, 32, 33, 48, 64, 64});
  Id value = resize(pickValue(), bits, pickSigned());
  if (!random.oneIn(4)) {
    Id size = pickSize();
    value = emit(random.pick({Opcode::UDiv, Opcode::SDiv, Opcode::URem,
                              Opcode::SRem, Opcode::Mul, Opcode::Add}),
                 {value, resize(size, bits, pickSigned())});
  }
  // An address computation extends a narrow index by itself.
  if (bits == 32 && random.oneIn(2))
    access(value);
  keep(resize(value, width, random.oneIn(2)));
}

/// As a convolution finds its input, or leaves.
void Drawer::stepWindow() {
  Id at =
      emit(Opcode::Sub,
           {emit(Opcode::Mul, {pickValue(), newParameter(Role::InnerStride)}),
            newParameter(Role::Offset)});
  Id end = newParameter(Role::Total);
  Id isInside = random.oneIn(3)
                    ? emit(Opcode::ULt, {at, end})
                    : emit(Opcode::And, {emit(Opcode::SLe, {constant(0), at}),
                                         emit(Opcode::SLt, {at, end})});
  if (random.oneIn(2)) {
    emit(Opcode::ReturnUnless, {isInside});
    return keep(at);
  }
  Node branch{Opcode::If, width, {isInside, at, at}};
  branch.body = nest([&] { keep(at); });
  append(branch);
}

void Drawer::stepLoad() {
  keep(widen(access(pickValue(), random.pick({8, 16, 32, 32, 32, 64}))));
}

void Drawer::addStep() {
  static constexpr void (Drawer::*steps[])() = {
      &Drawer::stepDelinearize, &Drawer::stepDelinearize,
      &Drawer::stepLinearize,   &Drawer::stepLinearize,
      &Drawer::stepLinearize,   &Drawer::stepView,
      &Drawer::stepView,        &Drawer::stepDivide,
      &Drawer::stepDivide,      &Drawer::stepGuardedDivide,
      &Drawer::stepArithmetic,  &Drawer::stepArithmetic,
      &Drawer::stepShift,       &Drawer::stepClamp,
      &Drawer::stepOtherWidth,  &Drawer::stepWindow,
      &Drawer::stepLoad,        &Drawer::stepBranch,
      &Drawer::stepLoop};
  // The last two nest.
  (this->*steps[random.below(std::size(steps) - (depth < 2 ? 0 : 2))])();
}

void Drawer::stepLoop() {
  Id start = random.oneIn(2) ? constant(0) : pickValue();
  Id step = random.oneIn(3) ? pickSize() : constant(random.pick({1, 1, 4}));
  Id count = newParameter(Role::Shift);
  addLoop(
      start, step, emit(Opcode::Add, {start, emit(Opcode::Mul, {count, step})}),
      [&](Id counter) {
        if (random.oneIn(2))
          keep(emit(Opcode::Add,
                    {emit(Opcode::Mul, {counter, newParameter(Role::Stride)}),
                     pickValue()}));
        addStep();
      });
}

void Drawer::stepBranch() {
  Node branch{Opcode::If, width, {pickCondition(), 0, pickValue()}};
  branch.body = nest([&] {
    addStep();
    branch.operands[1] = pool.back();
  });
  keep(append(branch));
}

void Drawer::addSteps(Id index) {
  pool = {index};
  for (unsigned d = 1; d < program.dimensions; ++d)
    pool.push_back(getGlobalId(d));
  // Whole groups often stand for rows.
  if (random.oneIn(3))
    pool.push_back(
        append({Opcode::GroupId, width, {}, random.below(program.dimensions)}));
  unsigned count = random.between(1, random.oneIn(6) ? maxProbes : 4);
  // Each step has its own stream, so that leaving one out spares the others.
  Random streams = random;
  for (unsigned i = 0; i < count; ++i) {
    random = streams.fork(i);
    if (recipe.probeMask >> i & 1)
      addStep();
  }
  random = streams;
}

void Drawer::addFrame() {
  width = random.oneIn(3) ? 32 : 64;
  isSigned = !random.oneIn(3);
  flags = random.pick({isSigned ? Flags::Signed : Flags::None, Flags::Signed,
                       Flags::Random, Flags::None});
  output = addParameter(Role::Pointer, 64);
  key = getKey();
  addShape();
  Id index = getGlobalId(0);
  Id total = random.oneIn(2) ? multiply(shape) : newParameter(Role::Total);
  switch (random.below(8)) {
  case 0:
    return addSteps(index);
  case 1:
  case 2:
    pool = {index};
    return addLoop(index, getGridSize(), total,
                   [&](Id counter) { addSteps(counter); });
  case 3: {
    Node branch{
        Opcode::If, width, {emit(pickLess(), {index, total}), index, index}};
    branch.body = nest([&] { addSteps(index); });
    append(branch);
    return;
  }
  default:
    emit(Opcode::ReturnUnless, {emit(pickLess(), {index, total})});
    return addSteps(index);
  }
}

Program indices::drawProgram(const Recipe &recipe, Random random,
                             unsigned dimensions, bool hasUniformGroups) {
  constexpr uint32_t most = UINT32_MAX;
  // There y and z share a register.
  uint32_t mostOuter =
      StringRef(recipe.target.chip).starts_with("gfx12") ? UINT16_MAX : most;
  auto draw = [&](const Recipe &from, Random stream) {
    Program program;
    program.dimensions = dimensions;
    program.hasUniformGroups = hasUniformGroups;
    program.maxGroupSize = stream.pick({256, 1024});
    program.maxGroupCount = {most, mostOuter, mostOuter};
    program.body = Drawer(from, stream, program).draw();
    return program;
  };
  // A reduced kernel must come from the same attempt as the whole one.
  Recipe whole = recipe;
  whole.probeMask = UINT32_MAX;
  uint64_t attempt = 0;
  while (!isRunnable(draw(whole, random.fork(attempt)), random))
    ++attempt;
  return draw(recipe, random.fork(attempt));
}
