//===- ProbeArguments.cpp - Ways to read explicit arguments ---------------===//

#include "Writer.h"

using namespace mlir;
using namespace kabi::property;
using LLVM::GEPNoWrapFlags;

Argument &Writer::pickArgument(function_ref<bool(Argument &)> isFit,
                               function_ref<Argument &()> add) {
  SmallVector<Argument *> fit;
  for (Argument &argument : arguments)
    if (!isa<MemRefType>(argument.type) && isFit(argument))
      fit.push_back(&argument);
  return fit.empty() ? add() : *random.pickFrom(fit);
}

/// Returns an argument that has an address, and at least one byte.
Argument &Writer::pickStruct() {
  return pickArgument(
      [](Argument &argument) {
        return argument.passing != Passing::Value && getSize(argument.type);
      },
      [&]() -> Argument & {
        Type type;
        while (!type || !getSize(type))
          type = pickAggregateType(random, builder);
        return addArgument(type, Passing::ByRef);
      });
}

Object Writer::getObject(Argument &argument) {
  Value base = argument.handle;
  if (isa<RefType>(base.getType()))
    base = create<AddressOp>(getPointer(Constant), base, ValueRange(),
                             ArrayRef<int64_t>());
  if (random.oneIn(4))
    base = castTo(base, Flat);
  return {base, argument.align.value_or(getAlign(argument.type)),
          argument.bytes};
}

/// Copies all of `object`, or a part.
Object Writer::copyToStack(const Object &object) {
  uint64_t begin = 0, size = object.size();
  if (random.oneIn(3)) {
    begin = random.below(size);
    size = random.between(1, size - begin);
  }
  uint64_t align = random.oneIn(4) ? 16 : std::min<uint64_t>(object.align, 16);
  Value copy =
      allocate(LLVM::LLVMArrayType::get(builder.getI8Type(), size), align);
  if (!random.oneIn(3))
    copy = castTo(copy, Flat);
  create<LLVM::MemcpyOp>(copy, getAddress(object, begin).pointer,
                         getConstant(64, size), /*isVolatile=*/false);
  return {copy, align, perCase([&](unsigned c) {
            return Bytes(ArrayRef(object.bytes[c]).slice(begin, size));
          })};
}

Object Writer::pickObject() {
  Object object = getObject(pickStruct());
  return random.oneIn(4) ? copyToStack(object) : object;
}

Address Writer::getAddress(const Object &object, uint64_t offset) {
  Value pointer = object.base;
  // A chain of steps may overshoot and come back.
  uint64_t first = random.oneIn(4) ? random.below(object.size() + 1) : 0;
  if (first)
    pointer = advance(pointer, first);
  if (offset != first)
    pointer = advance(pointer, offset - first);
  return {pointer, std::vector<uint64_t>(cases.size(), offset),
          llvm::MinAlign(object.align, offset)};
}

/// Steps forward or back at run time, without regard to where fields end.
Address Writer::pickIndexedAddress(const Object &object, uint64_t size) {
  uint64_t stride = random.oneIn(4) ? random.between(1, 12) : size;
  uint64_t first = random.below(object.size() - size + 1);
  if (random.oneIn(2))
    first = llvm::alignDown(first, stride);
  uint64_t count =
      random.between(1, (object.size() - size - first) / stride + 1);
  Traced index = pickIndex(count);
  bool isBackward = random.oneIn(4);
  Address address =
      getAddress(object, first + (isBackward ? stride * (count - 1) : 0));
  Value step = index.value;
  if (isBackward)
    step = create<LLVM::SubOp>(getConstant(getWidth(step.getType()), 0), step);
  GEPNoWrapFlags flags = random.pick(
      {GEPNoWrapFlags::none, GEPNoWrapFlags::inbounds,
       GEPNoWrapFlags::inbounds |
           (isBackward ? GEPNoWrapFlags::none : GEPNoWrapFlags::nuw)});
  return {
      create<LLVM::GEPOp>(address.pointer.getType(),
                          LLVM::LLVMArrayType::get(builder.getI8Type(), stride),
                          address.pointer, step, flags),
      perCase([&](unsigned c) -> uint64_t {
        return address.offsets[c] + (isBackward ? -1 : 1) * index[c] * stride;
      }),
      llvm::MinAlign(address.align, stride)};
}

Traced Writer::load(const Object &object, const Address &address, Type type) {
  return {create<LLVM::LoadOp>(type, address.pointer, address.align),
          perCase([&](unsigned c) {
            return readBits(object.bytes[c], address.offsets[c],
                            getWidth(type));
          })};
}

/// Reads a field by its path, in which array indices may become run-time
/// values.
Traced Writer::readLeaf(Argument &argument, const Leaf &leaf, bool mayIndex) {
  std::vector<uint64_t> offsets(cases.size(), leaf.offset);
  SmallVector<int64_t> path = leaf.path;
  SmallVector<Value> indices;
  SmallVector<LLVM::GEPArg> steps = {0};
  uint64_t strides = leaf.offset;
  for (auto [step, array] : llvm::zip_equal(path, leaf.arrays)) {
    if (!array || !mayIndex || random.oneIn(2)) {
      steps.push_back(int32_t(step));
      continue;
    }
    auto [count, stride] = *array;
    Traced index = pickIndex(count);
    for (auto [c, offset] : llvm::enumerate(offsets))
      offset += (index[c] - step) * stride;
    strides |= stride;
    step = ShapedType::kDynamic;
    steps.push_back(indices.emplace_back(index.value));
  }
  auto traced = [&](Value value) {
    return Traced{value, perCase([&](unsigned c) {
                    return readBits(argument.bytes[c], offsets[c],
                                    getWidth(leaf.type));
                  })};
  };

  Value base = argument.handle;
  if (argument.passing == Passing::Value && indices.empty())
    return traced(path.empty() ? base
                               : create<LLVM::ExtractValueOp>(base, path));
  uint64_t align = argument.align.value_or(getAlign(argument.type));
  if (isa<RefType>(base.getType()) && !path.empty() && !random.oneIn(4)) {
    if (!random.oneIn(4))
      return traced(create<FieldOp>(leaf.type, base, indices, path));
    return traced(create<LLVM::LoadOp>(
        leaf.type, create<AddressOp>(getPointer(Constant), base, indices, path),
        llvm::MinAlign(align, strides)));
  }
  if (argument.passing == Passing::Value) {
    // A value can only be indexed on the stack.
    base = allocate(argument.type, align);
    create<LLVM::StoreOp>(argument.handle, base, align);
  } else {
    base = getObject(argument).base;
    if (!path.empty() && indices.empty() && random.oneIn(8))
      return traced(create<LLVM::ExtractValueOp>(
          create<LLVM::LoadOp>(argument.type, base, align), path));
  }
  if (!path.empty())
    base = create<LLVM::GEPOp>(base.getType(), argument.type, base, steps,
                               GEPNoWrapFlags::inbounds);
  return traced(
      create<LLVM::LoadOp>(leaf.type, base, llvm::MinAlign(align, strides)));
}

void Writer::probeLeaf() {
  // The output's own address is always there to be picked.
  Argument &argument = pickArgument(
      [](Argument &argument) { return !getLeaves(argument.type).empty(); },
      nullptr);
  SmallVector<Leaf, 0> leaves = getLeaves(argument.type);
  for (unsigned count = random.between(1, std::min<size_t>(3, leaves.size()));
       count; --count)
    observe(readLeaf(argument, random.pickFrom(leaves), /*mayIndex=*/true));
}

void Writer::probeAllArguments() {
  for (Argument &argument : arguments) {
    if (isa<MemRefType>(argument.type))
      continue;
    if (SmallVector<Leaf, 0> leaves = getLeaves(argument.type); !leaves.empty())
      observe(readLeaf(argument, random.pickFrom(leaves), /*mayIndex=*/false));
  }
}

/// Reads bytes as types that they do not have, as a union does. The reads lie
/// close together, so that they often overlap.
void Writer::probePunnedRead() {
  Object object = pickObject();
  uint64_t near = random.below(object.size());
  for (unsigned count = random.between(1, 3); count; --count) {
    Type type = pickPlainType(random, builder, object.size());
    uint64_t offset =
        std::min(near + random.below(6), object.size() - getWidth(type) / 8);
    observe(load(object, getAddress(object, offset), type));
  }
}

void Writer::probeIndexedRead() {
  Object object = pickObject();
  Type type =
      pickPlainType(random, builder, std::min<uint64_t>(object.size(), 8));
  observe(load(object, pickIndexedAddress(object, getWidth(type) / 8), type));
}

/// Adds up a run of elements, through a pointer that the loop carries.
void Writer::probeLoop() {
  Object object = pickObject();
  uint64_t size = object.size() < 4 ? 1 : random.pick({1, 2, 4});
  uint64_t first = random.below(object.size() - size + 1);
  Traced last =
      resize(pickIndex(std::min<uint64_t>((object.size() - first) / size, 12)),
             32, false);
  Address start = getAddress(object, first);
  Type i32 = builder.getI32Type();
  Block *loop = addBlock({start.pointer.getType(), i32, i32});
  Block *done = addBlock();
  Value zero = getConstant(32, 0);
  create<LLVM::BrOp>(ValueRange{start.pointer, zero, zero}, loop);

  builder.setInsertionPointToEnd(loop);
  Value pointer = loop->getArgument(0), i = loop->getArgument(1);
  Traced element =
      load(object, {pointer, start.offsets, llvm::MinAlign(start.align, size)},
           builder.getIntegerType(8 * size));
  Value sum = create<LLVM::AddOp>(loop->getArgument(2),
                                  resize(element, 32, false).value);
  Value nextPointer = advance(pointer, size);
  Value next = create<LLVM::AddOp>(i, getConstant(32, 1));
  create<LLVM::CondBrOp>(
      create<LLVM::ICmpOp>(LLVM::ICmpPredicate::ult, i, last.value), loop,
      ValueRange{nextPointer, next, sum}, done, ValueRange());

  builder.setInsertionPointToEnd(done);
  store({sum, perCase([&](unsigned c) {
           APInt total(32, 0);
           for (int64_t k = 0; k <= last[c]; ++k)
             total +=
                 readBits(object.bytes[c], first + k * size, 8 * size).zext(32);
           return total;
         })});
}

void Writer::probeMemcpy() {
  Object object = pickObject();
  uint64_t size = random.between(1, std::min<uint64_t>(object.size(), 40));
  Address from =
      random.oneIn(4)
          ? pickIndexedAddress(object, size)
          : getAddress(object, random.below(object.size() - size + 1));
  Traced length =
      random.oneIn(4)
          ? pickIndex(size + 1)
          : Traced{getConstant(64, size),
                   perCase([&](unsigned) { return APInt(64, size); })};
  uint64_t to = reserveOutput(size);
  create<LLVM::MemcpyOp>(advance(output, to - outputOffset), from.pointer,
                         length.value, /*isVolatile=*/false);
  for (auto [c, each] : llvm::enumerate(cases))
    llvm::copy(ArrayRef(object.bytes[c]).slice(from.offsets[c], length[c]),
               each.after.begin() + to);
}

/// Loads through a select or a phi of two addresses.
void Writer::probeChoice() {
  Object objects[2] = {pickObject()};
  objects[1] = random.oneIn(2) ? objects[0] : pickObject();
  if (objects[0].base.getType() != objects[1].base.getType())
    for (Object &object : objects)
      object.base = castTo(object.base, Flat);
  Type type = pickPlainType(random, builder,
                            std::min(objects[0].size(), objects[1].size()));
  uint64_t size = getWidth(type) / 8;
  SmallVector<Address, 2> addresses;
  for (const Object &object : objects)
    addresses.push_back(
        random.oneIn(6)
            ? pickIndexedAddress(object, size)
            : getAddress(object, random.below(object.size() - size + 1)));

  Traced condition = pickCondition();
  Value pointer;
  if (random.oneIn(2)) {
    pointer = create<LLVM::SelectOp>(condition.value, addresses[1].pointer,
                                     addresses[0].pointer);
  } else {
    Block *taken = addBlock(), *join = addBlock(addresses[0].pointer.getType());
    create<LLVM::CondBrOp>(condition.value, taken, ValueRange(), join,
                           addresses[0].pointer);
    // The store keeps the branch from becoming a select.
    builder.setInsertionPointToEnd(taken);
    store({getConstant(32, 1), perCase([&](unsigned c) {
             return APInt(32, condition[c] ? 1 : 0xeeeeeeee);
           })});
    create<LLVM::BrOp>(addresses[1].pointer, join);
    builder.setInsertionPointToEnd(join);
    pointer = join->getArgument(0);
  }
  observe({create<LLVM::LoadOp>(
               type, pointer, std::min(addresses[0].align, addresses[1].align)),
           perCase([&](unsigned c) {
             bool side = condition[c];
             return readBits(objects[side].bytes[c], addresses[side].offsets[c],
                             8 * size);
           })});
}

/// Hands an address to a function, which reads on from there.
void Writer::probeCallee() {
  Object object = getObject(pickStruct());
  if (!random.oneIn(3))
    object = copyToStack(object);
  uint64_t size = object.size() < 8 ? 1 : random.pick({1, 2, 4, 8});
  uint64_t first = random.below(object.size() - size + 1);
  Address address = getAddress(object, first);
  if (!random.oneIn(4))
    address.pointer = castTo(address.pointer, Flat);
  Traced index = resize(pickIndex((object.size() - first) / size), 32, false);
  uint64_t align = llvm::MinAlign(address.align, size);
  Type type = builder.getIntegerType(8 * size);
  unsigned space =
      cast<LLVM::LLVMPointerType>(address.pointer.getType()).getAddressSpace();
  std::string name =
      ("read" + Twine(size) + "_align" + Twine(align) + "_space" + Twine(space))
          .str();
  auto read = [&](ValueRange operands) {
    return callFunction(name, operands, [&](ValueRange parameters) -> Value {
      return create<LLVM::LoadOp>(
          type,
          create<LLVM::GEPOp>(parameters[0].getType(), type, parameters[0],
                              parameters[1], GEPNoWrapFlags::inbounds),
          align);
    });
  };
  SmallVector<Value> operands = {address.pointer, index.value};
  observe({random.oneIn(3) ? callFunction("call_" + name, operands, read)
                           : read(operands),
           perCase([&](unsigned c) {
             return readBits(object.bytes[c], first + index[c] * size,
                             8 * size);
           })});
}

/// A copy that is written, here or in a callee, must stay a copy.
void Writer::probeWrittenCopy() {
  Object copy = copyToStack(getObject(pickStruct()));
  uint64_t size = copy.size() < 4 ? 1 : random.pick({1, 2, 4});
  Type type = builder.getIntegerType(8 * size);
  Address to = random.oneIn(2)
                   ? pickIndexedAddress(copy, size)
                   : getAddress(copy, random.below(copy.size() - size + 1));
  Traced value = addControl(type, [&](unsigned) { return random.next(); });
  if (random.oneIn(4))
    callFunction("write" + Twine(size), {castTo(to.pointer, Flat), value.value},
                 [&](ValueRange parameters) {
                   create<LLVM::StoreOp>(parameters[1], parameters[0], 1);
                   return parameters[1];
                 });
  else
    create<LLVM::StoreOp>(value.value, to.pointer, to.align);
  for (unsigned c = 0; c < cases.size(); ++c)
    writeBits(copy.bytes[c], to.offsets[c], value.bits[c]);
  observe(load(copy, pickIndexedAddress(copy, size), type));
  observe(load(copy, getAddress(copy, to.offsets[0]), type));
}

/// An address goes where no analysis follows, and is then used to reach any
/// other byte of its object.
void Writer::probeEscape() {
  Object object = pickObject();
  uint64_t start = random.below(object.size());
  Value pointer = getAddress(object, start).pointer;
  Value slot = allocate(pointer.getType(), 8);
  create<LLVM::StoreOp>(pointer, slot, 8, /*isVolatile=*/true);
  pointer =
      create<LLVM::LoadOp>(pointer.getType(), slot, 8, /*isVolatile=*/true);
  object.base = advance(pointer, -start);
  Type type = pickPlainType(random, builder, object.size());
  uint64_t offset = random.below(object.size() - getWidth(type) / 8 + 1);
  observe(load(object, getAddress(object, offset), type));
}

/// Indexes a stack copy by steps that are right only modulo 2^32.
void Writer::probeWrappingIndex() {
  Object copy = copyToStack(getObject(pickStruct()));
  if (auto cast = copy.base.getDefiningOp<LLVM::AddrSpaceCastOp>())
    copy.base = cast.getArg();
  uint64_t size = copy.size() < 4 ? 1 : random.pick({1, 2, 4});
  Type type = builder.getIntegerType(8 * size);
  uint32_t bias = random.next();
  auto offsets = perCase([&](unsigned) -> uint64_t {
    return size * random.below(copy.size() / size);
  });
  Value index = addControl(builder.getI32Type(), [&](unsigned c) {
                  return offsets[c] / size + bias;
                }).value;
  Value pointer = copy.base;
  for (Value step : {index, getConstant(32, -bias)})
    pointer = create<LLVM::GEPOp>(pointer.getType(), type, pointer, step);
  observe(
      load(copy, {pointer, offsets, llvm::MinAlign(copy.align, size)}, type));
  // A callee keeps LLVM from doing away with the copy itself.
  Type byte = builder.getI8Type();
  observe({callFunction("read_byte", castTo(copy.base, Flat),
                        [&](ValueRange parameters) -> Value {
                          return create<LLVM::LoadOp>(byte, parameters[0], 1);
                        }),
           perCase([&](unsigned c) { return readBits(copy.bytes[c], 0, 8); })});
}
