//===- Writer.cpp - The signature and frame of a kernel -------------------===//

#include "Writer.h"

using namespace mlir;
using namespace kabi::property;
using LLVM::LLVMDialect;

Writer::Writer(const Recipe &recipe, gpu::GPUModuleOp module, unsigned index)
    : recipe(recipe), module(module), index(index),
      random(Random(recipe.seed).fork(index)),
      builder(module.getLoc(), module.getContext()),
      cases(recipe.casesPerKernel), dimensions(random.between(1, 3)),
      hasUniformGroups(recipe.isForHip || random.oneIn(2)),
      isGuarded(random.oneIn(3)) {
  if (random.oneIn(8))
    ownAbi =
        random.pick({"preserve", "preserve", "reorder", "pack", "precompute"});
}

void Writer::pickLaunch(Case &each) {
  exec::Launch &launch = each.call.launch;
  launch.dimensions = dimensions;
  each.groupId = each.workItemId = {0, 0, 0};
  for (unsigned d = 0; d < dimensions; ++d) {
    uint32_t group = dimensions == 1 && random.oneIn(16)
                         ? 256
                         : random.between(1, d ? 3 : 7);
    uint32_t grid = group * random.between(1, d ? 2 : 3) -
                    (hasUniformGroups ? 0 : random.below(group));
    uint32_t item = random.oneIn(2) ? grid - 1 : random.below(grid);
    launch.groupSize[d] = group;
    launch.gridSize[d] = grid;
    launch.globalOffset[d] = recipe.isForHip ? 0 : random.next();
    each.groupId[d] = item / group;
    each.workItemId[d] = item % group;
  }
  exec::RuntimeFields &fields = each.call.fields;
  for (uint64_t *field :
       {&fields.hostcallBuffer, &fields.multigridSyncArg, &fields.heap,
        &fields.defaultQueue, &fields.completionAction})
    *field = random.next();
}

uint64_t Writer::pickTableAddress() {
  return recipe.address + 8 * random.below(tableSlots - maxTableStep);
}

Argument &Writer::addArgument(Type type, Passing passing) {
  Type handleType = type;
  if (passing != Passing::Value && recipe.frontEnd == FrontEnd::Dialect)
    handleType = builder.getType<RefType>(type);
  else if (passing != Passing::Value)
    handleType = getPointer(
        passing == Passing::ByVal || random.oneIn(8) ? Flat : Constant);
  OpBuilder atStart(builder.getContext());
  atStart.setInsertionPointToStart(&body.front());
  Value handle = UnrealizedConversionCastOp::create(atStart, builder.getLoc(),
                                                    handleType, ValueRange())
                     .getResult(0);
  Argument &argument = arguments.emplace_back(
      Argument{type, passing, handle, std::vector<Bytes>(cases.size())});
  if (isa<MemRefType>(type))
    return argument;

  for (Bytes &bytes : argument.bytes) {
    bytes.resize(getSize(type));
    for (uint8_t &byte : bytes)
      byte = random.oneIn(8) ? random.pick({0x00, 0x80, 0xff}) : random.next();
  }
  for (const Leaf &leaf : getLeaves(type)) {
    unsigned width = getWidth(leaf.type);
    bool isLive = isa<LLVM::LLVMPointerType>(leaf.type) && width == 64 &&
                  !random.oneIn(3);
    if (isLive)
      argument.livePointers.insert(leaf.offset);
    for (Bytes &bytes : argument.bytes)
      writeBits(bytes, leaf.offset,
                isLive ? APInt(64, pickTableAddress())
                       : readBits(bytes, leaf.offset, width));
  }
  return argument;
}

void Writer::addRandomArgument() {
  bool hasByVal = recipe.frontEnd == FrontEnd::LLVMFunc ||
                  recipe.frontEnd == FrontEnd::GpuFunc;
  bool isStruct = random.oneIn(3);
  Passing passing = random.oneIn(isStruct ? 4 : 1) && !random.oneIn(24)
                        ? Passing::Value
                    : hasByVal && random.oneIn(4) ? Passing::ByVal
                                                  : Passing::ByRef;
  Type type = isStruct ? pickAggregateType(random, builder)
                       : pickLeafType(random, builder);
  // HIP does not copy an argument that is a 32-bit pointer.
  if (recipe.isForHip && isa<LLVM::LLVMPointerType>(type) &&
      getWidth(type) == 32)
    type = builder.getI32Type();
  Argument &argument = addArgument(type, passing);
  auto mark = [&](StringRef name) {
    argument.attrs.set(name, builder.getUnitAttr());
  };
  if (passing != Passing::Value) {
    if (random.oneIn(3))
      argument.align = random.pick({1, 2, 4, 8, 16, 16, 32, 128});
    if (passing == Passing::ByRef && random.oneIn(4))
      mark(random.pick({LLVMDialect::getNoAliasAttrName(),
                        LLVMDialect::getReadonlyAttrName()}));
    return;
  }
  if (type.isInteger() && random.oneIn(2))
    mark(random.pick(
        {LLVMDialect::getSExtAttrName(), LLVMDialect::getZExtAttrName()}));
  if (!isStruct && random.oneIn(4))
    mark(LLVMDialect::getNoUndefAttrName());
  if (recipe.frontEnd != FrontEnd::Dialect && random.oneIn(4))
    mark(LLVMDialect::getInRegAttrName());
  if (!isStruct && !argument.livePointers.empty() && random.oneIn(3))
    argument.attrs.set(LLVMDialect::getAlignAttrName(),
                       builder.getI64IntegerAttr(8));
}

/// Adds an argument whose values the generator chooses.
Traced Writer::addControl(Type type,
                          function_ref<uint64_t(unsigned)> getValue) {
  Argument &argument = addArgument(type, Passing::Value);
  argument.livePointers.clear();
  return {argument.handle, perCase([&](unsigned c) {
            APInt bits = APInt(64, getValue(c)).trunc(getWidth(type));
            writeBits(argument.bytes[c], 0, bits);
            return bits;
          })};
}

/// Passes the address of a part of the buffer, alone or as a field.
Value Writer::addPointerArgument(uint64_t offset) {
  Type type = getPointer(random.pick({Flat, Global}));
  bool isField = random.oneIn(3);
  if (isField)
    type = LLVM::LLVMStructType::getLiteral(
        builder.getContext(), {pickLeafType(random, builder), type},
        /*isPacked=*/random.oneIn(6));
  Argument &argument = addArgument(
      type, isField && !random.oneIn(4) ? Passing::ByRef : Passing::Value);
  argument.livePointers.clear();
  Leaf leaf = getLeaves(type).back();
  for (Bytes &bytes : argument.bytes)
    writeBits(bytes, leaf.offset, APInt(64, recipe.address + offset));
  return readLeaf(argument, leaf, /*mayIndex=*/false).value;
}

void Writer::addGuard() {
  Type i32 = builder.getI32Type();
  Value id = getConstant(32, 0);
  std::vector<uint64_t> chosen(cases.size());
  auto append = [&](StringRef name, unsigned d, unsigned width,
                    exec::Launch::Extent Case::*member) {
    Value part = callIntrinsic(i32, name + Twine(char('x' + d)));
    id = create<LLVM::OrOp>(create<LLVM::ShlOp>(id, getConstant(32, width)),
                            part);
    for (auto [value, each] : llvm::zip_equal(chosen, cases))
      value = value << width | (each.*member)[d];
  };
  for (unsigned d = 0; d < dimensions; ++d) {
    append("workgroup.id.", d, 2, &Case::groupId);
    append("workitem.id.", d, 8, &Case::workItemId);
  }
  Value wanted = addControl(i32, [&](unsigned c) { return chosen[c]; }).value;
  Block *skip = addBlock(), *rest = addBlock();
  create<LLVM::CondBrOp>(
      create<LLVM::ICmpOp>(LLVM::ICmpPredicate::eq, id, wanted), rest, skip);
  builder.setInsertionPointToEnd(skip);
  create<LLVM::ReturnOp>(ValueRange());
  builder.setInsertionPointToEnd(rest);
}

static DictionaryAttr getParameterAttrs(const Argument &argument,
                                        Builder &builder) {
  NamedAttrList attrs = argument.attrs;
  if (argument.passing != Passing::Value)
    attrs.set(argument.passing == Passing::ByRef
                  ? LLVMDialect::getByRefAttrName()
                  : LLVMDialect::getByValAttrName(),
              TypeAttr::get(argument.type));
  if (argument.align)
    attrs.set(LLVMDialect::getAlignAttrName(),
              builder.getI64IntegerAttr(*argument.align));
  return attrs.getDictionary(builder.getContext());
}

/// Puts the bytes of each argument into the calls, and its stock offset into
/// the code that asked for that.
void Writer::passArguments() {
  uint64_t end = 0, indexSize = recipe.indexBits / 8;
  SmallVector<uint64_t> offsets;
  for (Argument &argument : arguments) {
    auto pass = [&](uint64_t at, uint64_t size, uint64_t align) {
      for (auto [each, bytes] : llvm::zip_equal(cases, argument.bytes))
        each.call.arguments.push_back(ArrayRef(bytes).slice(at, size));
      end = llvm::alignTo(end, align) + size;
    };
    uint64_t size = argument.bytes.front().size();
    if (isa<MemRefType>(argument.type))
      for (uint64_t at = 0; at < size; at += 8)
        at < 16 ? pass(at, 8, 8) : pass(at, indexSize, indexSize);
    else if (argument.type.isIndex())
      pass(0, indexSize, indexSize);
    else
      pass(0, size, argument.align.value_or(getAlign(argument.type)));
    offsets.push_back(end - size);
  }
  auto fill = [&](ArrayRef<Value> constants, int64_t value) {
    for (Value constant : constants)
      constant.getDefiningOp<LLVM::ConstantOp>().setValueAttr(
          builder.getI64IntegerAttr(value));
  };
  for (auto [argument, offset] : llvm::zip_equal(arguments, offsets)) {
    fill(argument.fromSegment, offset);
    fill(argument.fromBlock, offset - llvm::alignTo(end, 8));
  }
}

/// Shuffles the arguments, and puts the body into a kernel of the front end.
void Writer::wrapBody() {
  create<LLVM::ReturnOp>(ValueRange());
  for (size_t i = arguments.size(); i > 1; --i)
    std::swap(arguments[i - 1], arguments[random.below(i)]);
  passArguments();

  bool isDialect = recipe.frontEnd == FrontEnd::Dialect;
  SmallVector<Attribute> signature;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    Type type = argument.handle.getType();
    Operation *standIn = argument.handle.getDefiningOp();
    builder.setInsertionPoint(standIn);
    bool isByRef = argument.passing == Passing::ByRef;
    argument.handle.replaceAllUsesWith(
        !isDialect ? Value(body.addArgument(type, builder.getLoc()))
        : isByRef  ? Value(create<ByRefOp>(type, position))
                   : Value(create<ArgOp>(type, position)));
    standIn->erase();
    if (isDialect)
      signature.push_back(ArgumentAttr::get(
          builder.getContext(), StringAttr(), argument.type, isByRef,
          argument.align,
          argument.attrs.empty()
              ? DictionaryAttr()
              : argument.attrs.getDictionary(builder.getContext())));
    else
      signature.push_back(getParameterAttrs(argument, builder));
  }

  StringRef name = cases.front().call.kernel;
  auto types = llvm::to_vector(body.getArgumentTypes());
  builder.setInsertionPointToEnd(module.getBody());
  FunctionOpInterface kernel;
  if (isDialect) {
    kernel = create<KernelOp>(name, signature);
  } else if (recipe.frontEnd == FrontEnd::GpuFunc) {
    kernel = create<gpu::GPUFuncOp>(name, builder.getFunctionType(types, {}));
    kernel->setAttr("gpu.kernel", builder.getUnitAttr());
  } else {
    kernel = create<LLVM::LLVMFuncOp>(
        name, LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                          types));
    kernel->setAttr("rocdl.kernel", builder.getUnitAttr());
  }
  if (!isDialect)
    kernel.setAllArgAttrs(signature);
  if (!hasUniformGroups)
    kernel->setAttr("rocdl.uniform_work_group_size",
                    builder.getBoolAttr(false));
  if (maxGroupSize)
    kernel->setAttr("rocdl.max_flat_work_group_size",
                    builder.getIndexAttr(*maxGroupSize));
  if (!ownAbi.empty())
    kernel->setAttr("passthrough", builder.getArrayAttr(builder.getStrArrayAttr(
                                       {"kabi-abi", ownAbi})));
  kernel.getFunctionBody().takeBody(body);
  if (isa<LLVM::LLVMFuncOp>(*kernel))
    return;
  kernel.walk([&](LLVM::ReturnOp op) {
    builder.setInsertionPoint(op);
    if (isDialect)
      create<ReturnOp>();
    else
      create<gpu::ReturnOp>();
    op.erase();
  });
}

void Writer::start() {
  builder.setInsertionPointToEnd(addBlock());
  for (Case &each : cases)
    each.call.kernel = "k" + std::to_string(index);
}

Sample Writer::finish() {
  wrapBody();
  std::vector<unsigned> widths;
  for (const Argument &argument : arguments)
    widths.resize(widths.size() + argument.getCallArgumentCount(),
                  argument.type.isInteger() ? getWidth(argument.type) : 0);
  return {index, std::move(cases), std::move(widths),
          ownAbi.empty() ? recipe.target.abi : ownAbi.str()};
}

Sample Writer::writeProbes() {
  start();
  for (Case &each : cases) {
    pickLaunch(each);
    each.before.resize(dataOffset + dataSize);
    for (uint64_t at = 0; at < each.before.size(); at += 8)
      writeBits(
          each.before, at,
          APInt(64, at < dataOffset ? pickTableAddress() : random.next()));
    each.after = each.before;
  }
  for (unsigned count = random.below(random.oneIn(6) ? 30 : 8); count; --count)
    addRandomArgument();
  if (isGuarded)
    addGuard();
  outputOffset = dataOffset + dataSize;
  output = addPointerArgument(outputOffset);

  // Listed as often as they are to be drawn.
  static constexpr void (Writer::*probes[])() = {
      &Writer::probeLeaf,          &Writer::probeLeaf,
      &Writer::probeLeaf,          &Writer::probeLeaf,
      &Writer::probeLeaf,          &Writer::probeLeaf,
      &Writer::probeAllArguments,  &Writer::probePunnedRead,
      &Writer::probePunnedRead,    &Writer::probePunnedRead,
      &Writer::probeIndexedRead,   &Writer::probeIndexedRead,
      &Writer::probeLoop,          &Writer::probeMemcpy,
      &Writer::probeChoice,        &Writer::probeChoice,
      &Writer::probeCallee,        &Writer::probeWrittenCopy,
      &Writer::probeEscape,        &Writer::probeLoadedPointer,
      &Writer::probeLoadedPointer, &Writer::probeParkedAddress,
      &Writer::probeMemRef,        &Writer::probeMemRef,
      &Writer::probeImplicit,      &Writer::probeImplicit,
      &Writer::probeImplicit,      &Writer::probeImplicitBytes,
      &Writer::probeSizeQuery,     &Writer::probeImplicitChoice,
      &Writer::probeWrappingIndex, &Writer::probeSegment};
  unsigned numProbes = random.between(1, random.oneIn(4) ? maxProbes : 5);
  // Each probe has its own stream, so that leaving one out spares the others.
  Random streams = random;
  for (unsigned i = 0; i < numProbes; ++i) {
    random = streams.fork(i);
    if (recipe.probeMask >> i & 1)
      (this->*probes[random.below(std::size(probes))])();
  }
  random = streams;
  return finish();
}
